"""What a curator can say about the files to be read."""

from dataclasses import dataclass, fields
from typing import Literal, get_args, get_type_hints

from ssvq.core import InputError, Kind

ASK_FOR_VALUES = "say whether they are similarities, distances or features"


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """How labels are read, whether they come from a table or from headers.

    Parameters
    ----------
    unverified : bool
        Store the names as hints, not as labels that a person has checked.
    keep_placeholders : bool
        Read words such as `unknown` and `hypothetical protein` as classes.
    keep_brackets : bool
        Keep bracketed scores and coordinates, as in `GH13(5-92)`, in class names.
    keep_case : bool
        Keep names that differ only in case apart, in this import and in the project afterwards.
    levels : str, optional
        The separator of labels that are paths in a hierarchy. It becomes the project's.
    """

    unverified: bool = False
    keep_placeholders: bool = False
    keep_brackets: bool = False
    keep_case: bool = False
    levels: str | None = None

    def __post_init__(self) -> None:
        hints = get_type_hints(type(self))
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if name.endswith("_column") and type(value) is int:
                object.__setattr__(self, name, str(value))
            elif hints[name] is bool and not isinstance(value, bool):
                raise InputError(f"The option {name} must be True or False, not {value!r}.")
            elif hints[name] is not bool and not isinstance(value, str | None):
                raise InputError(f"The option {name} must be text, not {value!r}.")


@dataclass(frozen=True)
class ReadOptions(LabelOptions):
    """How to read files of records. None leaves a choice to the reader.

    It also takes the keywords `unverified`, `keep_placeholders`, `keep_brackets`, `keep_case` and
    `levels`, for the labels of `label_field`.

    Parameters
    ----------
    kind : {"protein", "nucleotide", "chromosome", "string", "matrix"}, optional
        By default it is judged from the letters.
    values : {"similarity", "distance", "features"}, optional
        What the numbers mean, when the file holds your own proximities.
    id_column, sequence_column : str, optional
        In a table, by name or by number from 1.
    sheet : str, optional
        The sheet of a workbook.
    label_field : str, optional
        The header field or column to take labels from, such as `name` or `lineage`.
    score_column : str, optional
        The column of scores in a table of hits.
    one_per_line : bool
        Each line of a file without headers is a sequence, even if the lines look wrapped.
    """

    kind: Kind | None = None
    values: Literal["similarity", "distance", "features"] | None = None
    id_column: str | None = None
    sequence_column: str | None = None
    sheet: str | None = None
    label_field: str | None = None
    score_column: str | None = None
    one_per_line: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in (None, *get_args(Kind)):
            raise InputError(f"The kind must be one of {', '.join(get_args(Kind))}.")


@dataclass(frozen=True)
class TableOptions(LabelOptions):
    """How to read a table of labels. None leaves a choice to the reader.

    It also takes the keywords `unverified`, `keep_placeholders`, `keep_brackets`, `keep_case` and
    `levels`.

    Parameters
    ----------
    id_column, label_column : str, optional
        By name or by number from 1. The label column `lineage` joins the columns named for ranks.
    sheet : str, optional
        The sheet of a workbook, or the file in an archive.
    metadata : bool
        Take no labels, and keep every column as facts about the records.
    restore_accepted : bool
        From an export of your own, also restore the predictions that you accepted in bulk.
    """

    id_column: str | None = None
    label_column: str | None = None
    sheet: str | None = None
    metadata: bool = False
    restore_accepted: bool = False
