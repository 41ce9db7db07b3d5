"""DuckDB, which parses the tables and writes and searches the index. It comes with the `ais` extra."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from slickdetect.errors import UsageError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A larger file spills to the disk.
_MEMORY_MB = 500


class AisFileError(UsageError):
    """An AIS file cannot be used. The message gives the cause, without the file's name."""


def require_extra() -> None:
    """Raises UsageError unless the libraries that read AIS are installed."""
    if not (find_spec("duckdb") and find_spec("pyais")):
        raise UsageError('the ais setting needs DuckDB and pyais: pip install "slickwatch[ais]"')


def connect(spill: Path | None = None) -> "DuckDBPyConnection":
    """A database in memory, on one thread, that never downloads an extension."""
    require_extra()
    import duckdb

    database = duckdb.connect(
        config={
            "threads": 1,
            "memory_limit": f"{_MEMORY_MB}MB",
            "temp_directory": str(spill or ""),
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": False,
        }
    )
    database.execute("SET enable_progress_bar = false")
    return database
