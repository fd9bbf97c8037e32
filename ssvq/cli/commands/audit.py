"""Saying how far a project has come, auditing it, and accepting predictions."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from typing import TYPE_CHECKING

from ssvq.cli.commands.decide import report_step
from ssvq.cli.flags.common import Commands, add_command, add_compute, add_curator, positive
from ssvq.cli.opening import open_project
from ssvq.cli.terminal import Meter, say
from ssvq.core import InputError
from ssvq.core.labels import twin_conflicts

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

_MOST_LISTED = 50


def register(commands: Commands) -> None:
    """Add this module's commands."""
    add_command(commands, "status", _status, "say how far a project has come", project=True)

    audit = add_command(commands, "audit", _audit, "draw an audit, or report on it", project=True)
    audit.add_argument("--new", action="store_true", help="draw another; earlier ones are kept")
    audit.add_argument("-n", "--size", type=positive, metavar="N", help="records to draw (60)")
    audit.add_argument("--by-class", action="store_true", help="draw equally from each class")
    audit.add_argument("--cancel", action="store_true", help="end the unfinished audit")
    add_compute(audit)

    accept = add_command(commands, "accept", _accept, "accept predictions in bulk", project=True)
    accept.add_argument("--probability", type=float, metavar="P", help="the least (0.95)")
    accept.add_argument(
        "--release", action="store_true", help="clear accepted labels that the model contradicts"
    )
    accept.add_argument("--list", action="store_true", help="list the records, and store nothing")
    add_curator(accept)
    add_compute(accept)


def _status(args: Namespace) -> None:
    print(*status_lines(open_project(args)), sep="\n")


def status_lines(project: Project) -> list[str]:
    """Describe a project as it stands. Nothing is trained."""
    from ssvq.project.auditing import tally

    view = project.snapshot()
    settings, state = view.settings, view.state
    sources = Counter(event.source for event in state.labels.values())
    aside = sum(bool(record.set_aside) for record in view.records.items)
    lines = [
        f"Project: {settings.name}",
        f"Records: {len(view.records.items):,} ({settings.kind}); {aside:,} set aside, "
        f"{len(state.excluded):,} excluded, {len(state.parked):,} parked",
        f"Labels: {len(state.labels):,} in {len(state.sizes):,} classes; {sources['curator']:,} "
        f"by curators, {sources['imported']:,} imported, {sources['accepted']:,} accepted",
    ]
    if state.hints:
        lines.append(f"Unverified names: {len(state.hints):,}; {len(state.open_hints):,} unchecked")
    lines.append(f"Steps: {state.revision:,}")
    if view.result is None:
        lines.append("Model: none yet; `ssvq next` trains one")
    else:
        counts = tally(view)
        age = "up to date" if not view.stale else "behind; `ssvq next` retrains it"
        lines += [
            f"Model: {settings.model}, {age}; {counts.in_set_b:,} in set B",
            f"Predicted: {counts.predicted.total():,}, of which the model expects "
            f"{counts.expected_wrong:,.0f} to be wrong; {counts.unlabelled.total():,} not called",
            f"Advice: {project.advice(view).text}",
        ]
    return lines + _disputes(view)


def _disputes(view: Snapshot) -> list[str]:
    state, lines = view.state, []
    for record, proposals in state.conflicts.items():
        held = repr(state.labels[record].label) if record in state.labels else "no label"
        others = ", ".join(repr(event.label) for event in proposals)
        lines.append(f"Conflict: {record} has {held}; imported: {others}")
    twins = twin_conflicts(state.evidence, lambda record: view.records[record].sequence)
    lines += [f"Same sequence, different labels: {', '.join(ids)}" for ids in twins[:_MOST_LISTED]]
    if len(twins) > _MOST_LISTED:
        lines.append(f"Same sequence, different labels: {len(twins) - _MOST_LISTED:,} more groups")
    return lines


def _audit(args: Namespace) -> None:
    from ssvq.project.auditing import USUAL_SIZE

    project, asked_for_new = open_project(args), args.new or args.size or args.by_class
    if args.cancel:
        if asked_for_new or not project.cancel_audit():
            raise InputError("Give --cancel by itself, while an audit is unfinished.")
        say("Cancelled the audit. Its answers stay as labels.")
        return
    view = project.snapshot(model=False)
    if view.audit_pending and asked_for_new and not args.new:
        raise InputError("An audit is unfinished. Finish it, or add --new to leave it for another.")
    if asked_for_new or not view.audit_pending:
        project.train(Meter())
    if asked_for_new or all(report.cancelled for report in project.audits()):
        project.start_audit(args.size or USUAL_SIZE, by_class=args.by_class)
    view = project.snapshot()
    if not view.audit_pending:
        print(*_results(project, view), sep="\n")
        return
    for record in view.audit_pending:
        print(record, view.records[record].description, sep="\t")
    say(
        f"The audit has {len(view.audit_pending):,} records to go. Label each with `ssvq label`, "
        "without looking at its prediction. Then `ssvq audit` gives the result."
    )


def _results(project: Project, view: Snapshot) -> list[str]:
    from ssvq.project.auditing import coverage_words, result_words

    lines = []
    for report in project.audits(view):
        title = f"Audit {report.number}, of {report.population:,} at step {report.revision}"
        if report.cancelled:
            lines.append(f"{title}: cancelled, with {report.wrong} of {report.answered} wrong.")
            continue
        lines.append(f"{title}: {result_words(report)}. {coverage_words(view, report)}")
        lines += [
            f"  {name or 'All other classes'}: {part.wrong} of {part.answered} wrong"
            for name, part in sorted(report.strata.items())
        ]
    return [*lines, f"Advice: {project.advice(view).text}"]


def _accept(args: Namespace) -> None:
    from ssvq.project.auditing import USUAL_PROBABILITY, tally

    project = open_project(args)
    project.train(Meter())
    view = project.snapshot()
    if args.release:
        rows = project.contradicted(view)
    else:
        least = USUAL_PROBABILITY if args.probability is None else args.probability
        rows = project.acceptable(least, view)
        wrong = (1 - rows["probability"]).sum()
        say(f"{len(rows):,} calls reach {least:g}. The model expects {wrong:,.1f} to be wrong.")
        if thin := tally(view).barely_tested():
            say(f"Classes left out, as they are barely tested: {len(thin):,}.")
    if args.list:
        print(rows.to_csv(sep="\t", index=False, float_format="%.4f", lineterminator="\n"), end="")
    elif args.release:
        report_step(project, project.release(rows["id"]))
    else:
        chosen = dict(zip(rows["id"], rows["label"], strict=True))
        report_step(project, project.accept(chosen, seen=view.state.revision))
