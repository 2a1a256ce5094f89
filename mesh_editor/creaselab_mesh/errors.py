"""The one exception for bad input."""


class InputError(ValueError):
    """A file, pattern or option can't be used. The message names the place and the cause."""
