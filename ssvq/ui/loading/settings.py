"""The settings that most curators never need, and the offer of a language model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from ssvq.core import MODELS, InputError, Scoring
from ssvq.project.residues import LANGUAGE_MODELS, check_model, matrices, resolve
from ssvq.ui.shell import session
from ssvq.ui.shell.server import JOBS
from ssvq.ui.widgets import feedback

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project
    from ssvq.store.content import Settings

MODEL_WORDS = {
    "guided": ("Guided SC-RPC", "The default: prototypes that follow the neighbour graph."),
    "sc-rpc": ("SC-RPC, as published", "Prototypes on the plain dissimilarities, for comparison."),
    "c-rpc": ("Conformal RPC", "Adds prototypes where labelled records are doubtful."),
    "rpc": ("RPC", "A fixed number of prototypes, trained on the labelled records alone."),
    "consistency": ("Label spreading", "Spreads labels over a graph; large classes tend to win."),
    "consistency-normalised": (
        "Label spreading, by class size",
        "Spreads labels over a graph, then allows for the sizes of the classes.",
    ),
    "harmonic": ("Harmonic function", "Gives each record the mean of its neighbours' classes."),
    "harmonic-normalised": (
        "Harmonic function, by class size",
        "The harmonic function, allowing for the sizes of the classes.",
    ),
}
"""Each model's name and its line of help."""
_SEARCHES = {"auto": "Chosen by size", "exact": "Every pair", "neighbours": "Likely neighbours"}
_NO_MODEL, _FOLDER = "none", "folder"
_LANGUAGE_CHOICES = {
    _NO_MODEL: "None",
    **{name: model.title for name, model in LANGUAGE_MODELS.items()},
    _FOLDER: "From a folder",
}
_CHANGED = {"levels": "the separator of levels", "keep_case": "the rule for case"}


class _Fields:
    """Draws the form's widgets, and reads them as they stand when Save is clicked.

    A widget's key holds the stored value. What was typed therefore survives a retrain, and gives
    way only when that very setting changes.
    """

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}

    def draw(
        self, name: str, stored: Any, widget: Callable[..., Any], text: str, **more: Any
    ) -> Any:
        """Draw a widget that starts at `stored`, and return its value."""
        key = self._keys[name] = f"setting {name} {session.key()} {stored!r}"
        first = {"index": more["options"].index(stored)} if "options" in more else {"value": stored}
        return widget(text, **first, **more, key=key, persist_state="session")

    def values(self) -> dict[str, Any]:
        """Return every widget's value, by name."""
        return {name: st.session_state[key] for name, key in self._keys.items()}

    def forget(self) -> None:
        """Make the widgets start again from the stored values."""
        for key in self._keys.values():
            st.session_state.pop(key, None)


def form(view: Snapshot) -> None:
    """Draw the settings. Saving stores only those that were changed here."""
    seen, fields = view.settings, _Fields()
    st.caption("Changing any of these keeps every label. New scoring compares the sequences again.")
    fields.draw("name", seen.name, st.text_input, "Project name")
    # The boxes have no bounds of their own: Streamlit would keep the old value, and Save would
    # not know that one was refused.
    fields.draw(
        "error_rate", seen.error_rate, st.number_input, "Error rate", step=0.01, format="%g"
    )
    st.caption(
        "The share of calls that may be wrong: 0.1 is one in ten. A higher rate calls more records."
    )
    if seen.kind != "matrix":
        _scoring(fields, seen)
    row = st.container(horizontal=True)
    names = {"options": MODELS, "format_func": lambda model: MODEL_WORDS[model][0]}
    model = fields.draw("model", seen.model, row.selectbox, "Model", **names)
    fields.draw("seed", seen.seed, row.number_input, "Seed", width=140)
    st.caption(MODEL_WORDS[model][1])
    row = st.container(horizontal=True, vertical_alignment="bottom")
    paths = "With ; the class A;B lies below the class A. Leave it empty for flat classes."
    fields.draw("levels", seen.levels, row.text_input, "Separator of levels", help=paths, width=160)
    fields.draw("keep_case", seen.keep_case, row.checkbox, "Case tells new classes apart")

    def save() -> None:
        values = fields.values()
        if session.act(lambda project: _save(project, seen, values), _saved, at="save settings"):
            fields.forget()

    st.button("Save settings", "save settings", on_click=save)
    feedback.error_at("save settings")


def _scoring(fields: _Fields, seen: Settings) -> None:
    kind, old = seen.kind, resolve(seen.kind, seen.scoring)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if choices := matrices(kind):
        matrix = fields.draw("matrix", old.matrix, row.selectbox, "Matrix", options=choices)
        usual = old if matrix == old.matrix else resolve(kind, Scoring(matrix))
        for name, text in (("gap_open", "Gap opening"), ("gap_extend", "Gap extension")):
            cost = float(getattr(usual, name))
            fields.draw(name, cost, row.number_input, text, step=1.0, format="%g")
    searches = {"options": list(_SEARCHES), "format_func": _SEARCHES.get}
    fields.draw("search", old.search, row.selectbox, "Pairs to align", **searches)
    if kind == "nucleotide":
        fields.draw("both_strands", old.both_strands, st.checkbox, "Compare both strands")
    if kind == "chromosome":
        fields.draw("steps", old.steps, st.checkbox, "Compare steps, not profiles")
    if kind == "protein":
        _language_model(fields, old.language_model)


def _language_model(fields: _Fields, stored: str | None) -> None:
    named = stored is None or stored in LANGUAGE_MODELS
    chosen = fields.draw(
        "language_model",
        (stored or _NO_MODEL) if named else _FOLDER,
        st.selectbox,
        "Protein language model",
        options=list(_LANGUAGE_CHOICES),
        format_func=_LANGUAGE_CHOICES.get,
    )
    if chosen == _FOLDER:
        fields.draw("folder", "" if named else stored, st.text_input, "The model's folder")
        st.caption("It holds an ESM-2 model's config.json and model.safetensors.")
    elif chosen in LANGUAGE_MODELS and chosen != stored:
        st.caption(session.project().language_cost(chosen))
    else:
        st.caption("It finds relatives that are too remote to align.")


def _save(project: Project, seen: Settings, values: dict[str, Any]) -> list[str]:
    folder = values.pop("folder", "").strip()
    if values.get("language_model") == _FOLDER and not folder:
        raise InputError("Give the folder of the language model.")
    if "language_model" in values:
        chosen = values["language_model"]
        values["language_model"] = {_NO_MODEL: None, _FOLDER: folder}.get(chosen, chosen)
    own = {name: values.pop(name) for name in Scoring.__annotations__ if name in values}
    scoring = resolve(seen.kind, replace(seen.scoring, **own))
    if scoring.language_model != seen.scoring.language_model:
        check_model(scoring.language_model)
    return _configure(project, seen, scoring=scoring, **values)


def _configure(project: Project, seen: Settings, **settings: Any) -> list[str]:
    """Store settings, and stop any work that was begun under the old ones."""
    before = project.snapshot().settings.fingerprint
    changed = project.configure(seen=seen, **settings)
    if project.snapshot().settings.fingerprint != before:
        JOBS.reset(project.folder)
    return changed


def _saved(changed: list[str]) -> str:
    words = (_CHANGED.get(name, f"the {name.replace('_', ' ')}") for name in changed)
    return f"Saved {' and '.join(words)}."


def language_offer(project: Project, view: Snapshot) -> None:
    """Offer a language model if many records have no significant hit. Otherwise draw nothing."""
    slot = st.empty()  # always there, so that the elements below keep their places
    if not (offer := project.language_offer(view)):
        return
    scoring = replace(view.settings.scoring, language_model=offer.model)
    with slot.container(border=True):
        st.text(offer.text)
        feedback.button(
            "Use the language model",
            "use language model",
            lambda project: _configure(project, view.settings, scoring=scoring),
            lambda _: "The language model is now in use. Settings, on Load, turns it off again.",
        )
