"""Every table in docs/reference/performance.md. Run it on a quiet machine.

python -m benchmarks.performance DATA_FOLDER
"""

import subprocess
import sys

from ssvq.proximity.alignment.simd.llvm import VECTOR_BYTES

PARTS = [
    ["alignment"],
    *([["alignment", "--avx2"]] if VECTOR_BYTES > 32 else []),
    ["scale", "--parts", "diamond", "sizes", "kinds"],
    ["waits"],
]

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for module, *options in PARTS:
        print("\n##", module, *options, "\n", flush=True)
        subprocess.run(
            [sys.executable, "-m", f"benchmarks.{module}", sys.argv[1], *options], check=True
        )
