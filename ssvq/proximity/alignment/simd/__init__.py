"""The vector kernels, which numba compiles for the processor at hand."""
