"""Taking steps back, and bringing them back."""

from collections.abc import Iterator
from numbers import Integral

from ssvq.core import InputError, levels
from ssvq.curation.decisions import unseen
from ssvq.curation.decisions.wording import summary
from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Action
from ssvq.store.replay import RECORD_VERBS
from ssvq.store.state import LabelState


def last_step(state: LabelState, curator: str) -> Action | None:
    """Return what a plain undo takes back: this curator's newest decision that still stands."""
    return next((action for action in _own(state, curator) if not action.undoes), None)


def last_undone(state: LabelState, curator: str) -> Action | None:
    """Return what a plain redo brings back: the step that this curator has just undone."""
    for action in _own(state, curator):
        if not action.undoes:
            break
        if not (step := state.log[action.undoes - 1]).undoes:
            return step
    return None


def _own(state: LabelState, curator: str) -> Iterator[Action]:
    """Yield a curator's standing steps, newest first."""
    return (
        a for a in reversed(state.log) if a.curator == curator and a.revision not in state.undone
    )


def undo(view: Snapshot, revision: int | None, curator: str, seen: int | None) -> Action | None:
    """Take back a step; by default this curator's last."""
    state = view.state
    step = _chosen(state, revision, seen) or last_step(state, curator)
    if step is None or step.revision in state.undone:
        return None
    return _checked(view, Action("undo", undoes=step.revision), seen)


def redo(view: Snapshot, revision: int | None, curator: str, seen: int | None) -> Action | None:
    """Bring back a step that was undone; by default the one that this curator undid last."""
    state = view.state
    step = _chosen(state, revision, seen) or last_undone(state, curator)
    if step is None or step.revision not in state.undone:
        return None
    undone_by = next(a for a in state.standing(step.revision) if a.undoes == step.revision)
    action = Action("redo", undoes=undone_by.revision, details={"step": step.revision})
    return _checked(view, action, seen)


def _chosen(state: LabelState, revision: int | None, seen: int | None) -> Action | None:
    """Return the step that was named. "The last one" is unclear once there are unseen steps."""
    if revision is None:
        if news := unseen.unseen_steps(state, seen):
            unseen.refuse_after(news[-1])
        return None
    if not isinstance(revision, Integral) or not 1 <= revision <= state.revision:
        raise InputError(f"There is no step {revision!r}.")
    return state.log[revision - 1]


def _checked(view: Snapshot, action: Action, seen: int | None) -> Action:
    """Refuse to switch a step off or on if that would change the meaning of a later one."""
    state, step = view.state, action
    while step.undoes:
        step = state.log[step.undoes - 1]
    records = {event.record for event in step.events}
    for other in unseen.unseen_steps(state, seen):
        if other.revision > step.revision and any(e.record in records for e in other.events):
            unseen.refuse_after(other)
    if step.moves_classes or step.verb in RECORD_VERBS:
        then = state.after([action._replace(revision=state.revision + 1)])
        if step.moves_classes:
            _check_classes(state, then, step)
        else:
            _check_records(view, then, step)
    return action


def _check_classes(state: LabelState, then: LabelState, step: Action) -> None:
    undoing = step.revision not in state.undone
    doing = f"{'undoing' if undoing else 'redoing'} step {step.revision}"
    if step.verb == "rename" and len(then.sizes) < len(state.sizes):
        raise InputError(
            f"The name {step.old if undoing else step.new!r} has been used again since, so {doing} "
            "would join two classes. Rename the class instead."
        )
    lost = step.new if undoing else step.old  # the name that later steps would no longer find
    for later in state.class_moves:
        if later.revision > step.revision and lost and later.old:
            separator = later.details.get("levels", "")
            related = levels.within(later.old, lost, separator) or levels.within(
                lost, later.old, separator
            )
            if related and not (undoing and step.verb == "merge" and later.new):
                raise InputError(
                    f"Step {later.revision} ({summary(later)}) would no longer hold after {doing}. "
                    f"Undo step {later.revision} first."
                )


def _check_records(view: Snapshot, then: LabelState, step: Action) -> None:
    if then.added_twice:
        raise InputError(
            f"{then.added_twice[0]} has been added again since step {step.revision}, and would be "
            "in the project twice. Undo that addition first."
        )
    if all(r.set_aside or not then.present(r.id) for r in view.records.items):
        raise InputError("That would leave no record to compare. Nothing was changed.")
