"""Where the public databases describe a cross-reference."""

import re

_ADDRESSES = {
    r"(?:EC[: ]?)?(\d\.(?:\d+|-)\.(?:\d+|-)\.(?:n?\d+|-))": "https://enzyme.expasy.org/EC/{}",
    r"(GO:\d{7})": "https://www.ebi.ac.uk/QuickGO/term/{}",
    r"(?:InterPro:)?(IPR\d{6})": "https://www.ebi.ac.uk/interpro/entry/InterPro/{}/",
    r"(?:Pfam:)?(PF\d{5})(?:\.\d+)?": "https://www.ebi.ac.uk/interpro/entry/pfam/{}/",
    r"PMID:? ?(\d+)": "https://pubmed.ncbi.nlm.nih.gov/{}/",
}


def link(reference: str) -> str | None:
    """Return the web address of an EC, GO, InterPro, Pfam or PubMed identifier; else None."""
    for pattern, address in _ADDRESSES.items():
        if match := re.fullmatch(pattern, reference, re.IGNORECASE | re.ASCII):
            return address.format(match[1].upper().replace(".N", ".n"))
    return None
