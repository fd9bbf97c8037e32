"""Small pieces of English that every layer needs."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun: "1 record", "1,200 records"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
