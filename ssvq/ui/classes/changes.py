"""Renaming, merging, moving, splitting and deleting a class."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from ssvq.core import InputError, levels
from ssvq.project import Project
from ssvq.project.exploring import name_of
from ssvq.ui.widgets import feedback
from ssvq.ui.widgets.picker import Button, Choice, class_picker
from ssvq.ui.widgets.text import counted, literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_MOST_GROUPS = 6


def show(project: Project, view: Snapshot, name: str) -> None:
    """Draw the controls. Each change is one step, which can be undone."""
    seen, separator = view.state.revision, view.settings.levels

    def rename(project: Project, choice: Choice) -> int | None:
        return project.rename_class(name, choice.label, seen=seen)

    def merging(choice: Choice) -> str:
        other = project.snapshot().state.spelling(choice.label)
        if other in (None, name):
            return ""
        return f"{other} is another class's name, so renaming merges the two."

    def merge(project: Project, choice: Choice) -> int | None:
        if view.state.spelling(choice.label) == name:
            raise InputError("Choose another class to merge this one into.")
        return rename(project, choice)

    st.markdown("**Rename**")
    buttons = [Button("Rename", rename, "text", warn=merging)]
    class_picker("rename", buttons, subject=name, prompt="New name", value=name)

    st.markdown("**Merge**")
    buttons = [Button("Merge", merge, "existing")]
    class_picker("merge", buttons, subject=name, prompt="The class to merge it into", draft=name)

    st.markdown("**Parent**")
    buttons = [
        Button("Set parent", lambda p, choice: p.set_parent(name, choice.label, seen=seen)),
        Button(
            "Move to the top",
            lambda p, _: p.set_parent(name, None, seen=seen),
            "nothing",
            disabled=not levels.parent(name, separator),
        ),
    ]
    class_picker("parent", buttons, subject=name, prompt="The class above it", draft=name)

    st.markdown("**Split**")
    with st.container():
        _split(project, view, name)

    st.markdown("**Delete**")
    inside = [label for label in view.state.sizes if levels.within(label, name, separator)]
    below = counted(len(set(inside) - {name}), "class", "classes")
    st.caption(
        f"This clears {counted(sum(view.state.sizes[label] for label in inside), 'label')}"
        f"{f', with those of the {below} below it' if set(inside) - {name} else ''}. "
        "The records stay, and you can undo it."
    )
    feedback.button("Delete class", f"delete {name}", lambda p: p.delete_class(name, seen=seen))


def _split(project: Project, view: Snapshot, name: str) -> None:
    suggested = project.splits() if project.has_groups() else []
    groups = next((each.members for each in suggested if each.label == name), [])
    by_hand = "To split off records of your choice, tick them under Members."
    st.caption(f"The class holds {len(groups)} distinct groups. {by_hand}" if groups else by_hand)
    for ids in groups[:_MOST_GROUPS]:
        labelled = sum(map(view.state.by_person, ids))
        st.markdown(
            f"{counted(len(ids), 'record')}, {labelled:,} labelled by people, such as "
            + literal(" ".join(dict.fromkeys([ids[0], name_of(view.records[ids[0]])])))
            + ("" if labelled else ", which gets your label if you split them off")
        )

        def split(project: Project, choice: Choice, ids: list[str] = ids) -> int | None:
            return project.split_class(name, ids, choice.label, seen=view.state.revision)

        buttons = [Button("Split off", split, "text")]
        class_picker(
            f"split {ids[0]}", buttons, subject=(name, ids), prompt="Name of the new class"
        )
