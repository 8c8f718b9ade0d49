"""The one exception that users are meant to see."""


class InputError(ValueError):
    """A file, message or setting cannot be used. The text names the cause."""
