"""Reading records and labels from files. Writing is in `export`."""

from ssvq.io.files import File, FileLike
from ssvq.io.ids import id_matcher
from ssvq.io.labels.label_table import LabelTable, TablePreview, preview_table, read_labels
from ssvq.io.options import ReadOptions, TableOptions
from ssvq.io.receipt import Receipt
from ssvq.io.records import Loaded, merge, read_records

__all__ = [
    "File",
    "FileLike",
    "LabelTable",
    "Loaded",
    "ReadOptions",
    "Receipt",
    "TableOptions",
    "TablePreview",
    "id_matcher",
    "merge",
    "preview_table",
    "read_labels",
    "read_records",
]
