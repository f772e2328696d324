"""How much a batch may hold. This bounds both a step's time and the server's memory."""

from typing import NamedTuple

from dhyan_server.engine.job import Job


class Load(NamedTuple):
    sentences: int = 0
    paths: int = 0  # the sum of their beam sizes
    longest: int = 0  # of their sources, to which all are padded

    def plus(self, job: Job) -> "Load":
        longest = max(self.longest, len(job.source))
        return Load(self.sentences + 1, self.paths + job.beam_size, longest)


class Room(NamedTuple):
    sentences: int
    paths: int
    attended: int  # source tokens that all paths read in one step, with padding
    encoded: int  # source tokens of one encoder run, with padding

    def filled_by(self, load: Load) -> float:
        """The share that the load takes of whichever limit it is nearest to."""
        return max(
            load.sentences / self.sentences,
            load.paths / self.paths,
            load.paths * load.longest / self.attended,
        )


# On a CPU, a larger batch leaves the cache and decodes no faster.
CPU_ROOM = Room(sentences=48, paths=128, attended=3072, encoded=384)
GPU_ROOM = Room(sentences=512, paths=1024, attended=32768, encoded=8192)
