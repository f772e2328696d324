"""Noticing that files were replaced, by polling, which alone works on every kind of volume."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from dhyan_model.errors import ModelError
from dhyan_server import logs, metrics
from dhyan_server.engine import DeviceError
from dhyan_server.settings import SettingError

Stamp = list[tuple[str, int, int, int]] | None


class Watch:
    """Calls `load` once the files or folders have changed, and then stood still for one poll.

    The wait lets a copy finish, and hides the moment at which a rename leaves no folder.
    `loaded` is their stamp from before the first load, so that no change falls in between.
    """

    def __init__(
        self, target: str, paths: Sequence[Path], loaded: Stamp, load: Callable[[], None]
    ) -> None:
        self._target = target
        self._paths = paths
        self._loaded = self._seen = loaded
        self._load = load
        self._reloads = metrics.Reloads(target)

    def poll(self) -> None:
        before, self._seen = self._seen, stamp(self._paths)
        if self._seen != before or self._seen == self._loaded:
            return
        self._loaded = self._seen
        try:
            self._load()
        except Exception as error:
            known = isinstance(error, DeviceError | ModelError | SettingError)
            detail = {"message": str(error)} if known else logs.trace(error)
            logs.log("error", "reload_failed", target=self._target, **detail)
            self._reloads.count(ok=False)
        else:
            logs.log("info", "reloaded", target=self._target)
            self._reloads.count(ok=True)


def start(watches: Sequence[Watch], interval: float) -> None:
    def poll_for_ever() -> None:
        while True:
            time.sleep(interval)
            for watch in watches:
                watch.poll()

    threading.Thread(target=poll_for_ever, name="reload", daemon=True).start()


def stamp(paths: Sequence[Path]) -> Stamp:
    """Follows symbolic links, since Kubernetes updates a volume by swapping one."""
    try:
        files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
        stats = [(file.name, file.stat()) for file in sorted(files) if file.is_file()]
    except OSError:
        return None
    return [(name, stat.st_ino, stat.st_size, stat.st_ctime_ns) for name, stat in stats]
