"""Failures that a user can act on. Each message says what is wrong, where, and what to do."""


class Int2BaError(Exception):
    """A failure with a known cause. The command line prints it and exits with `status`."""

    status = 1


class UsageError(Int2BaError):
    """The command, its settings or a request is wrong."""

    status = 2


class DataError(Int2BaError):
    """The shop's data cannot be used as it is."""


class TransientError(Int2BaError):
    """The cause may go away by itself, so a scheduler tries again."""


class UnreachableError(DataError, TransientError):
    """The shop's database did not answer, or is locked."""


class DamagedError(Int2BaError):
    """A file in the home folder is missing or cannot be read."""

    @classmethod
    def at(cls, path: object) -> "DamagedError":
        return cls(f"{path} is damaged or missing. The next run publishes anew without it.")


class TrainingError(Int2BaError):
    """A model gave numbers that are not finite."""


class EndpointError(TransientError):
    """TorchServe did not do what it was asked."""


class BusyError(TransientError):
    """Another run is writing to the home folder."""


class ClusterError(TransientError):
    """Ray could not be reached, or could not finish its work."""
