"""Reading the answers to an audit from the label log."""

from ssvq.core import PEOPLE, levels
from ssvq.store.audits import AuditSample
from ssvq.store.state import LabelState


def verdicts(state: LabelState, audit: AuditSample) -> dict[str, bool | None]:
    """Tell for each answered record whether its prediction was right; None if it is undecided.

    A record is answered by a person's label, and left undecided by parking, excluding or removing
    it. Only an undo takes an answer back: deleting a class or clearing a label does not.
    """
    found: dict[str, bool | None] = {r: None for r in audit.sample if not state.present(r)}
    for action in state.standing(audit.revision):
        for event in action.events:
            if (record := event.record) not in audit.sample:
                continue
            if event.verb in ("park", "exclude", "remove"):
                found.setdefault(record, None)
            elif event.verb == "label" and event.source in PEOPLE:
                guess = state.follow(audit.sample[record], audit.revision, until=action.revision)
                # Once the predicted class is gone, a new label says nothing about the prediction.
                if guess or found.get(record) is None:
                    found[record] = _right(state, guess, event.label, action.revision)
    return found


def _right(state: LabelState, guess: str, answer: str, revision: int) -> bool | None:
    """Compare two names of one revision, as later merges have joined them."""
    if not guess:
        return None
    today = state.follow(guess, revision), state.follow(answer, revision)
    guess, answer = today if all(today) else (guess, answer)
    if levels.within(answer, guess, state.levels):
        return True
    # "Somewhere below here" neither confirms nor refutes a deeper call.
    return None if levels.within(guess, answer, state.levels) else False
