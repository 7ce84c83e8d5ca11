"""The exceptions that reach the application."""


class WakelineError(Exception):
    """Bad input or a failed file operation. The message is one line that names the cause."""


class CancelledError(Exception):
    """Raised by a progress callback, to end the work that called it."""
