"""Renaming, merging, deleting, moving and describing classes."""

from typing import Any

from ssvq.curation.decisions import classes
from ssvq.curation.decisions.settings import checked
from ssvq.project.base import ProjectBase
from ssvq.store import content, log


class ArrangingMethods(ProjectBase):
    """Renaming, merging, deleting, moving and describing classes."""

    def rename_class(self, old: str, new: str, *, seen: int | None = None) -> int | None:
        """Rename a class, with its hints and the classes below it.

        Parameters
        ----------
        old : str
            A class, an inner level, or a name that only hints have.
        new : str
            Its whole new path. The name of another class merges the two.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if the name is the same.

        Raises
        ------
        InputError
            If there is no such class.
        """
        return self._act(lambda view: classes.rename(view.state, old, new, seen))

    def delete_class(self, name: str, *, seen: int | None = None) -> int | None:
        """Clear the labels and hints of a class, and of the classes below it.

        Parameters
        ----------
        name : str
            The class.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int
            The new step.

        Raises
        ------
        InputError
            If there is no such class.
        """
        return self._act(lambda view: classes.delete(view.state, name, seen))

    def set_parent(self, name: str, parent: str | None, *, seen: int | None = None) -> int | None:
        """Move a class, with those below it, under another. Its name becomes its new path.

        A flat project becomes a hierarchy, with a separator that no class name holds.

        Parameters
        ----------
        name : str
            The class.
        parent : str or None
            A class or a new name; None moves the class to the top.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if the class is already there.

        Raises
        ------
        InputError
            If the parent lies below the class, or already has a child of this name.
        """
        with self._database.write() as db:
            state = self._watcher.snapshot(db).state
            if not state.levels and parent is not None:
                separator = classes.unused_separator([*state.known, str(parent)])
                content.save_settings(db, checked(content.settings(db), {"levels": separator}))
                state = state.under(content.settings(db))
            step = classes.set_parent(state, name, parent, seen)
            return log.append(db, step._replace(curator=self.curator)) if step else None

    def describe_class(self, name: str, *, seen: int | None = None, **facts: Any) -> int | None:
        """Store facts about a class. They stay with it when it is renamed.

        Parameters
        ----------
        name : str
            A class or an inner level.
        seen : int, optional
            As for `set_labels`.
        **facts
            `definition` and `accession` (text), `references` and `cross_references` (lists of
            texts), `threshold` (a number, or None) and `seed` (the IDs that it was set against).

        Returns
        -------
        int or None
            The new step; None if nothing changed.

        Raises
        ------
        InputError
            If there is no such class, or a value is refused.
        """
        return self._act(lambda view: classes.describe(view.state, name, facts, seen))
