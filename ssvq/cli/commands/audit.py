"""Saying how far a project has come, and auditing it."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from typing import TYPE_CHECKING

from ssvq.cli.flags.common import (
    Commands,
    add_command,
)
from ssvq.cli.opening import open_project

if TYPE_CHECKING:
    from ssvq.project import Project


def register(commands: Commands) -> None:
    """Add this module's commands."""
    add_command(commands, "status", _status, "say how far a project has come", project=True)


def _status(args: Namespace) -> None:
    print(*status_lines(open_project(args)), sep="\n")


def status_lines(project: Project) -> list[str]:
    from ssvq.curation.quality import audit, suspects

    view = project.snapshot()
    settings, state = view.settings, view.state
    sources = Counter(event.source for event in state.labels.values())
    aside = sum(bool(record.set_aside) for record in view.records.items)
    lines = [
        f"Project: {settings.name}",
        f"Records: {len(view.records.items):,} ({settings.kind}); {aside:,} set aside, "
        f"{len(state.excluded):,} excluded, {len(state.parked):,} parked",
        f"Labels: {len(state.labels):,} in {len(state.classes):,} classes; {sources['curator']:,} "
        f"by curators, {sources['imported']:,} imported, {sources['accepted']:,} accepted",
        f"Steps: {state.revision:,}",
    ]
    if view.result is None:
        lines.append("Model: none yet; `ssvq next` trains one")
    else:
        age = "up to date" if not view.stale else "behind; `ssvq next` retrains it"
        lines.append(f"Model: {settings.model}, {age}; {view.model.fit.in_set_b.sum():,} in set B")
        lines.append(f"Advice: {audit.advice(view, project.rounds())}")
    for record, proposals in state.conflicts.items():
        held = repr(state.labels[record].label) if record in state.labels else "no label"
        others = ", ".join(repr(event.label) for event in proposals)
        lines.append(f"Conflict: {record} has {held}; imported: {others}")
    if twins := suspects.split_twins(view):
        lines.append(f"Same sequence, different labels: {', '.join(twins)}")
    return lines
