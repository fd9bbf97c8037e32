"""Names that tree viewers, alignment editors, HMMER and file systems all accept."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_LONGEST = 100


def safe_names(names: Iterable[str], fallback: str) -> dict[str, str]:
    """Map each name to one of ASCII letters, digits, `_`, `.` and `-`.

    The results differ in more than case, which Jalview ignores. A name that is already safe is
    kept, and one with no usable character becomes `fallback`.
    """
    wanted = {name: _plain(name, r"[^\w.-]+")[:_LONGEST] or fallback for name in names}
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    found = {}
    for name in sorted(wanted, key=lambda name: (wanted[name] != name, name)):
        safe = stem = wanted[name]
        while safe.lower() in taken:
            uses[stem] += 1
            safe = f"{stem}_{uses[stem] + 1}"
        taken.add(safe.lower())
        found[name] = safe
    return {name: found[name] for name in wanted}


def file_stem(number: int, label: str) -> str:
    """Name a class's files. The number keeps them distinct, and off Windows' reserved names."""
    return f"{number:03d}_{_plain(label, r'[^A-Za-z0-9]+')[-60:].strip('_')}".rstrip("_")


def _plain(name: str, unsafe: str) -> str:
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    return re.sub(unsafe, "_", letters, flags=re.ASCII).lstrip("_.-").rstrip("_")
