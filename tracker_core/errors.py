"""The one exception that faces users."""


class WakelineError(Exception):
    """Bad input or a failed file operation. The message is one line that names the cause."""
