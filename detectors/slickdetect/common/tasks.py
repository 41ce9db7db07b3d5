"""Runs a scene's steps in an executor, or one after another when there is none."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, wait
from types import TracebackType
from typing import Any, Self, TypeVar

Result = TypeVar("Result")


class Tasks:
    def __init__(self, executor: Executor | None = None) -> None:
        self._executor = executor
        self._started: list[Future[Any]] = []

    def start(self, step: Callable[..., Result], *arguments: object) -> Future[Result]:
        if self._executor is None:
            done: Future[Result] = Future()
            done.set_result(step(*arguments))
            return done
        self._started.append(self._executor.submit(step, *arguments))
        return self._started[-1]

    def run(self, step: Callable[..., Result], *arguments: object) -> Result:
        return self.start(step, *arguments).result()

    def each(self, step: Callable[..., Result], calls: Iterable[tuple[object, ...]]) -> list[Result]:
        futures = [self.start(step, *arguments) for arguments in calls]
        return [future.result() for future in futures]

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """A failed scene leaves no task behind to delay the next."""
        wait([future for future in self._started if not future.cancel()])
