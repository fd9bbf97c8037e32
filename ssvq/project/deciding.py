"""Storing a curator's decisions and settings, and reading the log of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ssvq.curation.decisions import actions, classes, undoing
from ssvq.curation.decisions.actions import Mark
from ssvq.curation.decisions.settings import CHANGEABLE, checked, merged
from ssvq.curation.decisions.undoing import last_step, last_undone
from ssvq.curation.decisions.wording import summary
from ssvq.project.arranging import ArrangingMethods
from ssvq.project.history import HistoryMethods
from ssvq.store import content, log
from ssvq.store.classes import ClassFacts

__all__ = ["ClassFacts", "DecidingMethods", "Mark", "last_step", "last_undone", "summary"]


class DecidingMethods(ArrangingMethods, HistoryMethods):
    """Storing a curator's decisions and settings, and reading the log of them."""

    def configure(self, *, seen: content.Settings | None = None, **settings: Any) -> list[str]:
        """Change settings. Labels are kept.

        Parameters
        ----------
        seen : Settings, optional
            The settings of the snapshot that the curator saw. Only what differs from them is
            stored, so a change that someone else has made since holds.
        **settings
            `name`, `scoring`, `model`, `seed`, `error_rate`, `levels` (what separates the levels
            of a class's path) or `keep_case` (whether case tells new classes apart).

        Returns
        -------
        list of str
            The settings that changed.

        Raises
        ------
        InputError
            If a value is refused, or someone has changed the same setting since `seen`.
        """
        with self._database.write() as db:
            old, state = content.settings(db), self._watcher.snapshot(db).state
            new = checked(old, settings) if seen is None else merged(old, seen, settings)
            if new != old:
                content.save_settings(db, new)
            if new.levels != old.levels and (step := classes.standardise_paths(state.under(new))):
                log.append(db, step._replace(curator=self.curator))
        return [name for name in CHANGEABLE if getattr(new, name) != getattr(old, name)]

    def set_labels(
        self,
        labels: Mapping[str, str | None],
        *,
        note: str = "",
        token: str | None = None,
        seen: int | None = None,
    ) -> int | None:
        """Label records, in one step.

        Parameters
        ----------
        labels : mapping
            A label for each ID or unique alias. None clears a label.
        note : str, optional
            Kept with the decision.
        token : str, optional
            Names one showing of a question. Only the first answer to it is stored.
        seen : int, optional
            The last step that the curator knew of. A later decision is then not overruled, and
            classes are followed through later renames.

        Returns
        -------
        int or None
            The new step; None if nothing changed.

        Raises
        ------
        InputError
            If an ID or a label is refused, or an unseen decision would be overruled.
        """
        return self._act(lambda view: actions.label(view, labels, note, seen, self.curator), token)

    def set_hints(self, hints: Mapping[str, str | None], *, seen: int | None = None) -> int | None:
        """Give records unverified names, in one step. They never count as confirmed.

        Parameters
        ----------
        hints : mapping
            A name for each ID or unique alias. None takes a hint away.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if nothing changed.
        """
        return self._act(lambda view: actions.hint(view, hints, seen))

    def name_group(
        self,
        representative: str,
        members: Iterable[str],
        label: str,
        *,
        note: str = "",
        seen: int | None = None,
    ) -> int | None:
        """Label a group's representative, and give the name to its other members as a hint.

        Parameters
        ----------
        representative : str
            The record that the curator has looked at.
        members : iterable of str
            The group. Members with a person's label are left alone.
        label : str
            The class.
        note, seen : optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if nothing changed.
        """
        return self._act(
            lambda view: actions.name_group(
                view, representative, members, label, note, seen, self.curator
            )
        )

    def mark(
        self,
        verb: Mark,
        ids: Iterable[str],
        *,
        note: str = "",
        token: str | None = None,
        seen: int | None = None,
    ) -> int | None:
        """Skip, park, exclude or restore records, or dismiss the conflicts over them.

        Parameters
        ----------
        verb : {"skip", "park", "exclude", "restore", "dismiss"}
            What to do.
        ids : iterable of str
            IDs or unique aliases.
        note : str, optional
            Without one, a parked or excluded record keeps the note that it has.
        token, seen : optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if nothing changed.
        """
        return self._act(lambda view: actions.mark(view, verb, ids, note, seen), token)

    def accept(self, predictions: Mapping[str, str], *, seen: int | None = None) -> int | None:
        """Take predictions in bulk. They overwrite no label, and no model learns from them.

        Parameters
        ----------
        predictions : mapping
            A class for each ID. Labelled, parked and excluded records are left out.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if nothing changed.
        """
        return self._act(lambda view: actions.accept(view, predictions, seen))

    def release(self, ids: Iterable[str]) -> int | None:
        """Clear accepted labels, so that the model predicts those records again.

        Parameters
        ----------
        ids : iterable of str
            IDs or unique aliases. People's labels are left alone.

        Returns
        -------
        int or None
            The new step; None if nothing changed.
        """
        return self._act(lambda view: actions.release(view, ids))

    def undo(
        self, revision: int | None = None, *, token: str | None = None, seen: int | None = None
    ) -> int | None:
        """Take back one step as a whole.

        Parameters
        ----------
        revision : int, optional
            The step; by default this curator's last.
        token, seen : optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if there is nothing to undo.

        Raises
        ------
        InputError
            If a later step would no longer hold, or the curator has not seen one that matters.
        """
        return self._act(lambda view: undoing.undo(view, revision, self.curator, seen), token)

    def redo(
        self, revision: int | None = None, *, token: str | None = None, seen: int | None = None
    ) -> int | None:
        """Bring back a step that was undone.

        Parameters
        ----------
        revision : int, optional
            The step; by default the one that this curator has just undone.
        token, seen : optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if there is nothing to redo.

        Raises
        ------
        InputError
            As for `undo`.
        """
        return self._act(lambda view: undoing.redo(view, revision, self.curator, seen), token)
