"""A class's scores and threshold, its logo and its alignment."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ssvq.core import InputError
from ssvq.figures.colours import NO_CLASS, colour
from ssvq.project import Project
from ssvq.ui.shell import background, session
from ssvq.ui.widgets import drawings, feedback, records
from ssvq.ui.widgets.download import download_button, slow_download_button
from ssvq.ui.widgets.text import Html, counted, in_chart, shortened, tag

if TYPE_CHECKING:
    from ssvq.curation.classes.scores import ClassScores
    from ssvq.curation.snapshot import Snapshot

_MOST_POINTS = 1_000


def show(project: Project, view: Snapshot, name: str) -> None:
    """Show how far the class stands from other records. The scores are made in the background."""
    accession = view.state.facts(name).accession
    inputs = name, view.state.revision, view.settings.fingerprint, view.unseen, view.compared
    with st.container():
        job = background.run(project, "class_scores", name, inputs=inputs, words="Scoring")
    # The last scores stay on screen while new ones are made, so that the form keeps its place.
    if job.state == "finished":
        st.session_state["class scores"] = (session.key(), accession), job.result
    held, scores = st.session_state.get("class scores", (None, None))
    if held != (session.key(), accession):
        return
    st.html(_extremes(scores))
    st.plotly_chart(_chart(view, name, scores), config={"displayModeBar": False})
    if scores.threshold is not None:
        _threshold(view, name, scores)
    sides = {"Weakest members": scores.members, "Best outsiders": scores.outsiders}
    side = st.pills("List", list(sides), key="scored", label_visibility="collapsed")
    if side:
        records.pick_and_decide(view, "scored", lambda: sides[side], (accession, side))
    if scores.threshold is not None:
        _profile(project, name, accession, scores)


def _extremes(scores: ClassScores) -> Html:
    bits = scores.threshold is not None

    def figure(title: str, rows: pd.DataFrame) -> Html:
        rows = rows.dropna(subset="score")
        if rows.empty:
            return tag("div", tag("span.faint", title), tag("b", "none"))
        first = rows.iloc[0]
        score = f"{first['score']:,.1f} bits" if bits else f"{first['score']:.3g}"
        about = f"{first['id']} · {first['label'] or 'no label'}"
        return tag("div", tag("span.faint", title), tag("b", score), tag("span", about))

    notes = [] if bits else ["A score is the dissimilarity to the nearest labelled member."]
    if bits and (lost := int(scores.members["score"].isna().sum())):
        notes.append(f"The profile does not find {counted(lost, 'member')} at all.")
    if not scores.all_searched:
        notes.append("In a project this large, only the outsiders most like the class are scored.")
    figures = figure("Weakest member", scores.members), figure("Best outsider", scores.outsiders)
    return tag("div", tag("div.class-extremes", *figures), tag("p.faint", " ".join(notes)))


def _chart(view: Snapshot, name: str, scores: ClassScores) -> go.Figure:
    figure = go.Figure()
    for title, rows, paint in (
        ("Outsiders", scores.outsiders, NO_CLASS),
        ("Members", scores.members, colour(view.state, name)),
    ):
        rows = rows.dropna(subset="score")
        rows = pd.concat([rows[:100], rows[100 :: 1 + len(rows) // _MOST_POINTS]])
        figure.add_box(
            x=rows["score"].tolist(),
            name=title,
            text=[in_chart(record) for record in rows["id"]],
            hovertemplate="%{text}: %{x}<extra></extra>",
            hoveron="points",
            boxpoints="all",
            pointpos=0,
            jitter=0.8,
            fillcolor="rgba(0,0,0,0)",
            line={"width": 0},
            marker={"color": paint, "size": 6, "opacity": 0.7},
        )
    if scores.threshold is not None:
        figure.add_vline(scores.threshold, line={"dash": "dash", "color": NO_CLASS})
    axis = "Dissimilarity" if scores.threshold is None else "Bit score against the profile"
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    return figure.update_layout(height=170, margin=margin, showlegend=False, xaxis_title=axis)


def _threshold(view: Snapshot, name: str, scores: ClassScores) -> None:
    own, seen = view.state.thresholds.get(name), view.state.revision
    bits = scores.threshold if own is None else own
    key = f"threshold {session.key()} {view.state.facts(name).accession} {own}"
    kept, admitted = (
        int((rows["score"] >= bits).sum()) for rows in (scores.members, scores.outsiders)
    )
    reach = (
        f"{kept:,} of {counted(len(scores.members), 'member')} and {counted(admitted, 'outsider')}"
    )
    st.caption(
        f"The proposed threshold of {bits:g} bits is reached by {reach}. It goes into the exported "
        "profile. Once you set one, no record that scores less is called as this class."
        if own is None
        else f"Your threshold of {bits:g} bits is reached by {reach}. No record that scores less "
        "is called as this class, and the profile stays as it is until you remove the threshold."
    )

    def store(project: Project) -> int | None:
        if (typed := st.session_state[key]) is None:
            raise InputError("Type the threshold, in bits.")
        return project.set_threshold(name, typed, seed=scores.seed, seen=seen)

    remove = session.acting(lambda p: p.set_threshold(name, None, seen=seen), at="threshold")
    with (
        st.form(f"form {key}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.number_input("Threshold (bits)", value=bits, step=1.0, format="%.1f", key=key, width=180)
        st.form_submit_button("Set threshold", on_click=session.acting(store, at="threshold"))
        st.form_submit_button("Remove threshold", on_click=remove, disabled=own is None)
    feedback.error_at("threshold")


def _profile(project: Project, name: str, accession: str, scores: ClassScores) -> None:
    built = int(scores.members["in_profile"].sum())
    st.caption(f"The logo of the profile, which is built from {counted(built, 'member')}.")
    st.html(tag("div.class-logo", drawings.image(scores.logo, "The class's sequence logo")))
    if scores.alignment:
        st.caption(
            f"{counted(len(scores.alignment), 'member')} in the profile's columns, people's labels "
            "first. A residue that differs from its column's commonest is shaded."
        )
        st.html(_alignment(scores.alignment))
    with st.container(horizontal=True):
        for words, form, suffix in (("alignment", "alignment", "fasta"), ("profile", "hmm", "hmm")):
            file = f"{accession}.{suffix}"
            slow_download_button(
                f"Download {words}", project, "export_class", name, form, name=file, key=file
            )
        download_button("Download logo", lambda: scores.logo, f"{accession}.svg", key="logo")


def _alignment(rows: dict[str, str]) -> Html:
    usual = [Counter(column).most_common(1)[0][0] for column in zip(*rows.values(), strict=True)]
    patches = [
        (row, column, 1, "#f8b84855")
        for row, letters in enumerate(rows.values(), 1)
        for column, letter in enumerate(letters)
        if letter not in (usual[column], "-")
    ]
    names = tag("div.letters", "\n".join([" ", *(shortened(record, 24) for record in rows)]))
    letters = drawings.painted([drawings.ruler(len(usual)), *rows.values()], patches)
    return tag("div.class-alignment", tag("div.scroll", names), tag("div.scroll", letters))
