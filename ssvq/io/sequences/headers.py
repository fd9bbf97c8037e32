"""The fields of a header, and the protein's name and organism in each database's style."""

import re

from ssvq.io.labels.lineages import header_lineage
from ssvq.io.tables.columns import imported_name

_KEY = re.compile(r"(?:^|[\s;])([A-Za-z]\w{0,30})=")
_BRACKETED = re.compile(r"\[([A-Za-z]\w{0,30})=((?:[^\[\]]|\[[^\[\]]*+\])*+)\]")
_COLON_KEY = re.compile(r"(?:^|\s)([a-z]\w{1,30}):(?=\S)")
_ENSEMBL = re.compile(r"(?:^|\s)(?:gene|transcript)\w{0,20}:\S")
_LAST_BRACKET = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*+\])++)\]\.?$")
# An enzyme's name may end in brackets too: [NADH], [Cu-Zn], [glutamine-hydrolyzing].
_COFACTOR = re.compile(r"(?![A-Z][a-z]{3,}$|\S*virus)\S+|[a-z]+-\S+ \S+|\S+, \S+")
_UNIPROT_TEXT = re.compile(r"(?:RecName|SubName): Full=([^;{]*)")
_PDB_SEQRES = re.compile(r"^mol:\w+ length:\d+")
_INTERPRO = re.compile(r"[^|]+\|(?:un)?reviewed\|([^|]+)\|taxID:(\d+)")
_RCSB = re.compile(r"\w{4}_\d+\|Chains? [^|]+\|([^|]+)\|([^|(]*).*")
_FRAGMENT = re.compile(r"\(Fragments?\)|, partial\b(?: cds)?|Flags:.*Fragments?")
_ABOUT_THE_ENTRY = re.compile(
    r"^(?:(?:MULTISPECIES|PREDICTED|LOW QUALITY PROTEIN|MAG(?: TPA\w*)?|TPA\w*|UNVERIFIED\w*): )+"
    r"|^Isoform \S+ of |^Chain \w+, |(?:, | )isoform (?:X?\d+|[A-Za-z]|CRA_\w+)$| \[Source:.*"
)


def header_fields(record_id: str, description: str) -> dict[str, str]:
    """Return a header's `key=value`, `[key=value]` and `key:value` fields, and those derived.

    The derived ones are `name`, `organism`, `lineage` and `fragment`.
    """
    description = description.partition("\x01")[0]  # nr joins the titles of identical proteins.
    text, fields = _keyed_fields(record_id, description)
    if ";" in record_id + description and (lineage := header_lineage(record_id, description)):
        fields["lineage"], text = lineage, "" if ";" in text or ";" in record_id else text
    last = "OS" not in fields and _LAST_BRACKET.search(text)
    if last and not _COFACTOR.fullmatch(last[1]):
        fields["organism"], text = last[1], text[: last.start()]
    name = fields.get("protein") or fields.get("product") or fields.get("description") or text
    name = _ABOUT_THE_ENTRY.sub("", " ".join(_FRAGMENT.sub("", name).split()))
    if name and not name.startswith("#"):  # Prodigal writes coordinates there.
        fields.setdefault("name", name)
    if organism := fields.get("OS") or fields.get("species") or fields.get("Tax"):
        fields.setdefault("organism", organism)
    if _FRAGMENT.search(description):
        fields["fragment"] = "yes"
    return {imported_name(key): value for key, value in fields.items() if value}


def _keyed_fields(record_id: str, description: str) -> tuple[str, dict[str, str]]:
    """Return the free text of a description, and its fields."""
    header = f"{record_id} {description}".strip()
    if found := _INTERPRO.fullmatch(header):
        return found[1], {"taxID": found[2]}
    if found := _RCSB.fullmatch(header):
        return found[1], {"organism": found[2].strip()}
    if found := _UNIPROT_TEXT.match(description):
        organism = _LAST_BRACKET.search(description)
        full = found[1].removesuffix(organism[0]) if organism else found[1]
        return full, {"organism": organism[1] if organism else ""}
    fields = dict(_BRACKETED.findall(description))
    description = _PDB_SEQRES.sub("", _BRACKETED.sub("", description))
    start = description.partition("description:")[0]
    ensembl = _ENSEMBL.search(start) and not _KEY.search(start)
    text, *pairs = (_COLON_KEY if ensembl else _KEY).split(description)
    for key, value in zip(pairs[::2], pairs[1::2], strict=True):
        fields[key] = value.strip(' \t";,')
    return "" if ensembl else text.strip(), fields
