"""Maps a function over tasks on several threads."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from typing import Any

from swlib._core.interrupts import make_cancellable


def map_on_threads[T, R](
    function: Callable[[T], R], tasks: Sequence[T], thread_count: int
) -> Generator[R]:
    """Yield `function(task)` for each task, in order of completion. An error cancels the rest.

    Each thread dequeues its next task. A pool would dispatch tasks through additional threads,
    which costs more than a short task does.
    """
    if thread_count == 1:
        yield from (function(task) for task in tasks)
        return
    pending, completed = deque(tasks), SimpleQueue[tuple[Any, BaseException | None]]()

    def run_worker(call: Callable[[Any], Any]) -> None:
        with contextlib.suppress(IndexError):  # the queue is empty
            while True:
                task = pending.popleft()
                try:
                    completed.put((call(task), None))
                except BaseException as error:
                    completed.put((None, error))
                    return

    with make_cancellable(function) as call:
        try:
            for _ in range(min(thread_count, len(tasks))):
                threading.Thread(target=run_worker, args=[call], daemon=True).start()
            for _ in tasks:
                result, error = completed.get()
                if error is not None:
                    raise error
                yield result
        finally:
            pending.clear()
