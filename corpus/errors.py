"""The exceptions that users see."""


class NewssiftError(Exception):
    """A fault that the user can mend. Its message is shown as it is, without a traceback."""


class Busy(NewssiftError):
    """Another process is doing this job."""
