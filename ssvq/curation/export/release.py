"""What the hand-over and the report share, each part made once and only when it is needed."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ssvq.core import Progress, ProjectError
from ssvq.curation.classes.families import Families, Family
from ssvq.curation.classes.members import Membership
from ssvq.curation.export.tree import Leaves, measure_leaves
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.runner import Trainer
from ssvq.figures.colours import colour
from ssvq.figures.tree import Tree, tree_svg
from ssvq.io.export.names import safe_names
from ssvq.profiles import KINDS
from ssvq.proximity import Compute
from ssvq.store.content import Loading

T = TypeVar("T")


@dataclass
class Release:
    """A project at one moment, on its way to a hand-over or a report."""

    membership: Membership
    receipts: Sequence[Loading]
    trainer: Trainer
    cache: Path
    compute: Compute
    progress: Progress
    map_svg: str = ""
    left_out: list[str] = field(default_factory=list)
    """A sentence for each part that could not be made."""

    @property
    def view(self) -> Snapshot:
        """The snapshot that everything is made from."""
        return self.membership.view

    @cached_property
    def colours(self) -> dict[str, str]:
        """Each class's colour."""
        return {name: colour(self.view.state, name) for name in self.membership.names}

    @cached_property
    def safe_ids(self) -> dict[str, str]:
        """The ID that stands for each record in sequence and tree files."""
        return safe_names(self.view.records.position, "record")

    @cached_property
    def families(self) -> Families:
        """The builder of the classes' profiles."""
        return Families(self.membership, self.cache)

    @cached_property
    def profiled(self) -> list[str]:
        """The classes that get a profile: those with members of their own, or a threshold."""
        own, thresholds = self.membership.own, self.view.state.thresholds
        names = self.membership.names if self.view.settings.kind in KINDS else []
        return [name for name in names if own.get(name) or name in thresholds]

    @cached_property
    def profile_names(self) -> dict[str, str]:
        """The one-word name of each class's profile."""
        return safe_names(self.membership.names, "class")

    def largest(self, count: int) -> list[str]:
        """Return the largest of the classes that get a profile."""
        return sorted(self.profiled, key=lambda name: -len(self.membership.members(name)))[:count]

    def each_family(self, names: Sequence[str], work: Callable[[Family], T]) -> Iterator[T]:
        """Yield `work` of each class's family, in order, working a few classes ahead."""
        families, ahead = self.families, 8 * self.compute.workers

        def one(name: str) -> T | None:
            family = families.family(name)
            return work(family) if family else None

        pool = ThreadPoolExecutor(self.compute.workers)
        try:
            for start in range(0, len(names), ahead):
                for done, made in enumerate(pool.map(one, names[start : start + ahead]), start + 1):
                    self.progress("Building profiles", done / len(names))
                    if made is not None:
                        yield made
        finally:
            pool.shutdown(cancel_futures=True)

    @cached_property
    def leaves(self) -> Leaves | None:
        """The records on the tree, if there is one."""
        try:
            return measure_leaves(self.membership, self.trainer, self.compute, self.progress)
        except ProjectError:
            self.left_out.append("There is no tree, as the project's folder could not be written.")
            return None

    @cached_property
    def tree(self) -> Tree | None:
        """The tree of all the leaves."""
        return self.leaves.tree() if self.leaves else None

    def draw(self, tree: Tree) -> str:
        """Draw a tree of the first leaves as SVG, each with its ID and class."""
        ids = self.leaves.ids[: tree.leaves] if self.leaves else []
        labels = [self.membership.labels[self.view.records.position[record]] for record in ids]
        names = [
            f"{record} · {label or 'no label'}" for record, label in zip(ids, labels, strict=True)
        ]
        return tree_svg(tree, names, [colour(self.view.state, label) for label in labels])
