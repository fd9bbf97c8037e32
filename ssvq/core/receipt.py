"""What an import did, in the curator's words."""

from dataclasses import dataclass, field
from typing import Any, Self

from ssvq.core.errors import Message, option_of

_NAMED_CLASSES = 20


@dataclass
class Receipt:
    """The account of one import. It holds users' own words: never render it as Markdown.

    Attributes
    ----------
    facts : list of str
        What was read, matched and repaired.
    warnings : list of str
        What was lost or guessed, or deserves a look.
    classes : dict
        The number of labels read for each class, largest first.
    stored : str
        What the import changed in the project; empty if it changed nothing.
    """

    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    classes: dict[str, int] = field(default_factory=dict)
    stored: str = ""

    def lines(self) -> list[str]:
        """Return what was lost or guessed, then the classes found, then the rest."""
        return [*self.warnings, *self._class_line(), *self.facts, *filter(None, [self.stored])]

    def _class_line(self) -> list[str]:
        if not self.classes:
            return []
        named = [f"{name} ({n:,})" for name, n in list(self.classes.items())[:_NAMED_CLASSES]]
        hidden = len(self.classes) - len(named)
        count = "1 class" if len(self.classes) == 1 else f"{len(self.classes):,} classes"
        return [f"Found {count}: {', '.join(named)}{f' and {hidden:,} more' if hidden else ''}."]

    def to_json(self) -> dict[str, Any]:
        """Return the receipt as plain values, with each message's option."""
        return {
            "facts": [[line, option_of(line)] for line in self.facts],
            "warnings": [[line, option_of(line)] for line in self.warnings],
            "classes": self.classes,
            "stored": self.stored,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any] | list[str]) -> Self:
        """Rebuild a receipt from `to_json`, or from the plain lines that format 1 kept."""
        if isinstance(saved, list):
            return cls([str(line) for line in saved])
        return cls(
            [Message(*line) for line in saved["facts"]],
            [Message(*line) for line in saved["warnings"]],
            dict(saved["classes"]),
            saved["stored"],
        )
