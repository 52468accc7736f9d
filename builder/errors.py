"""The one error that the command line prints as a sentence instead of a traceback."""


class BuildError(Exception):
    """The build cannot go on, and the message says what to do about it."""
