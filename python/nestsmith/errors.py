"""The exceptions. Where CompilerGym raises a built-in type, the one here is of that type too."""


class Error(ValueError):
    """Bad input: a kernel, a script, an array or an action."""

    def __str__(self) -> str:
        # Subclasses have more arguments, and KeyError would put the message in quotes.
        return str(self.args[0]) if self.args else ""


class Refused(Error):
    """A step was not applied. `kind` is "illegal", "unproven" or "unsupported"; `hint` may be empty."""

    def __init__(self, message: str, kind: str, reason: str, hint: str) -> None:
        super().__init__(message, kind, reason, hint)
        self.kind = kind
        self.reason = reason
        self.hint = hint


class InvalidKernel(Error):
    """Statements that were put together do not make a valid kernel."""


class Fault(Error):
    """A kernel's own mistake stopped its run, such as a subscript out of bounds."""


class NotFound(Error, KeyError):
    """There is no space, action, benchmark or dataset of that name."""


class BenchmarkInitError(Error, OSError):
    """A benchmark's file does not hold a kernel."""


class BenchmarkFileNotFound(Error, LookupError, FileNotFoundError):
    """A benchmark's file is missing."""


class ServiceError(Error):
    """The kernel has no such cost or observation: it is too slow, too large or wrong, or it faults."""


class SessionNotFound(ServiceError):
    """There is no episode: reset() has not been called, or the episode has ended."""
