"""Which members a class's profile is built from."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from ssvq.core import levels
from ssvq.curation.snapshot import Snapshot

if TYPE_CHECKING:
    from ssvq.profiles.cache import CachedProfile

SEED_SIZE = 100
"""The most distinct sequences that go into a profile."""


def surest_first(view: Snapshot, ids: Iterable[str]) -> list[str]:
    """Order records as people's labels, accepted predictions, then the rest.

    Each part is shuffled by content, so that its beginning is a fair and repeatable sample.
    """

    def rank(record: str) -> tuple[bool, bool, bytes, str]:
        content = blake2b(view.records[record].sequence.encode(), digest_size=8).digest()
        return record not in view.state.evidence, record not in view.state.labels, content, record

    return sorted(ids, key=rank)


def seed_of(view: Snapshot, name: str, members: Iterable[str] = ()) -> list[str]:
    """Return the IDs that a class's profile is built from.

    A bit score means something only for one profile, so a class with a threshold keeps the seed
    that the threshold was set on, less any record that has since been put elsewhere. Its seed
    never depends on `members`, which include the predictions that the threshold acts on.
    """
    state = view.state

    def inside(label: str) -> bool:
        return levels.within(label, name, view.settings.levels)

    def usable(record: str) -> bool:
        if record not in view.records.position or view.records[record].set_aside:
            return False
        label = state.evidence.get(record, name)
        above = levels.within(name, label, view.settings.levels)
        return record not in state.excluded and (inside(label) or above)

    if name in state.thresholds:
        labelled = (record for record, event in state.labels.items() if inside(event.label))
        members = [*filter(usable, state.facts(name).seed)] or filter(usable, labelled)
    distinct: dict[str, str] = {}
    for record in surest_first(view, members):
        distinct.setdefault(view.records[record].sequence, record)
    return list(distinct.values())[:SEED_SIZE]


def cached_profile(view: Snapshot, name: str, seed: list[str], cache: Path | None) -> CachedProfile:
    """Return a class's profile. Each class has one file, so old profiles do not pile up."""
    from ssvq.profiles.cache import CachedProfile, digest

    stem = view.state.facts(name).accession or digest(name)
    sequences = (view.records[record].sequence for record in seed)
    return CachedProfile(
        sequences, view.settings.kind, cache and cache / "profiles" / f"{stem}.npz"
    )
