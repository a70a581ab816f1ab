"""Checks that swlib and its peers agree on a workload, then times them alternately."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

_ROUNDS = 5
_SECONDS_PER_ROUND = 0.04
# Slow implementations stop early, once they have run for this long in total.
_MAX_SECONDS = 2.0


class Timed(NamedTuple):
    """The result of an implementation that times itself, such as one in another process."""

    result: Any
    seconds: float


def same(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=1e-9, atol=0))


@dataclass(frozen=True)
class Workload:
    """One job, done by swlib and by each peer."""

    name: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    target: float  # the least ratio of the fastest peer's time to ours
    agree: Callable[[Any, Any], bool] = same  # given our result and a peer's
    cores: int = 1


def _time_call(function: Callable[[], Any]) -> Timed:
    start_time = time.perf_counter()
    result = function()
    return result if isinstance(result, Timed) else Timed(result, time.perf_counter() - start_time)


def measure(workload: Workload) -> dict[str, float]:
    """The best time of "swlib" and of each peer. The first call, which compiles, is not counted."""
    ours = _time_call(workload.ours).result
    for name, peer in workload.peers.items():
        if not workload.agree(ours, theirs := _time_call(peer).result):
            raise SystemExit(f"{workload.name}: swlib gives {ours}, but {name} gives {theirs}")
    functions = {"swlib": workload.ours} | workload.peers
    best, elapsed = dict.fromkeys(functions, math.inf), dict.fromkeys(functions, 0.0)
    for _ in range(_ROUNDS):
        for name, function in functions.items():
            round_end = min(elapsed[name] + _SECONDS_PER_ROUND, _MAX_SECONDS)
            while elapsed[name] < round_end:
                seconds = _time_call(function).seconds
                best[name] = min(best[name], seconds)
                elapsed[name] += seconds
    return best
