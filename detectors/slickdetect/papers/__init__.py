"""Published experiments, run again. Their figures need the `papers` extra."""

from slickdetect.errors import UsageError

try:
    import matplotlib  # noqa: F401
except ImportError:
    raise UsageError('the papers\' figures need matplotlib: pip install "slickwatch[papers]"') from None
