"""Many calls side by side on a pool, where one that fails gives a reason and the rest go on."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from slickdetect.errors import SceneError, UsageError
from slickwatch.errors import ClusterError, WorkerError
from slickwatch.workers.pool import Limits, Pool

_T = TypeVar("_T")


def in_order(calls: Iterable[Callable[[], _T]], pool: Pool, limits: Limits) -> Iterator[_T | str]:
    """For each call, its result or the reason why it has none."""
    started: deque[Callable[[], _T]] = deque()
    for call in calls:
        started.append(pool.within(limits).submit(call).result)
        if len(started) > 2 * pool.size:
            yield or_reason(started.popleft())
    for get_result in started:
        yield or_reason(get_result)


def or_reason(get_result: Callable[[], _T]) -> _T | str:
    """A fault that would fail every scene alike is raised."""
    try:
        return get_result()
    except (SceneError, WorkerError, OSError) as error:
        return str(error)
    except (UsageError, ClusterError):
        raise
    except Exception as error:  # One strange file must not end a run over an archive.
        return f"unexpected {type(error).__name__}: {error}"


def no_preparation() -> None:
    """The first scene warms a worker as well as anything."""
