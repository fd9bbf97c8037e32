"""Words that mean "not known", and so name no class."""

import re
from collections.abc import Collection

from ssvq.core import class_key

_STATES = (
    "known|assigned|classified|identified|annotated|labell?ed|named|determined|defined|specified"
    "|characteri[sz]ed|resolved|mapped|matched|sure|certain|clear"
)
_NOTHING = re.compile(
    rf"|n ?[ad]|nan|null|none|nil|tb[ad]|to ?do|unk|missing|pending|blank|empty|metagenome"
    rf"|(?:un|not (?:yet )?|to be )(?:{_STATES})(?: function| family| class)?|function unknown"
    r"|not (?:available|applicable|found|provided|collected|set|given|done)|(?:do not|don t) know"
    r"|no ?(?:significant )?(?:blast )?(?:hits?|match(?:es)?|label|annotation|data|call|name|family"
    r"|class|prediction|description|result|assignment|homologs?|product)(?: found| available)?"
    r"|(?:(?:putative|conserved|probable|possible) )+protein|incertae sedis|ambiguous taxa"
    r"|(?:unclassified|uncultured|unidentified|unassigned)(?: [a-z]+){0,3}|[a-z]+ unclassified"
    r"|.* whole genome shotgun sequence"
)
_SPREADSHEET_ERROR = re.compile(r"#[^\s#]+[!?]|#n/a|#nv|#n/d|err:5\d\d")
# A product's name says nothing if it is made of these words alone, with one of the first kind.
_UNKNOWN = re.compile(r"hypothetical|hypotheticals|uncharacteri[sz]ed|unknown|unnamed")
_UNSEEN = frozenset(["predicted", "expressed"])
_FILLER = re.compile(
    "putative|conserved|probable|possible|protein|proteins|gene|product|orf|cds|of|with|function"
    "|partial|fragment|precursor|like|domain|containing|family|membrane|secreted|exported|cytosolic"
    "|predicted|expressed|multispecies|low|quality|mag|tpa|bacterium|organism|genus|species|sp|taxon"
)
_LOCUS_TAG = re.compile(r"(?<=protein )(?!duf|upf|pf\d|cog\d)\S*[a-z]\S*\d\S*|isoform \w+")
_RANK = re.compile(r"^(?:[a-z]|sk|d_\d+)__")
_UNNAMED_TAXON = re.compile(r".*[ _](?:spp?\.?|incertae[ _]sedis|metagenome|x+)")


def is_placeholder(label: str) -> bool:
    """Tell whether a label only says that the class is not known."""
    key = _RANK.sub("", class_key(label[:300]))
    if _SPREADSHEET_ERROR.fullmatch(key) or _NOTHING.fullmatch(" ".join(_words(key))):
        return True
    words = _words(_LOCUS_TAG.sub("", key))
    unknown = any(map(_UNKNOWN.fullmatch, words)) or (
        "protein" in words and not _UNSEEN.isdisjoint(words)
    )
    return unknown and all(_UNKNOWN.fullmatch(word) or _FILLER.fullmatch(word) for word in words)


def is_unnamed_level(level: str) -> bool:
    """Tell whether the last level of a path adds nothing, as `s__` and `Fusarium sp.` do not."""
    return is_placeholder(level) or _UNNAMED_TAXON.fullmatch(class_key(level)) is not None


def placeholders_among(labels: Collection[str]) -> set[str]:
    """Return the placeholders among the distinct labels of one column.

    Two depend on their company. A lone `0` or `-1` among names is what a spreadsheet or a
    clustering writes for nothing, and `-` is a class beside `+`.
    """
    found = set(filter(is_placeholder, labels))
    if "+" in labels:
        found -= {label for label in found if class_key(label) == "-"}
    numbers = {label for label in labels if re.fullmatch(r"[-+]?[\d.]+", label)} - found
    if numbers <= {"0", "0.0", "-1"} and len(labels) > len(found) + len(numbers):
        found |= numbers
    return found


def _words(key: str) -> list[str]:
    """Split at the punctuation that placeholders come in. Other symbols may name a class."""
    return re.findall(r"[^\s\-_./\\?*,;:()\[\]<>'\u2026]+", key)
