"""Class names as paths in a hierarchy, such as ``CMGC:MAPK:JNK``.

A class's name is its whole path, so its parent is its prefix. An empty separator means that the
project is flat: every name is then a path of one level.
"""


def split(name: str, separator: str) -> list[str]:
    """Return the levels of a path, topmost first, without empty ones or spaces around them."""
    parts = name.split(separator) if separator else [name]
    return [part for part in map(str.strip, parts) if part]


def clean(name: str, separator: str) -> str:
    """Write a path in its standard form: ``A; B;`` becomes ``A;B``."""
    return separator.join(split(name, separator))


def ancestors(name: str, separator: str) -> list[str]:
    """Return the classes above a class, topmost first."""
    parts = split(name, separator)
    return [separator.join(parts[:depth]) for depth in range(1, len(parts))]


def parent(name: str, separator: str) -> str:
    """Return the class directly above a class; empty at the top."""
    return separator.join(split(name, separator)[:-1])


def leaf(name: str, separator: str) -> str:
    """Return the last level of a path."""
    return "".join(split(name, separator)[-1:])


def at_depth(name: str, depth: int, separator: str) -> str:
    """Cut a path to its first `depth` levels. A shorter path is returned whole."""
    return separator.join(split(name, separator)[:depth])


def within(name: str, other: str, separator: str) -> bool:
    """Tell whether `name` is the class `other`, or lies below it."""
    return name == other or bool(separator and other and name.startswith(other + separator))


def related(name: str, other: str, separator: str) -> bool:
    """Tell whether two classes are the same, or one lies below the other: they are no rivals."""
    return within(name, other, separator) or within(other, name, separator)
