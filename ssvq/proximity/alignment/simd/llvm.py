"""LLVM vectors with Python operators. No instruction set is named: LLVM chooses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils

BLOCK_BYTES = 16
"""Every instruction set shuffles cheaply within blocks of this size."""


def _register_file() -> tuple[int, int]:
    """Bytes in a vector register, and their number, on the processor that numba compiles for."""
    features = config.CPU_FEATURES  # type: ignore[attr-defined]
    if features is None:
        features = binding.get_host_cpu_features().flatten()
    present = features.split(",")
    if "+avx512bw" in present:
        return 64, 32
    if "+avx2" in present:
        return 32, 16
    return 16, 16 if binding.get_process_triple().startswith("x86") else 32


VECTOR_BYTES, REGISTERS = _register_file()
_CPU = config.CPU_NAME or binding.get_host_cpu_name()  # type: ignore[attr-defined]
ONE_MAX_PORT = VECTOR_BYTES == 64 and not _CPU.startswith("znver")
"""Intel's processors take one 512-bit maximum a cycle, but two sums or a sum and a comparison."""


@dataclass(frozen=True)
class Vector:
    """A value in the code being generated. Sums and differences wrap around."""

    builder: ir.IRBuilder
    value: ir.Value

    def _new(self, value: ir.Value) -> "Vector":
        return Vector(self.builder, value)

    def __add__(self, other: "Vector") -> "Vector":
        return self._new(self.builder.add(self.value, other.value))

    def __sub__(self, other: "Vector") -> "Vector":
        return self._new(self.builder.sub(self.value, other.value))

    def max(self, other: "Vector") -> "Vector":
        """Take the larger in each lane."""
        greater = self.builder.icmp_signed(">", self.value, other.value)
        return self._new(self.builder.select(greater, self.value, other.value))

    def less(self, other: "Vector") -> "Vector":
        """Subtract, stopping at 0. Neither vector may be negative."""
        greater = self.builder.icmp_unsigned(">", self.value, other.value)
        return self._new(self.builder.select(greater, (self - other).value, self.value.type(None)))

    def down_to(self, floor: "Vector", step: "Vector") -> "Vector":
        """max(self - step, floor). With one port for maxima, a masked subtraction is quicker."""
        if ONE_MAX_PORT:
            clear = self.builder.icmp_signed(">", self.value, (floor + step).value)
            return self._new(self.builder.select(clear, (self - step).value, floor.value))
        at_zero = floor.value == self.value.type([0] * self.value.type.count)
        return self.less(step) if at_zero else (self - step).max(floor)

    def _above(self, other: "Vector") -> ir.Value:
        greater = self.builder.icmp_signed(">", self.value, other.value)
        return self.builder.bitcast(greater, ir.IntType(self.value.type.count))

    def all_above(self, other: "Vector") -> ir.Value:
        """Test whether every lane exceeds the other's."""
        bits = self._above(other)
        return self.builder.icmp_signed("==", bits, bits.type(-1))

    def any_above(self, other: "Vector") -> ir.Value:
        """Test whether any lane exceeds the other's."""
        bits = self._above(other)
        return self.builder.icmp_signed("!=", bits, bits.type(0))

    def shift(self, lanes: int) -> "Vector":
        """Move each value this many lanes further on, with zeros coming in."""
        count = self.value.type.count
        return self._new(self.value.type(None)).shuffle(
            self, range(count - lanes, 2 * count - lanes)
        )

    def widen(self, element: ir.IntType) -> "Vector":
        """Extend each lane to a wider integer."""
        wide = ir.VectorType(element, self.value.type.count)
        return self._new(self.builder.sext(self.value, wide))

    def shuffle(self, other: "Vector", picks: Sequence[int]) -> "Vector":
        """Pick lanes from this vector followed by the other."""
        mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(picks)), list(picks))
        return self._new(self.builder.shuffle_vector(self.value, other.value, mask))


class Memory:
    """A stretch of an array, read and written as vectors of `lanes` elements."""

    def __init__(self, builder: ir.IRBuilder, start: ir.Value, element: Any, lanes: int) -> None:
        self.builder, self.start, self.element, self.lanes = builder, start, element, lanes
        self.type = ir.VectorType(element, lanes)

    def skip(self, elements: ir.Value | int) -> "Memory":
        """Return the memory from this many elements further on."""
        count = cgutils.intp_t(elements) if isinstance(elements, int) else elements
        start = self.builder.gep(self.start, [count], inbounds=True, source_etype=self.element)
        return Memory(self.builder, start, self.element, self.lanes)

    def row(self, index: ir.Value, vectors: int) -> "Memory":
        """Skip to the start of a row, where each row holds this many vectors."""
        return self.skip(self.builder.mul(index, index.type(vectors * self.lanes)))

    def _address(self, index: int) -> ir.Value:
        return self.builder.bitcast(self.skip(index * self.lanes).start, self.type.as_pointer())

    def __getitem__(self, index: int) -> Vector:
        return Vector(self.builder, self.builder.load(self._address(index), align=1))

    def __setitem__(self, index: int, vector: Vector) -> None:
        self.builder.store(vector.value, self._address(index), align=1)

    def number(self, index: ir.Value | int) -> ir.Value:
        """Load one element that is not negative, as an index."""
        return self.builder.zext(self.builder.load(self.skip(index).start), cgutils.intp_t)

    def splat(self, number: ir.Value | int) -> Vector:
        """Make a vector of this memory's type with the number in every lane."""
        if isinstance(number, int):
            return Vector(self.builder, self.type([number] * self.lanes))
        scalar = self.builder.trunc(number, self.element)
        first = self.builder.insert_element(self.type(None), scalar, cgutils.int32_t(0))
        return Vector(self.builder, first).shuffle(self.splat(0), [0] * self.lanes)


def registers(initial: Vector, count: int) -> Memory:
    """Make vectors that last from one turn of a loop to the next, in registers."""
    builder, kind = initial.builder, initial.value.type
    slots = cgutils.alloca_once(builder, ir.ArrayType(kind, count))
    start = builder.bitcast(slots, kind.element.as_pointer())
    memory = Memory(builder, start, kind.element, kind.count)
    for index in range(count):
        memory[index] = initial
    return memory


def concatenate(parts: list[Vector]) -> Vector:
    """Join a power of two of vectors into one."""
    while len(parts) > 1:
        picks = range(2 * parts[0].value.type.count)
        parts = [a.shuffle(b, picks) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def transpose_blocks(rows: list[Vector]) -> list[Vector]:
    """Transpose each of the squares that lie side by side in these vectors."""
    side, lanes = len(rows), rows[0].value.type.count
    half = side // 2
    low = [
        block + k + source
        for block in range(0, lanes, side)
        for k in range(half)
        for source in (0, lanes)
    ]
    high = [pick + half for pick in low]
    for _ in range(side.bit_length() - 1):  # log2(side) perfect shuffles make a transpose
        rows = [rows[k].shuffle(rows[k + half], p) for k in range(half) for p in (low, high)]
    return rows
