import shutil

import pytest

pytestmark = pytest.mark.slow

MEASURE = """
import swlib as sw
for g in sw.watts_strogatz(70, 4, 0.2, 0), sw.gnm_random(30, 300, 0, directed=True):
    g = sw.rewire(g, 2, seed=0)
    print(sw.distance_distribution(g), round(sw.clustering(g), 9), round(sw.local_efficiency(g), 9))
"""


def test_kernels_give_the_same_results_as_plain_python(python):
    assert python("-c", MEASURE, NUMBA_DISABLE_JIT=1) == python("-c", MEASURE)


@pytest.fixture
def package(root, tmp_path):
    """A copy of the core, whose module `user` has a kernel that returns another's constant."""
    package = tmp_path / "swlib"
    shutil.copytree(root / "swlib" / "_core", package / "_core")
    (package / "__init__.py").touch()
    (package / "middle").mkdir()
    (package / "middle" / "__init__.py").write_text("from .inside import VALUE\n")
    (package / "middle" / "inside.py").write_text("from ..constant import VALUE\n")
    (package / "constant.py").write_text("VALUE = 1\n")
    write_kernel(package, "from swlib.middle import VALUE")
    return package


def write_kernel(package, imports):
    (package / "user.py").write_text(
        f"from swlib._core.jit import kernel\n{imports}\n"
        "@kernel\ndef get_value():\n    return VALUE\n"
    )


@pytest.fixture
def call_kernel(python, package):
    """A function that returns the kernel's result and its cache hit count, in a new process."""

    def call(setup=""):
        script = (
            f"from swlib.user import get_value as kernel\n{setup}\n"
            "print(kernel(), sum(kernel.stats.cache_hits.values()))"
        )
        return python("-B", "-c", script, cwd=package.parent, NUMBA_CACHE_DIR="")

    return call


@pytest.mark.parametrize(
    "imports",
    [
        "from swlib.middle import VALUE",
        "lazy from swlib.constant import VALUE as SOURCE\nVALUE = SOURCE",
        "from . import constant\nVALUE = constant.VALUE",
        "try:\n    import swlib.constant as module\nfinally:\n    VALUE = module.VALUE",
    ],
)
def test_the_cache_is_invalidated_by_an_imported_module(package, call_kernel, imports):
    write_kernel(package, imports)
    assert [call_kernel(), call_kernel()] == ["1 0", "1 1"]
    (package / "constant.py").write_text("VALUE = 22\n")
    assert call_kernel() == "22 0"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept_bytes", [0, 40])
def test_a_truncated_cache_file_is_replaced(package, call_kernel, suffix, kept_bytes):
    call_kernel()
    (file,) = package.rglob(f"user.*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert [call_kernel(), call_kernel()] == ["1 0", "1 1"]


def test_a_cached_kernel_loads_without_the_compiler(package, call_kernel):
    write_kernel(package, "import numpy as np")
    source = package / "user.py"
    source.write_text(source.read_text().replace("VALUE", 'np.ones(len({"a": 1, "b": 2})).size'))
    check = "import sys; kernel(); assert 'numba.np.npyimpl' not in sys.modules"
    assert [call_kernel(), call_kernel(check)] == ["2 0", "2 1"]


def test_a_kernel_compiles_if_the_cache_cannot_be_written(call_kernel):
    # A file size limit makes writes fail as on a full disk, even for root.
    setup = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert [call_kernel(setup), call_kernel(), call_kernel()] == ["1 0", "1 0", "1 1"]
