import os
import threading

import pytest

import swlib as sw
from swlib._sweep.cache_keys import Hasher

PRELUDE = """
import abc, dataclasses, enum, functools, typing
import numba, numpy as np, pandas as pd, swlib as sw
"""
# Each defines f, whose behaviour depends on VALUE.
SOURCES = {
    "constant": "def f(): return VALUE",
    "default": "def f(x=VALUE): return x",
    "keyword default": "def f(*, x=VALUE): return x",
    "global": "g = VALUE\ndef f(): return (g for _ in range(2))",
    "array": "g = np.full(5000, 0.0); g[2500] = VALUE\ndef f(): return g",
    "graph": "g = sw.Graph(3, [(0, VALUE)])\ndef f(): return g",
    "dataframe": "g = pd.DataFrame({'a': ['x'], 'b': [VALUE]})\ndef f(): return g",
    "query variable": "g = VALUE\ndef f(table): return table.query('a == @g')",
    "set": "g = {'a', 'b', 'c', ('d', VALUE)}\ndef f(x): return x in g or x in {'e', 'f', 'g'}",
    "recursion": "def g(): return VALUE + f()\ndef f(): return g()",
    "cycle": "g = [VALUE]; g.append(g)\ndef f(): return g",
    "lambda": "g = dict(a=lambda: VALUE)\ndef f(): return g",
    "closure": "f = (lambda x: lambda: x)(VALUE)",
    "attribute": "def f(): return f.rate\nf.rate = VALUE",
    "kernel": "@numba.njit\ndef g(): return VALUE\ndef f(): return g()",
    "cached function": "@functools.cache\ndef g(): return VALUE\ndef f(): return g()",
    "cached result": "x = [VALUE]\n@functools.cache\ndef f(): return x.pop()\nf()",
    "bounded cache": "x = [VALUE]\n@functools.lru_cache(4)\ndef f(): return x.pop()\nf()",
    "dispatch": "f = functools.singledispatch(lambda x: 0); f.register(int, lambda x: VALUE)",
    "context manager": "import contextlib\n@contextlib.contextmanager\ndef f(): yield VALUE",
    "decorator closure": (
        "def scale(k): return lambda g: functools.wraps(g)(lambda: k * g())\n"
        "@scale(VALUE)\ndef f(): return 1"
    ),
    "decorator instance": (
        "class Scale:\n  def __init__(self, g): functools.update_wrapper(self, g)\n"
        "  def __call__(self): return self.k * self.__wrapped__()\n"
        "@Scale\ndef f(): return 1\nf.k = VALUE"
    ),
    "property": "class A:\n  @property\n  def x(self): return VALUE\nclass B(A): pass\nf = B()",
    "class method": "class A:\n  @classmethod\n  def x(cls): return VALUE\nf = A.x",
    "abstract class": "class A(abc.ABC):\n  def x(self): return super() and VALUE\nf = A().x",
    "dataclass": "@dataclasses.dataclass\nclass A:\n  x: int = VALUE\ndef f(): return A()",
    "slotted dataclass": (
        "@dataclasses.dataclass(frozen=True, slots=True)\nclass A:\n  x: Undefined | None\n"
        "  y: list[int] = dataclasses.field(default_factory=list)\nf = A(VALUE)"
    ),
    "named tuple": "class A(typing.NamedTuple):\n  x: int = VALUE\ndef f(): return A()",
    "annotated class": "class A[T]:\n  y: T\n  x: int = VALUE\ndef f(): return A.x",
    "enum": "class A(enum.Enum):\n  X = VALUE\ndef f(): return A.X",
    "lazy": "lazy import colorsys\nlazy import absent\nf = lambda: (colorsys, absent, VALUE)",
}


def hash_definition(source, value, filename="cell"):
    namespace = {"__name__": "__main__"}
    exec(compile(PRELUDE + source.replace("VALUE", str(value)), filename, "exec"), namespace)
    return Hasher().hash(namespace["f"]).hex()


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_hash_depends_on_code_and_data_but_not_on_location(source):
    assert hash_definition(source, 1) == hash_definition("\n" + source, 1, "other cell")
    assert hash_definition(source, 1) != hash_definition(source, 2)


@pytest.mark.slow
def test_hash_is_equal_across_processes(python):
    script = (
        "from tests._sweep.test_cache_keys import SOURCES, hash_definition\n"
        "print(*(hash_definition(source, 1) for source in SOURCES.values()))"
    )
    hash_seed = 1 + (os.environ.get("PYTHONHASHSEED") == "1")
    digests = python("-c", script, PYTHONHASHSEED=hash_seed).split()
    expected = {name: hash_definition(source, 1) for name, source in SOURCES.items()}
    assert dict(zip(SOURCES, digests, strict=True)) == expected


def test_hash_is_equal_for_computed_and_stored_results(tmp_path):
    def build(p, seed):
        return {"graph": sw.Graph(3, [(0, 1)]), "name": "ring", "weights": seed.random(3)}

    computed, stored = (sw.sweep(build, {"p": [0, 1]}, store=tmp_path) for _ in range(2))
    assert len(list(tmp_path.rglob("*.log"))) == 1
    assert Hasher().hash(computed) == Hasher().hash(stored)


def test_unhashable_experiment_raises(tmp_path):
    lock = threading.Lock()
    with pytest.raises(TypeError, match=r"store requires .* can be hashed.*lock"):
        sw.sweep(lambda seed: lock.locked(), {}, store=tmp_path)
