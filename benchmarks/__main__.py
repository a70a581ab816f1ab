"""Print a table of ratios. `python -m benchmarks [TOPIC [WORD ...]]` selects workloads."""

import importlib
import os
import sys
from pathlib import Path

_CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def _use_cores(count: int) -> None:
    """Must first run before NumPy or a peer is imported."""
    for name in ("SWLIB", "OMP_NUM", "OPENBLAS_NUM", "MKL_NUM"):
        os.environ[f"{name}_THREADS"] = str(count)
    if _CORES:  # JAX ignores the variables above
        os.sched_setaffinity(0, _CORES[-count:])


def _format_duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 0.9995 else ("ms", 1e-3)
    return f"{seconds / size:.3g} {unit}"


def main(topic: str = "", *words: str) -> None:
    _use_cores(1)
    from benchmarks.harness import measure

    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    topics = [file.stem for file in files if "\ndef workloads(" in file.read_text("utf-8")]
    if topic and topic not in topics:
        sys.exit(f"there is no topic {topic!r}; choose from {', '.join(topics)}")
    print("| Workload | swlib | Fastest peer | Ratio | Target |\n|---|--:|---|--:|--:|")
    for name in [topic] if topic else topics:
        for workload in importlib.import_module(f"benchmarks.{name}").workloads():
            if not all(word.lower() in workload.name.lower() for word in words):
                continue
            _use_cores(workload.cores)
            times = measure(workload)
            ours = times.pop("swlib")
            peer = min(times, key=times.__getitem__)
            ratio = times[peer] / ours
            missed = " **missed**" if ratio < workload.target else ""
            print(
                f"| {workload.name} | {_format_duration(ours)} "
                f"| {peer}, {_format_duration(times[peer])} "
                f"| {ratio:,.1f}× | {workload.target:g}×{missed} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
