"""The bridge between numba's compiled functions and the vector code generators."""

from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ssvq.proximity.alignment.simd.llvm import VECTOR_BYTES, Memory


def generated(emit: Callable[..., Any]) -> Any:
    """Make a code generator callable from compiled code, with its arguments in one tuple.

    Arrays reach it as `Memory`, with as many lanes as the first array has in a vector.
    """

    def typer(typing_context: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            lanes = VECTOR_BYTES * 8 // arguments[0].dtype.bitwidth
            unpacked = cgutils.unpack_tuple(builder, values[0])
            for k, kind in enumerate(arguments):
                if isinstance(kind, types.Array):
                    start = context.make_array(kind)(context, builder, unpacked[k]).data
                    unpacked[k] = Memory(builder, start, context.get_data_type(kind.dtype), lanes)
            return emit(builder, *unpacked) or cgutils.false_bit

        return types.boolean(arguments), generate

    step: Any = intrinsic(typer)
    step.emit = emit  # numba compiles only for this machine; this serves any other
    return step


def _count_bits(typing_context: Any, number: Any) -> Any:
    return number(number), lambda context, builder, signature, values: builder.ctpop(values[0])


set_bits: Any = intrinsic(_count_bits)
"""Counts the bits that are set in an integer, within compiled code."""


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a function on first use, and keep its machine code on disk.

    numba checks only the function's own file before it reuses that code, though generators and
    compiled functions from other files are built into it. It names the cached file after the
    function, so a digest of those sources goes into the function's name.
    """
    folder = Path(function.__code__.co_filename).parent
    function.__qualname__ += f"_{_sources_digest(folder)}"
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(nogil=True)(function)


@cache
def _sources_digest(folder: Path) -> str:
    """Digest this package's sources, and those in `folder` that hold compiled code."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    beside = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    sources += [source for source in beside if b"@compiled" in source or b"@generated" in source]
    return blake2b(b"\0".join(sources), digest_size=6).hexdigest()


def aligned(count: int, dtype: Any) -> Any:
    """Return an empty array in which no vector straddles two cache lines."""
    size = count * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype)
