"""Runs a step that reads the user's context files, so that a broken or slow one costs only its own facts."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from slickdetect.common.text import printable
from slickdetect.context.interface import Json, NotCoveredError, note
from slickdetect.errors import SlickError

Result = TypeVar("Result")

# Steps that outlasted their wait. A stuck disk then holds one thread, and delays only one scene.
_overdue: dict[str, threading.Thread] = {}


class Guarded(Generic[Result]):
    """Starts `step` at once, on a thread that nothing has to wait for. With no wait, it is not run."""

    def __init__(self, name: str, step: Callable[[], Result], wait_s: float) -> None:
        self._name, self._wait_s, self._deadline = name, wait_s, time.monotonic() + wait_s
        self._future: Future[Result] = Future()
        self._thread = threading.Thread(target=self._run, args=(step,), name=f"context-{name}", daemon=True)
        if not wait_s:
            self._future.set_exception(
                SlickError("It was left out, because an earlier try at the scene failed.")
            )
        elif name in _overdue and _overdue[name].is_alive():
            self._future.set_exception(SlickError("Its files were still being read for an earlier scene."))
        else:
            self._thread.start()

    def _run(self, step: Callable[[], Result]) -> None:
        try:
            self._future.set_result(step())
        except Exception as error:
            self._future.set_exception(error)

    def outcome(self) -> tuple[Result, None] | tuple[None, Json]:
        """The step's result, or else a note of why there is none."""
        try:
            error = self._future.exception(max(self._deadline - time.monotonic(), 0))
        except TimeoutError:
            _overdue[self._name] = self._thread
            return None, note("failed", f"It was not ready within {self._wait_s:g} s (context_wait).")
        if error is None:
            return self._future.result(), None
        text = str(error) if isinstance(error, SlickError) else f"{type(error).__name__}: {error}"
        return None, note("missing" if isinstance(error, NotCoveredError) else "failed", printable(text))
