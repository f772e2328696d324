"""Why the engine gave no result."""


class DeviceError(Exception):
    """The engine cannot start on the device that was asked for. The message is one line."""


class EngineError(Exception):
    """The engine has died, hung or been closed."""


class CancelledError(Exception):
    """The ticket was cancelled before its results were in."""
