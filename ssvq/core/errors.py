"""Errors whose text is meant for the curator."""

from typing import Self


class Message(str):
    """Text for the curator, with the option that answers it.

    `option` is the name of a field of `ReadOptions`, `TableOptions` or the settings. The command
    line shows it as a flag, and the app as a control.
    """

    option: str

    def __new__(cls, text: str, option: str = "") -> Self:
        """Attach `option` to `text`."""
        message = super().__new__(cls, text)
        message.option = option
        return message


def option_of(text: str) -> str:
    """Return the option that a message names, or "" for plain text."""
    return text.option if isinstance(text, Message) else ""


class SsvqError(Exception):
    """Something a user can act on. The app and the CLI show it without a traceback."""


class InputError(SsvqError, ValueError):
    """A file, label or setting was refused. Each argument names one problem."""

    def __str__(self) -> str:
        return "\n".join(self.args)

    @property
    def options(self) -> list[str]:
        """The names of the options that would answer the problems, such as `label_column`."""
        return list(dict.fromkeys(filter(None, map(option_of, self.args))))


class ProjectError(SsvqError):
    """A project cannot be opened, read or written."""


class Cancelled(SsvqError):
    """Raised by a progress callback to stop long work. Finished parts are kept."""
