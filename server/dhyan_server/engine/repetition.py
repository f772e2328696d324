"""Telling a decoder that is caught in a loop from a source that really repeats itself."""

from collections import Counter

from dhyan_server.engine.job import Job

SUSPICIOUS = 4  # fewer copies in a row are never a loop
_SLACK = 2  # copies beyond the source's own that may still be honest
_LONGEST_PHRASE = 16


def surplus(ids: tuple[int, ...], job: Job) -> int:
    """How many tokens to take off the end of `ids`: none, unless they end in a loop.

    What stays of a loop is as many copies as the source has of its commonest token.
    """
    free = ids[len(job.prefix) :]
    for period in range(1, min(_LONGEST_PHRASE, len(free) // SUSPICIOUS) + 1):
        if free[-period * SUSPICIOUS :] == free[-period:] * SUSPICIOUS:
            honest = max(Counter(job.source).values())
            copies = max(SUSPICIOUS, honest + _SLACK + 1)
            if free[-period * copies :] == free[-period:] * copies:
                return period * (copies - honest)
    return 0
