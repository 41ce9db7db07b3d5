"""Every error that slickwatch raises on purpose. A message is one line that a person can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

COMPLEX_PRODUCT = (
    "a complex (SLC) product, which cannot be searched: use the detected one (GRD or precision image)"
)


class SlickError(Exception):
    """The root of the hierarchy."""


class UsageError(SlickError):
    """A setting, or a file that a setting names, cannot be used."""


class SceneError(SlickError):
    """A scene cannot be searched."""


class IncompleteSceneError(SceneError):
    """A product lacks files that may still arrive."""


class ModelError(UsageError):
    """A model file cannot be used."""


class OutdatedClassifierError(ModelError):
    """A pixel classifier was saved under earlier features, and cannot be taught again."""


class TrainingError(SlickError):
    """Examples cannot be learned from or evaluated."""


@contextmanager
def unreadable_as_scene_error() -> Iterator[None]:
    """Turns an OSError into a SceneError."""
    try:
        yield
    except OSError as error:
        raise SceneError(f"cannot be read: {error.strerror}") from error
