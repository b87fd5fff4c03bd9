class SkeinError(Exception):
    """Anything that goes wrong in Skein. `file` and `line` are None where there is no place to blame."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.line = line


class ModelError(SkeinError):
    """The model failed, while loading or in a tick. The run can be read or restored, and no more."""


class InputError(SkeinError, ValueError):
    """A key, value, command, column or file is wrong. Nothing has changed."""


class BadEdit(ModelError, InputError):
    """What `reload` was to take is wrong. Nothing has changed."""


class ModelWarning(UserWarning):
    """Some of the model was not compiled, or a command failed when its tick came."""
