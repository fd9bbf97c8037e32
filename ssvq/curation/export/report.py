"""One self-contained web page about a project, for someone who will not open the app."""

from base64 import b64encode
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ssvq import __version__
from ssvq.core import PEOPLE, levels
from ssvq.curation.classes.cross_references import link
from ssvq.curation.classes.families import Family
from ssvq.curation.export.methods import methods
from ssvq.curation.export.profiles import separation
from ssvq.curation.export.release import Release
from ssvq.curation.quality.wording import methods_sentences as audit_sentences

MOST_LOGOS = 40
MOST_LEAVES = 120


def report(release: Release) -> str:
    """Return the page as HTML. It has no script, and fetches nothing."""
    view, leaves, tree = release.view, release.leaves, release.tree
    if leaves and len(leaves.ids) > MOST_LEAVES:
        tree = leaves.tree(MOST_LEAVES)
    rows = release.membership.classes.to_dict("records")

    def drawn(family: Family) -> tuple[str, dict[str, Any]]:
        return family.name, {"logo": release.families.logo(family), **separation(release, family)}

    profiles = dict(release.each_family(release.largest(MOST_LOGOS), drawn))
    for number, row in enumerate(rows, 1):
        row["number"], row["colour"] = number, release.colours[row["label"]]
        row["name"] = levels.leaf(row["label"], view.settings.levels)
        row["testing"] = release.membership.testing.get(row["label"], "")
        row["profile"] = profiles.get(row["label"])
        row["links"] = [
            (each, link(each)) for each in view.state.facts(row["label"]).cross_references
        ]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(image=_image, thousands="{:,}".format)
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    return template.render(
        settings=view.settings,
        date=datetime.now(UTC).date(),
        version=__version__,
        step=view.state.revision,
        stale=view.result is not None and view.stale,
        **_counts(release),
        classes=rows,
        by_level=release.membership.by_level().to_dict("records") if view.settings.levels else [],
        map=release.map_svg,
        tree=tree and {"svg": release.draw(tree), "leaves": tree.leaves, "method": tree.method},
        eligible=leaves.eligible if leaves else 0,
        all_searched=release.families.searches_all,
        logos=len(profiles),
        profiled=len(release.profiled),
        audit=audit_sentences(view),
        methods=methods(release),
        left_out=release.left_out,
    )


def _counts(release: Release) -> dict[str, Any]:
    membership = release.membership
    table = membership.table[membership.usable]
    sources, waiting = table["source"], table[table["label"] == ""]
    predicted = table.loc[sources == "predicted", "probability"]
    return {
        "records": len(membership.table),
        "used_classes": sum(map(bool, membership.own.values())),
        "standing": [
            ("Labelled by people", int(sources.isin(PEOPLE).sum()), "#1c4f86"),
            ("Accepted in bulk, unchecked", int((sources == "accepted").sum()), "#4f8fd0"),
            ("Predicted", len(predicted), "#9cc3ea"),
            ("No label", len(waiting), "#c9ccd1"),
            ("Excluded or set aside", len(membership.table) - len(table), "#e8e9ec"),
        ],
        "predicted": len(predicted),
        "expected_wrong": round((1 - predicted).sum()),
        "reasons": list(waiting["no_call_reason"].replace("", None).value_counts().items()),
    }


def _image(svg: str) -> str:
    """Return SVG as an image's address. As images, figures cannot affect the page or each other."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode(errors='replace')).decode()}"
