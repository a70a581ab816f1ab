"""The Traub-Miles network in Brian2's C++ standalone mode. It runs in a separate environment.

`python brian2_ring.py DIRECTORY` reads DIRECTORY/network.npz and compiles into DIRECTORY/build.
For each line on standard input it runs once, and prints the spike count and the seconds that
Brian2 reports for the simulation loop, which exclude compilation, loading and saving.

The integrator is custom, since no built-in method staggers gates and voltage as swlib does.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import brian2 as b2
import numpy as np

DT, DURATION, ONSET, RISE, DECAY = 0.025, 200, 50, 2.0, 0.5

# Offsets that avoid 0/0, float32 and -ffast-math make Brian2 a third faster than it is with
# exprel() and its defaults.
FLAGS = ["-w", "-O3", "-ffast-math", "-march=native", "-std=c++11"]
RATES = """
am = 0.32 * (-52.0001 - v) / (exp((-52.0001 - v) / 4) - 1)
bm = 0.28 * (25.0001 + v) / (exp((25.0001 + v) / 5) - 1)
ah = 0.128 * exp((-48 - v) / 18)
bh = 4 / (exp((-25 - v) / 5) + 1)
an = 0.032 * (-50.0001 - v) / (exp((-50.0001 - v) / 5) - 1)
bn = 0.5 * exp((-55 - v) / 40)
"""
GATES = "".join(
    f"{x} = a{x} / (a{x} + b{x}) + ({x} - a{x} / (a{x} + b{x})) * exp(-span * (a{x} + b{x}))\n"
    for x in "mhn"
)
STEP = """
on = int(pulse > 0)
r = on * (plateau + (r - plateau) * keep_fast) + (1 - on) * r * keep_slow
pulse -= on
fast *= keep_fast
slow *= keep_slow
sodium = 7.15 * m * m * m * h
potassium = 1.43 * n * n * n * n
total = sodium + potassium + leak + 0.015 * (level * plateau + fast + slow)
limit = (50 * sodium - 95 * potassium - 63.563 * leak + current * int(t >= onset)) / total
before = v
v = limit + (v - limit) * exp(-span * total / capacitance)
"""
SWITCH = "level_post {0}= 1; fast_post {0}= r_pre - plateau; slow_post {1}= r_pre"


def build_simulation(output_directory: Path) -> b2.SpikeMonitor:
    data = np.load(output_directory / "network.npz")
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.core.default_float_dtype = np.float32
    b2.defaultclock.dt = DT * b2.ms
    b2.prefs.codegen.cpp.extra_compile_args_gcc = FLAGS
    constants = {
        "span": DT,
        "onset": (ONSET - DT / 2) * b2.ms,
        "plateau": RISE / (RISE + DECAY),
        "keep_fast": math.exp(-(RISE + DECAY) * DT),
        "keep_slow": math.exp(-DECAY * DT),
    }
    names = "v before m h n r pulse level fast slow leak capacitance current"
    cells = b2.NeuronGroup(
        len(data["current"]),
        "\n".join(f"{name} : 1" for name in names.split()),
        threshold="before < 0 and v >= 0 and pulse == 0",
        reset=f"pulse = {round(1 / DT)}",
        name="cells",
    )
    cells.run_regularly(RATES + GATES + STEP, when="groups", name="step")
    cells.v, cells.current = -65, data["current"]
    rates: dict[str, Any] = {"v": -65.0, "exp": math.exp}
    exec(RATES, rates)
    cells.m, cells.h, cells.n = (rates[f"a{x}"] / (rates[f"a{x}"] + rates[f"b{x}"]) for x in "mhn")
    cells.capacitance, cells.leak = 0.143 * data["scales"][0], 0.02672 * data["scales"][1]
    # Event-driven, as in swlib. Brian2's usual summed variable visits every synapse at every step.
    synapses = b2.Synapses(
        cells,
        cells,
        on_pre={"begin": SWITCH.format("+", "-"), "end": SWITCH.format("-", "+")},
        delay={"end": 1 * b2.ms},
        name="synapses",
    )
    synapses.connect(i=data["senders"], j=data["receivers"])
    monitor = b2.SpikeMonitor(cells, name="monitor")
    b2.Network(cells, synapses, monitor).run(DURATION * b2.ms, namespace=constants)
    b2.device.build(directory=str(output_directory / "build"), run=False, with_output=False)
    return monitor


if __name__ == "__main__":
    spikes = build_simulation(Path(sys.argv[1]))
    for _ in sys.stdin:
        b2.device.run(with_output=False)
        print(json.dumps([int(spikes.num_spikes), b2.device._last_run_time]), flush=True)
