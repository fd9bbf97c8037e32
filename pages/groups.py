"""Groups: clusters of similar records, to look at and to name before there are any labels."""

import streamlit as st

from ssvq.project.exploring import DETAILS
from ssvq.ui.exploring import groups
from ssvq.ui.panel.names import class_name
from ssvq.ui.shell import background, frame
from ssvq.ui.widgets import records
from ssvq.ui.widgets.download import download_button
from ssvq.ui.widgets.text import counted, tag

GROUPS_A_PAGE = 8
SPLITS_A_PAGE = 3
DETAIL = dict(zip(DETAILS, ["Coarsest", "Coarser", "Normal", "Finer", "Finest"], strict=True))

project, view = frame.begin("Here similar records are grouped, so that you can name them together.")
frame.need_model(view)
if not project.has_groups():
    job = background.run(
        project, "find_groups", inputs=view.settings.comparison, words="Finding groups"
    )
    if job.state != "finished":
        st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    detail = st.segmented_control(
        "Detail",
        list(DETAIL),
        default=0,
        required=True,
        format_func=DETAIL.__getitem__,
        key="group detail",
        label_visibility="collapsed",
        persist_state="session",
    )
    grouping = project.grouping(detail or 0)
    view, singletons = grouping.view, grouping.singletons
    facts = [counted(len(grouping.groups), "group"), counted(len(singletons), "singleton")]
    if grouping.splits:
        facts.append(f"{counted(len(grouping.splits), 'class', 'classes')} could be split")
    st.html(tag("span", " · ".join(facts)), width="content")
    download_button(
        "Download CSV", lambda: project.groups_csv(grouping.detail), "groups.csv", key="groups"
    )
listing, alone, splits = st.tabs(
    ["Groups", "Singletons", "Classes to split"], key="part", bind="query-params"
)


def list_groups() -> None:
    """Show a page of the groups that match the search."""
    with st.container(horizontal=True, vertical_alignment="center"):
        query = groups.search_box("Find a member's ID, name, organism or class", "group query")
        unnamed = st.toggle("Without a label", key="groups unnamed", persist_state="session")
        wanted = set(grouping.groups)
        if query:
            wanted &= grouping.holding(view.find(query))
        if unnamed:
            wanted -= grouping.holding(view.state.evidence)
        page = groups.one_page(sorted(wanted), GROUPS_A_PAGE, f"groups {detail} {query}")
    st.caption(groups.NAMING if page else "No group is left to show.")
    for number in page:
        found, key = grouping.summary(number), f"group {detail} {number}"
        groups.group_card(project, view, found, f"Group {number}", key)


def list_splits() -> None:
    """Show each divided class's groups, with a box to give one of them a name of its own."""
    st.caption(
        "These classes' members fall into distinct groups. To split one off, give it a new name: "
        "its labels move to the new class, and its predicted members get the name as a hint."
        if grouping.splits
        else "No class holds distinct groups at this level of detail."
    )
    for split in groups.one_page(grouping.splits, SPLITS_A_PAGE, f"splits {detail}"):
        parts = [grouping.summary_of(ids) for ids in split.members]
        alike = grouping.likeness(parts[0].representative, parts[1].representative)
        words = tag("span.faint", f"The first two representatives: {alike}") if alike else ""
        st.html(tag("div.row", tag("span.title", class_name(view, split.label)), words))
        for number, found in zip(split.groups, parts, strict=True):
            key = f"split {detail} {number} {split.label}"
            groups.group_card(project, view, found, f"In group {number}", key, split.label)


if listing.open:
    with listing:
        list_groups()
elif alone.open:
    with alone:
        st.caption("Records with no clear relative in the project.")
        if singletons:
            records.pick_and_decide(view, "singletons", lambda: records.rows(view, singletons))
else:
    with splits:
        list_splits()
