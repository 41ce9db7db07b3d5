"""What runs on a Dask worker. Each of its threads keeps one warm process, as the local pool does.

So the limits on time and memory hold there too, and a crashing scene does not take the Dask worker along.
"""

import multiprocessing
import shutil
import tempfile
import threading
import time
import uuid
from functools import partial
from pathlib import Path
from typing import Any

from slickwatch import __version__
from slickwatch.errors import ClusterError
from slickwatch.workers.pool import Call, Limits, WorkerPool
from slickwatch.workers.process import use_one_thread_per_library

# Whether it succeeded, and the value or the error. Dask's own exceptions then mean trouble with Dask.
Answer = tuple[bool, Any]

_of_thread = threading.local()


def run(senders_version: str, call: Call, limits: Limits) -> Answer:
    """Make a call in this thread's warm process, if the sender runs the same version."""
    function, arguments, keywords = call
    try:
        if senders_version != __version__:
            raise ClusterError(f"a Dask worker has slickwatch {__version__}, and this is {senders_version}")
        return True, _warm_pool().within(limits).submit(function, *arguments, **keywords).result()
    except Exception as error:
        return False, error


def _warm_pool() -> WorkerPool:
    if not hasattr(_of_thread, "pool"):
        from distributed import get_worker

        use_one_thread_per_library()
        # Dask marks its workers as daemons, which may have no children. Ours die with their parent.
        multiprocessing.current_process().daemon = False
        _of_thread.pool = WorkerPool(
            1, partial(_prepare, Path(get_worker().local_directory, uuid.uuid4().hex))
        )
    pool: WorkerPool = _of_thread.pool
    while not pool.ready:
        if pool.problem:
            raise ClusterError("a Dask worker cannot start slickwatch's process; see that worker's log")
        time.sleep(0.02)
    return pool


def _prepare(scratch: Path) -> None:
    """Also clears what a killed predecessor had unpacked. Dask clears the folder of a killed worker."""
    from slickwatch.workers.search import prepare_worker

    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    tempfile.tempdir = str(scratch)
    prepare_worker()
