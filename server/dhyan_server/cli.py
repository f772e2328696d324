"""The dhyan-server command. Every flag is also a DHYAN_* variable."""

import math
import os
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn, get_args

import click
from click.core import ParameterSource

from dhyan_model.errors import ModelError
from dhyan_server import logs
from dhyan_server.engine import Device, DeviceError, EngineSettings, Precision
from dhyan_server.limits import Limits
from dhyan_server.serve import Server
from dhyan_server.settings import Address, SettingError, Settings

_MIB = 2**20


class _Address(click.ParamType):  # type: ignore[type-arg]  # generic only in newer releases
    name = "host:port"

    def __init__(self, optional: bool = False) -> None:
        self._optional = optional

    def convert(self, value: Any, param: Any, ctx: Any) -> Address | None:
        if self._optional and value == "off":
            return None
        host, _, port = str(value).rpartition(":")
        if not (host.isascii() and host and port.isdecimal() and int(port) < 2**16):
            self.fail(f"{value!r} is not HOST:PORT", param, ctx)
        return Address(host.strip("[]"), int(port))


class _Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        seconds: float = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("it is not a number", param, ctx)
        return seconds


class _Flag(click.Option):
    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)  # bounds that nobody meets would crowd the help
        return extra


_COUNT = click.IntRange(1, 2**31 - 1)
_SECONDS = _Seconds(0, 1_000_000)
_TIMEOUT = _Seconds(0, 1_000_000, min_open=True)
_PATH = click.Path(path_type=Path)
_DEFAULT = Settings()


def _flag(name: str, kind: Any, text: str, **more: Any) -> Callable[[Any], Any]:
    """Takes its default from the field of the same name."""
    field = name.removeprefix("--").replace("-", "_")
    for owner in (_DEFAULT, _DEFAULT.limits, _DEFAULT.engine):
        if (default := getattr(owner, field, None)) is not None:
            more.setdefault("default", default)
    variable = f"DHYAN_{field.upper()}"
    if isinstance(kind, click.IntRange):
        more["metavar"] = "N"
    return click.option(
        name, cls=_Flag, type=kind, help=text, envvar=variable, show_default=True, **more
    )


@click.command(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="dhyan")
@_flag("--model", _PATH, "A bundle to serve. The first is the default model.", multiple=True)
@_flag("--device", click.Choice(get_args(Device)), "Where the model runs.")
@_flag("--precision", click.Choice(get_args(Precision)), "Unset: int8 on cpu, float32 on cuda.")
@_flag("--threads", click.IntRange(1, 1024), "Cores for inference. Unset: all that it is given.")
@_flag("--beam-size", _COUNT, "The beam of a request that sets none.")
@_flag(
    "--cache-size",
    click.IntRange(0),
    "MiB of sentence results to keep for each model; 0 is off.",
    default=_DEFAULT.engine.cache_bytes // _MIB,
)
@_flag("--reload-interval", _SECONDS, "How often to look for changed files; 0 is never.")
@_flag("--listen", _Address(), "Where gRPC is served. Port 0 takes a free one.")
@_flag("--metrics-listen", _Address(optional=True), "Where /metrics is served, or 'off'.")
@_flag("--health-listen", _Address(optional=True), "A plaintext port with only health checks.")
@_flag("--max-connection-age", _SECONDS, "When callers are asked to reconnect; 0 is never.")
@_flag("--tls-cert", _PATH, "The server's PEM certificate chain.")
@_flag("--tls-key", _PATH, "Its private key.")
@_flag("--tls-client-ca", _PATH, "Admit only callers whose certificate this CA signed.")
@_flag("--token-file", _PATH, "Admit only calls with a bearer token that is a line of this file.")
@_flag("--max-texts", _COUNT, "Texts or pairs in a call.")
@_flag("--max-characters", _COUNT, "Characters in a call.")
@_flag("--max-beam-size", _COUNT, "The widest beam that a request may ask for.")
@_flag("--max-glossary-entries", _COUNT, "Glossary entries in a call.")
@_flag("--max-html-depth", _COUNT, "How deep HTML may nest.")
@_flag("--max-reply-bytes", _COUNT, "The size of a unary reply.")
@_flag("--max-admitted-tokens", click.IntRange(2), "Source tokens × beam in progress.")
@_flag("--reader-timeout", _TIMEOUT, "How long a stream waits for its reader.")
@_flag("--engine-timeout", _TIMEOUT, "How long a decoder step may take before liveness fails.")
@_flag("--drain-delay", _SECONDS, "How long new calls are still taken after SIGTERM.")
@_flag("--drain-timeout", _SECONDS, "How long open calls may then take to finish.")
@_flag("--exit-with-stdin", click.BOOL, "Stop when standard input closes.", is_flag=True)
@_flag("--log-level", click.Choice(get_args(logs.Level)), "At info, each call has a line.")
@_flag("--otlp-endpoint", click.STRING, "Send traces to this OTLP/gRPC collector.", metavar="URL")
def command(model: tuple[Path, ...], cache_size: int, **flags: Any) -> int:
    """Serves translation models over gRPC. With no --model, the shipped Hindi → English one.

    Each flag is also a variable: --max-texts is DHYAN_MAX_TEXTS.
    """
    engine = EngineSettings(
        flags.pop("device"), flags.pop("precision"), flags.pop("threads"), cache_size * _MIB
    )
    limits = Limits(**{field.name: flags.pop(field.name) for field in fields(Limits)})
    if click.get_current_context().get_parameter_source("beam_size") is ParameterSource.DEFAULT:
        flags["beam_size"] = min(flags["beam_size"], limits.max_beam_size)
    settings = Settings(models=model or _DEFAULT.models, engine=engine, limits=limits, **flags)
    logs.configure(settings.log_level)
    server = Server(settings)
    logs.start()  # only now, so that a failure to start is the one line on standard error
    try:
        return server.run()
    finally:
        logs.flush()


def main() -> NoReturn:
    try:
        status = command(prog_name="dhyan-server", standalone_mode=False)
    except click.ClickException as error:
        status = _fail(error.format_message(), error.exit_code)
    except (DeviceError, ModelError, SettingError) as error:
        status = _fail(str(error), 1)
    except click.Abort:
        status = 130
    sys.stdout.flush()
    os._exit(status)  # an orderly exit would wait for any thread that hangs


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {message}", err=True)
    return status
