"""The public database page for an ID, where it has one."""

import re

_UNIPROT = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
_NCBI = "https://www.ncbi.nlm.nih.gov"
_SITES = [
    ("UniProt", "https://www.uniprot.org/uniprotkb/", rf"(?:UniRef\d+_)?({_UNIPROT})(?:[-.]\d+)?"),
    ("NCBI", f"{_NCBI}/protein/", r"([ANXYWZ]P_\d{6,}(?:\.\d+)?|[A-Z]{3}\d{5}(?:\d\d)?\.\d+)"),
    (
        "NCBI",
        f"{_NCBI}/nuccore/",
        r"((?:[NX][MR]|N[CGTWZ])_[A-Z]{0,6}\d{6,}(?:\.\d+)?|[A-Z]{1,2}\d{5,8}\.\d+)",
    ),
]


def database_link(record_id: str) -> tuple[str, str, str] | None:
    """Return the site's name, the start of the address, and the accession that ends it."""
    for part in re.split("[|/]", record_id):
        for site, address, pattern in _SITES:
            if found := re.fullmatch(pattern, part):
                return site, address, found[1]
    return None
