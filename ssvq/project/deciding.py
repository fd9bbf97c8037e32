"""Storing a curator's decisions and settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ssvq.curation.decisions import actions
from ssvq.curation.decisions.settings import checked
from ssvq.store import content

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class DecidingMethods(ProjectBase):
    """Storing a curator's decisions and settings."""

    def configure(self, **settings: Any) -> None:
        """Change `name`, `scoring`, `model`, `seed` or `error_rate`. Labels are kept."""
        with self._database.write() as db:
            content.save_settings(db, checked(content.settings(db), settings))

    def set_labels(
        self,
        labels: Mapping[str, str | None],
        *,
        note: str = "",
        token: str | None = None,
        seen: int | None = None,
    ) -> int | None:
        """Label records by ID or unique alias; None clears a label.

        A `token` names one showing of a question. Only the first answer to it is stored. `seen`
        is the last step that the curator knew of; a later decision is then not overruled.
        """
        return self._act(lambda view: actions.label(view, labels, note, seen), token)

    def mark(
        self, verb: actions.Mark, ids: Iterable[str], *, note: str = "", token: str | None = None
    ) -> int | None:
        """Skip, park, exclude or restore records, or dismiss the conflicts over them."""
        return self._act(lambda view: actions.mark(view, verb, ids, note), token)

    def accept(self, predictions: Mapping[str, str]) -> int | None:
        """Take predictions in bulk. They overwrite no label, and no model learns from them."""
        return self._act(lambda view: actions.accept(view, predictions))

    def rename_class(self, old: str, new: str) -> int | None:
        """Renaming to the name of another class merges the two."""
        return self._act(lambda view: actions.rename(view.state, old, new))

    def delete_class(self, name: str) -> int | None:
        return self._act(lambda view: actions.rename(view.state, name, None))

    def undo(self, revision: int | None = None, *, token: str | None = None) -> int | None:
        """Take back one action as a whole; by default this curator's last."""
        return self._act(lambda view: actions.undo(view.state, revision, self.curator), token)
