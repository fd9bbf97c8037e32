"""Files in. Files out are in `export` and `archive`."""

from ssvq.io.files import File, FileLike
from ssvq.io.ids import id_matcher
from ssvq.io.labels.label_table import LabelTable, read_labels
from ssvq.io.labels.layout import TableOptions, TablePreview, preview_table
from ssvq.io.options import ReadOptions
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
