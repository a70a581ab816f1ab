"""Makes Ctrl-C stop a long call cleanly, in every thread.

Python handles SIGINT only in the main thread, so worker threads check a cancellation event
before each kernel call.
"""

import _signal  # `signal` wraps these calls in enum conversions that take ten times as long
import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any


class _ThreadState(threading.local):
    cancelled: threading.Event | None = None


_thread_state = _ThreadState()


@contextlib.contextmanager
def make_cancellable[T](function: Callable[..., T]) -> Iterator[Callable[..., T]]:
    """Wrap `function` for worker threads: calls that outlast the block stop at the next kernel."""
    cancelled = threading.Event()

    def call(*args: Any) -> T:
        previous, _thread_state.cancelled = _thread_state.cancelled, cancelled
        try:
            return function(*args)
        finally:
            _thread_state.cancelled = previous

    try:
        yield call
    finally:
        cancelled.set()


def raise_if_cancelled() -> None:
    """Raise KeyboardInterrupt if this thread's `make_cancellable` block has exited."""
    if (cancelled := _thread_state.cancelled) and cancelled.is_set():
        raise KeyboardInterrupt


class _DeferringHandler(list):
    """A signal handler that queues its arguments for the `original` handler."""

    original: Any

    def __call__(self, *args: Any) -> None:
        self.append(args)


def call_uninterrupted[T](function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Call `function`, deferring SIGINT until it has returned."""
    handler = _signal.getsignal(_signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        return function(*args, **kwargs)
    pending = handler
    if not isinstance(handler, _DeferringHandler):
        pending = _DeferringHandler()
        pending.original = handler
    try:
        _signal.signal(_signal.SIGINT, pending)
        return function(*args, **kwargs)
    finally:
        _signal.signal(_signal.SIGINT, handler)
        if pending:
            pending.original(*pending.pop())
