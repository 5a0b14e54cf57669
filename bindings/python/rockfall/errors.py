"""The exceptions and the warning that Rockfall raises. Each names its cause."""


class RockfallError(Exception):
    """The base of all the others."""


class InvalidError(RockfallError, ValueError):
    """A value makes no sense, or an array has the wrong shape or type. Nothing was changed."""


class FileError(RockfallError):
    """A scene, a model or a snapshot cannot be read or has a mistake in it, or a file cannot be written."""


class StaleHandleError(RockfallError, LookupError):
    """A body or a joint was removed, or belongs to another world."""


class DeviceError(RockfallError, RuntimeError):
    """There is no adapter, the world is too large for it, or it has failed."""


class RockfallWarning(UserWarning):
    """Something that changes a result, such as a body that diverged, or a part of a model that is not supported."""
