"""The models being served, and swapping one for its next version while calls run."""

import math
import threading
from functools import partial
from pathlib import Path

from dhyan_model.bundle import Bundle
from dhyan_model.errors import ModelError
from dhyan_server import logs, memory, metrics
from dhyan_server.engine import Engine
from dhyan_server.errors import NotFoundError
from dhyan_server.pipeline import Pipeline
from dhyan_server.settings import Settings
from dhyan_server.watch import Watch, stamp


class Model:
    """One version, warm and running."""

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.description = bundle.description
        self.name, self.version = bundle.description.name, bundle.version
        observer = metrics.ModelMetrics(self.name)
        self.engine = Engine(bundle, settings.engine, observer)
        self.pipeline = Pipeline(bundle, self.engine, settings.limits, settings.beam_size, observer)
        self.labels = (self.name, self.version, self.engine.provider, self.engine.precision)
        self.borrowers = 0
        self.failed = False


class Models:
    """A call borrows one version for its whole life, so no reply mixes two."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._current: dict[str, Model] = {}
        self._retired: list[Model] = []
        self.watches: list[Watch] = []
        paths: dict[str, Path] = {}
        for path in settings.models:
            before = stamp([path])
            bundle = Bundle.open(path)
            name = bundle.description.name
            if name in paths:
                raise ModelError(f"the models in {paths[name]} and {path} are both named {name!r}")
            paths[name] = path
            self._install(Model(bundle, settings))
            reload = partial(self._reload, name, path)
            self.watches.append(Watch(f"model/{name}", [path], before, reload))
            metrics.QUEUED.labels(name).set_function(partial(self._queued, name))
        self._default = next(iter(paths))

    def current(self) -> list[Model]:
        """The default first."""
        return list(self._current.values())

    def borrow(self, name: str) -> Model:
        with self._lock:
            model = self._current.get(name or self._default)
            if model is None:
                served = ", ".join(self._current)
                raise NotFoundError(f"model {name[:64]!r} is not served here; these are: {served}")
            model.borrowers += 1
            return model

    def give_back(self, model: Model) -> None:
        with self._lock:
            model.borrowers -= 1

    def close_retired(self) -> None:
        """Closes the old versions whose last call has ended."""
        with self._lock:
            unused = [model for model in self._retired if not model.borrowers]
            self._retired = [model for model in self._retired if model.borrowers]
        while unused:
            _close(unused.pop())
            memory.settle()

    def abort_stalled(self, timeout: float) -> bool:
        """Fails the calls of any engine that has died or hung, and says whether one has."""
        loaded = self._loaded()
        for model in loaded:
            if not model.failed and (seconds := model.engine.stalled_for()) > timeout:
                cause = "has died" if math.isinf(seconds) else f"has hung for {timeout:g} s"
                model.failed = True
                model.engine.abort(f"the engine {cause}")
                logs.log("error", "engine_failed", model=model.name, message=f"the engine {cause}")
        return any(model.failed for model in loaded)

    def _reload(self, name: str, path: Path) -> None:
        bundle = Bundle.open(path)
        if bundle.description.name != name:
            raise ModelError(
                f"{path} now holds {bundle.description.name!r}, but callers ask for {name!r};"
                " a new name needs a restart"
            )
        if bundle.version != self._current[name].version:
            self._install(Model(bundle, self._settings))

    def _install(self, model: Model) -> None:
        with self._lock:
            old, self._current[model.name] = self._current.get(model.name), model
            if old:
                self._retired.append(old)
                metrics.MODEL_INFO.remove(*old.labels)
        metrics.MODEL_INFO.labels(*model.labels).set(1)
        logs.log("info", "model_loaded", model=model.name, version=model.version)

    def _loaded(self) -> list[Model]:
        with self._lock:
            return [*self._current.values(), *self._retired]

    def _queued(self, name: str) -> int:
        return sum(model.engine.queued for model in self._loaded() if model.name == name)


def _close(model: Model) -> None:
    model.engine.close()
    logs.log("info", "model_closed", model=model.name, version=model.version)
