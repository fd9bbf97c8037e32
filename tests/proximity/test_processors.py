"""The vector code lowers to each instruction set, also those that this machine lacks."""

import re
import subprocess
import sys

import pytest

# Each processor's target, its features, and the maximum of bytes in its widest registers.
PROCESSORS = {
    "x86-64-v3": ("x86_64", "+avx2", r"vpmaxsb\s+%ymm"),
    "icelake-server": ("x86_64", "+avx2,+avx512f,+avx512bw", r"vpmaxsb\s+%zmm"),
    "neoverse-n1": ("aarch64", "+neon", r"smax\s+v\d+\.16b"),
}


@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_kernels_compile_for(processor, monkeypatch):
    pytest.importorskip("numba")
    architecture, features, instruction = PROCESSORS[processor]
    monkeypatch.setenv("NUMBA_CPU_NAME", processor)
    monkeypatch.setenv("NUMBA_CPU_FEATURES", features)
    # A layout has a letter for each argument: an array of lanes, bytes or int32, or a number.
    code = f"""
from llvmlite import binding, ir
from ssvq.proximity.alignment.simd import kernel
from ssvq.proximity.alignment.simd import stripes
from ssvq.proximity.alignment.simd.llvm import VECTOR_BYTES, Memory
module = ir.Module()
for step, widths, layout in [
    (kernel._fill_profile, [8, 16, 32], "mnmin"),
    (kernel._sweep_local, [8], "mmmbnnnnnn"),
    (kernel._sweep_local, [8, 16, 32], "mmmbnnnnn"),
    (kernel._sweep_edit, [8], "mmiin"),
    (stripes._sweep, [16, 32], "mmmbnnnnn"),
]:
    for bits in widths:
        elements = [ir.IntType(dict(m=bits, b=8, i=32, n=64)[code]) for code in layout]
        kinds = [e if e.width == 64 else e.as_pointer() for e in elements]
        name = module.get_unique_name("step")
        function = ir.Function(module, ir.FunctionType(ir.VoidType(), kinds), name)
        builder, lanes = ir.IRBuilder(function.append_basic_block()), VECTOR_BYTES * 8 // bits
        step.emit(builder, *(
            value if e.width == 64 else Memory(builder, value, e, lanes)
            for value, e in zip(function.args, elements)
        ))
        builder.ret_void()
binding.initialize_all_targets()
binding.initialize_all_asmprinters()
target = binding.Target.from_triple("{architecture}-unknown-linux-gnu")
machine = target.create_target_machine("{processor}", "{features}")
print(machine.emit_assembly(binding.parse_assembly(str(module))))
"""
    assembly = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert re.search(instruction, assembly)
