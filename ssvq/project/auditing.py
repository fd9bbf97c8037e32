"""Measuring the error, and advice on when to stop."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ssvq.store import audits

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class AuditingMethods(ProjectBase):
    """Measuring the error, and advice on when to stop."""

    def start_audit(self, size: int) -> list[str]:
        """Draw a random sample of predictions, to be labelled without seeing them."""
        from ssvq.curation.quality.audit import draw

        with self._database.write() as db:
            audit = draw(self._watcher.snapshot(db), size)
            audits.add_audit(db, audit, {})
        return list(audit.sample)
