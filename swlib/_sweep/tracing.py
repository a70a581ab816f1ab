"""Process-wide hooks that report what runs read to the active recorders.

Audit events cover opening and listing. Python raises none for stat(), environment variables or
modules that are already loaded, so those functions are wrapped while a recorder is active.
"""

import builtins
import contextlib
import functools
import importlib._bootstrap
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from types import CodeType, FrameType
from typing import Any

from swlib._sweep.cache_keys import is_user_namespace
from swlib._sweep.dependencies import Kind, Recorder

_UNTRACKED_EVENTS = frozenset(
    {"subprocess.Popen", "_posixsubprocess.fork_exec", "_winapi.CreateProcess", "os.system"}
    | {"os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "socket.connect", "socket.sendto"}
    | {"ctypes.dlopen", "ctypes.dlsym", "sqlite3.connect", "builtins.input"}
)
_AUDITED_EVENTS = _UNTRACKED_EVENTS | {"open", "os.listdir", "os.scandir"}
# What these modules read (kernel caches, CPU counts, the store itself) affects no result.
# The import system is excluded too, since it runs under this module's wrappers.
_INFRASTRUCTURE_PREFIXES = tuple(
    f"{name}."
    for name in (
        *("swlib._sweep", "swlib._core.source_hash", "numba", "llvmlite", "threadpoolctl"),
        *("joblib.externals.loky.backend.context", "tqdm", "linecache"),
        *("distributed", "tornado", "ipykernel", "IPython"),
    )
)
_SWEEP_VARIABLES = ("SWLIB_THREADS", "SWLIB_STORE", "SWLIB_SCHEDULER")
_UNASSIGNED_TOOL_IDS = (3, 4)

_recorders: list[Recorder] = []
_installed_hooks = contextlib.ExitStack()
_lock = threading.Lock()
_thread_state = threading.local()


def _is_experiment_frame(frame: FrameType | None) -> bool:
    """Return whether `frame` works for an experiment, as opposed to the infrastructure."""
    while frame is not None:
        name = frame.f_globals.get("__name__")
        if name == "swlib._sweep.runner" or is_user_namespace(frame.f_globals):
            break
        # tqdm's __iter__ advances its caller's iterator.
        if f"{name}.".startswith(_INFRASTRUCTURE_PREFIXES) and frame.f_code.co_name != "__iter__":
            return False
        frame = frame.f_back
    return True


def report(kind: Kind, target: Any) -> None:
    """Record an input in every active recorder."""
    for recorder in set(_recorders):
        recorder.record(kind, target)


def _report_access(kind: Kind, path: Any) -> None:
    for recorder in set(_recorders):
        recorder.record_access(kind, path)


def _on_audit_event(event: str, args: tuple) -> None:
    if event not in _AUDITED_EVENTS or not _recorders:
        return
    if not _is_experiment_frame(sys._getframe().f_back):
        return
    if event in _UNTRACKED_EVENTS:
        report("untracked", f"calls {event}")
    elif event != "open":
        _report_access("listing", "." if args[0] is None else args[0])
    elif args[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        for recorder in set(_recorders):
            recorder.record_output(args[0])
    else:
        path = args[0]
        if isinstance(path, str) and path.endswith(".pyc"):  # a loader called without `import`
            with contextlib.suppress(ValueError):
                path = importlib.util.source_from_cache(path)
        _report_access("file", path)


def _on_call(code: CodeType, offset: int, function: Any, first_argument: Any) -> Any:
    """Record a file that user code passes by name: compiled code opens it without an event."""
    is_path = issubclass(type(first_argument), str | bytes | os.PathLike)
    if not is_path or not is_user_namespace(sys._getframe(1).f_globals):
        return sys.monitoring.DISABLE  # for this call site, which then runs at full speed
    _report_access("path", first_argument)
    return None


def _on_stat(path: Any = None, *args: Any, **kwargs: Any) -> None:
    _report_access("stat", path)


def _on_getenv(environment: Any, key: Any = None) -> None:
    """Record a variable, or with no `key` the list of variables."""
    if key not in _SWEEP_VARIABLES:
        report("variable", os.fsdecode(key) if isinstance(key, bytes) else key)


def _on_send(*args: Any, **kwargs: Any) -> None:
    report("untracked", "sends data to another process")


def _wrap_function(original: Callable[..., Any], callback: Callable[..., None]) -> Any:
    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if _recorders and _is_experiment_frame(sys._getframe().f_back):
            callback(*args, **kwargs)
        return original(*args, **kwargs)

    # shutil tests functions for membership in these sets.
    for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in functions:
            functions.add(wrapper)
    return wrapper


def _get_statement_targets(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> list[tuple[str, str]]:
    """Return the (module, attribute) pairs that a call of `__import__` makes reachable."""
    if level:
        name = importlib.util.resolve_name("." * level + name, globals.get("__package__"))
    if fromlist:
        return [(name, "" if attribute == "*" else attribute) for attribute in fromlist]
    return [(name, ""), (name.partition(".")[0], "")]


def _wrap_import(original: Callable[..., Any], get_targets: Callable[..., Any]) -> Any:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        # What a module imports while it loads is part of its own hash.
        if not _recorders or getattr(_thread_state, "is_importing", False):
            return original(*args, **kwargs)
        _thread_state.is_importing = True
        try:
            return original(*args, **kwargs)
        finally:
            try:
                _report_imports(get_targets(*args, **kwargs), sys._getframe().f_back)
            finally:
                _thread_state.is_importing = False

    return wrapper


def _report_imports(targets: list[tuple[str, str]], caller: FrameType | None) -> None:
    for target in targets:
        if module := sys.modules.get(target[0]):
            is_input = is_user_namespace(getattr(module, "__dict__", {}))
        else:  # a failed import; those of libraries are covered by the installed versions
            while caller and str(caller.f_globals.get("__name__")).startswith("importlib"):
                caller = caller.f_back
            is_input = caller is not None and is_user_namespace(caller.f_globals)
        if is_input and _is_experiment_frame(caller):
            report("import", (target,))


@functools.cache
def _prepare_hooks() -> list[tuple[Any, str, Callable[..., Any], Any]]:
    """Add the audit hook, which is permanent, and list (owner, name, wrap, argument) patches."""
    sys.addaudithook(_on_audit_event)
    wrap = functools.cache(_wrap_function)
    return [
        *((os, name, wrap, _on_stat) for name in ("stat", "lstat", "access", "readlink")),
        (os, "getcwd", wrap, lambda: report("cwd", None)),
        *((type(os.environ), name, wrap, _on_getenv) for name in ("__getitem__", "__iter__")),
        # A process pool that an earlier call started raises no event.
        *((Connection, name, wrap, _on_send) for name in ("send", "send_bytes")),
        (builtins, "__import__", _wrap_import, _get_statement_targets),
        # importlib.import_module calls this, under whichever name the user imported it.
        (importlib._bootstrap, "_find_and_load", _wrap_import, lambda name, *_, **__: [(name, "")]),
    ]


def _install_hooks() -> None:
    for owner, name, wrap, argument in _prepare_hooks():
        original = getattr(owner, name)
        _installed_hooks.callback(setattr, owner, name, original)
        setattr(owner, name, wrap(original, argument))
    monitoring = sys.monitoring
    tool_id = next((i for i in _UNASSIGNED_TOOL_IDS if monitoring.get_tool(i) is None), None)
    if tool_id is None:
        report("untracked", f"runs while sys.monitoring tool IDs {_UNASSIGNED_TOOL_IDS} are in use")
        return
    monitoring.use_tool_id(tool_id, "swlib")
    _installed_hooks.callback(monitoring.free_tool_id, tool_id)
    monitoring.register_callback(tool_id, monitoring.events.CALL, _on_call)
    monitoring.set_events(tool_id, monitoring.events.CALL)
    monitoring.restart_events()


@contextlib.contextmanager
def trace_dependencies(recorder: Recorder) -> Iterator[None]:
    """Report to `recorder` what any thread of this process reads during the block."""
    try:
        with _lock:
            _recorders.append(recorder)
            if len(_recorders) == 1:
                _install_hooks()
        yield
    finally:
        with _lock:
            _recorders.remove(recorder)
            if not _recorders:
                _installed_hooks.close()
