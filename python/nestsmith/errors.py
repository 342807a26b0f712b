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


class Fault(Error):
    """A kernel's own mistake stopped its run, such as a subscript out of bounds."""


class UnknownSpace(Error, KeyError):
    """There is no action, observation or reward space of that name."""


class UnknownBenchmark(Error, LookupError):
    """There is no benchmark or dataset of that name."""


class ServiceError(Error):
    """The environment could not compute what was asked of it."""


class SessionNotFound(ServiceError):
    """There is no episode: reset() has not been called, or the episode has ended."""
