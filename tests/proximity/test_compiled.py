"""Machine code on disk is never used after its sources have changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ssvq

KERNEL = """
from ssvq.proximity.alignment.simd import llvm
from ssvq.proximity.alignment.simd.jit import compiled
@compiled
def block():
    return llvm.BLOCK_BYTES
print(block(), sum(block.stats.cache_hits.values()))
"""


def test_a_change_to_a_generator_is_compiled_anew(tmp_path):
    pytest.importorskip("numba")
    unwanted = shutil.ignore_patterns("*.nb?")
    shutil.copytree(Path(ssvq.__file__).parent, tmp_path / "ssvq", ignore=unwanted)
    (tmp_path / "kernel.py").write_text(KERNEL)

    def run():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(
            [sys.executable, tmp_path / "kernel.py"], env=environment
        ).split()

    assert [run(), run()] == [[b"16", b"0"], [b"16", b"1"]]
    source = tmp_path / "ssvq/proximity/alignment/simd/llvm.py"
    source.write_text(source.read_text().replace("BLOCK_BYTES = 16", "BLOCK_BYTES = 8"))
    assert run() == [b"8", b"0"]
