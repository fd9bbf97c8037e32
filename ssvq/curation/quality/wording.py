"""The results of audits in words, for the curator and for a methods paragraph."""

from ssvq.core.wording import counted
from ssvq.curation.quality.audit import LEVEL, AuditReport, coverage, reports
from ssvq.curation.snapshot import Snapshot


def result_words(report: AuditReport) -> str:
    """Say what an audit found, as a clause: "2 of 60 predictions wrong (95% interval ...)"."""
    low, high = report.interval
    undecided = f" and {report.undecided} undecided" if report.undecided else ""
    kind = "weighted by class size, approximate" if report.strata else "exact"
    return (
        f"{report.wrong} of {counted(report.answered, 'prediction')} wrong{undecided} "
        f"({kind} {LEVEL:.0%} interval for the error rate: {low:.1%} to {high:.1%})"
    )


def coverage_words(view: Snapshot, report: AuditReport) -> str:
    """Say how far an audit describes the predicted and accepted labels as they stand."""
    covers = coverage(view, report)
    if not covers.population:
        return "It tested an earlier version's predictions, and does not describe the present ones."
    changes = []
    if covers.unchecked:
        changes.append(
            f"{covers.unchecked:,} of the {covers.today:,} present ones are new or changed"
        )
    if covers.lost:
        changes.append(f"{covers.lost:,} of those sampled from have been overruled or withdrawn")
    if not changes:
        return "The predictions have not changed since."
    if covers.holds:
        return f"It covers the predictions that are unchanged: {' and '.join(changes)}."
    return f"It does not describe the present predictions: {' and '.join(changes)}."


def methods_sentences(view: Snapshot) -> list[str]:
    """Describe every audit that has answers, and what it covers, for a methods paragraph."""
    sentences = []
    for report in reports(view):
        if not report.answered:
            continue
        how = "at random within each class" if report.strata else "at random"
        drawn = (
            f"{report.size} drawn {how} from {report.population:,} at revision {report.revision}"
        )
        if report.finished and not report.cancelled:
            sentences.append(f"A blind audit ({drawn}) found {result_words(report)}.")
            sentences.append(coverage_words(view, report))
        else:
            sentences.append(
                f"A blind audit ({drawn}) was not finished; {report.wrong} of its first "
                f"{counted(report.answered, 'prediction')} were wrong."
            )
    return sentences or ["The error rate was not measured by an audit."]
