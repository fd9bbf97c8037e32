"""Files out. Kept apart from `ssvq.io` because they need pandas, which is slow to import."""

from ssvq.io.export.handover import Handover, to_handover
from ssvq.io.export.spreadsheets import to_csv, to_xlsx

__all__ = ["Handover", "to_csv", "to_handover", "to_xlsx"]
