"""The evidence cards under their old names, for pages that do not yet draw `ssvq.ui.panel`."""

from typing import Any

from ssvq.ui.panel import cards, hits
from ssvq.ui.text import Html, tag


def record_card(view: Any, found: Any, showing: str = "") -> Html:
    token = {"data_ssvq_showing": showing} if showing else {}
    return tag("div", cards.record_card(view, found), **token)


def candidate_card(view: Any, record: Any, candidate: Any, *, named: bool) -> Html:
    return hits.listing(view, candidate.members[:1])


def neighbour_card(view: Any, record: Any, hit: Any) -> Html:
    return hits.listing(view, [hit])


def details(found: Any) -> Html:
    return tag("div.letters.sequence", found.record.original)
