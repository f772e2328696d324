"""The failure that a user can mend."""


class ModelError(Exception):
    """A bad recipe, data file, checkpoint or bundle. The message is one line with the cause."""
