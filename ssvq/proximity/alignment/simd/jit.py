"""The bridge between numba's compiled functions and the vector code generators."""

from collections.abc import Callable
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


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(nogil=True)(function)


def aligned(count: int, dtype: Any) -> Any:
    """An empty array in which no vector straddles two cache lines."""
    size = count * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype)
