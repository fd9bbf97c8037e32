"""The hand-over's alignments, profiles and logos."""

from collections.abc import Iterator, Mapping
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssvq.core import InputError, tidy
from ssvq.core.profiles import PROFILED_KINDS
from ssvq.curation.classes.families import Family, to_tenths
from ssvq.curation.export.release import Release
from ssvq.io.export.formats import ZipEntry, fasta
from ssvq.io.export.spreadsheets import to_csv

MOST_ALIGNED = 5_000
MOST_LOGOS = 200
_MOST_LETTERS = 50_000_000
_IN_MEMORY = 64 << 20


class _Made(NamedTuple):
    family: Family
    hmm: str
    alignment: str
    aligned: int
    logo: str


def profile_files(
    release: Release, stems: Mapping[str, str], facts: dict[str, dict[str, Any]]
) -> Iterator[ZipEntry]:
    """Yield the files, and put each class's columns for classes.csv in `facts`."""
    if not release.profiled:
        return
    names, drawn = release.profile_names, set(release.largest(MOST_LOGOS))
    families, safe_ids = release.families, release.safe_ids

    def make(family: Family) -> _Made:
        logo = families.logo(family) if family.name in drawn else ""
        hmm = hmm_text(release, family)
        return _Made(family, hmm, *aligned_fasta(release, family), logo)

    members = []
    with SpooledTemporaryFile(_IN_MEMORY) as library:
        for family, hmm, alignment, aligned, logo in release.each_family(release.profiled, make):
            name, stem = family.name, stems[family.name]
            library.write(hmm.encode(errors="replace"))
            yield f"alignments/{stem}.fasta", alignment
            if logo:
                yield f"figures/logos/{stem}.svg", logo
            files = {"alignment": f"alignments/{stem}.fasta", "aligned": aligned}
            facts[name] = {"profile": names[name], **files, **separation(release, family)}
            members += _member_rows(release, family, names[name])
        yield "profiles.hmm", library
    columns = ["profile", "id", "source", "in_profile", "score", "reaches_threshold"]
    table = pd.DataFrame(members, columns=columns)
    table.insert(2, "safe_id", table["id"].map(safe_ids))
    yield "profile_members.csv", to_csv(table)


def class_file(release: Release, name: str, form: str) -> str:
    """Return one class's "alignment", "hmm" or "logo"."""
    if release.view.settings.kind not in PROFILED_KINDS:
        raise InputError("Only proteins and nucleotides have alignments, profiles and logos.")
    release.progress("Building the profile", 0.0)
    if (family := release.families.family(name)) is None:
        raise InputError(f"Every member of {name} is excluded or set aside.")
    if form == "logo":
        return release.families.logo(family)
    return hmm_text(release, family) if form == "hmm" else aligned_fasta(release, family)[0]


def hmm_text(release: Release, family: Family) -> str:
    """Write a class's profile for HMMER, under a safe name."""
    facts = release.view.state.facts(family.name)
    description = ". ".join(filter(None, [family.name, facts.definition]))
    printable = "".join(c if c.isprintable() else " " for c in description)
    name = release.profile_names[family.name]
    return family.profile.text(name, facts.accession, tidy(printable)[:500], family.gathering)


def aligned_fasta(release: Release, family: Family) -> tuple[str, int]:
    """Write a class's members aligned, people's labels first, and count those that fitted."""
    items, sources = release.view.records.items, release.membership.sources
    longest = max((len(items[at].sequence) for at in family.members), default=1)
    positions = family.members[: min(MOST_ALIGNED, _MOST_LETTERS // (2 * longest))]
    aligned, entries = release.families.align(family, positions), []
    rows = aligned.with_insertions(flanks=True)
    for at, row, reverse, score, inside in zip(
        positions, rows, aligned.reverse, family.scores, family.in_profile, strict=False
    ):
        standing = "built from" if inside else "no match" if np.isnan(score) else "aligned to"
        remarks = f"[label_source={sources[at]}] [profile={standing}]"
        remarks += " [strand=reverse]" if reverse else ""
        record = items[at]
        entries.append(fasta(release.safe_ids[record.id], f"{record.description} {remarks}", row))
    return "".join(entries), len(entries)


def separation(release: Release, family: Family) -> dict[str, Any]:
    """Say how well a class's profile and threshold tell its members from other records."""
    threshold, found = family.gathering[0], family.scores[~np.isnan(family.scores)]
    return {
        "in_profile": len(family.seed),
        "gathering_threshold": threshold,
        "threshold_source": "curator"
        if family.name in release.view.state.thresholds
        else "proposed",
        "members_recovered": int((found >= threshold).sum()),
        "members_not_found": len(family.scores) - len(found),
        "weakest_member_score": found.min() if len(found) else np.nan,
        "best_outsider_score": next(iter(family.outsider_scores), np.nan),
        "outsiders_admitted": int((family.outsider_scores >= threshold).sum()),
    }


def _member_rows(release: Release, family: Family, name: str) -> list[tuple[Any, ...]]:
    """List the members, and then any record of a fixed seed that is no longer one."""
    former = np.setdiff1d(family.seed, family.members)
    positions = np.r_[family.members, former]
    scores = np.r_[family.scores, to_tenths(family.profile.scores(release.families.texts(former)))]
    return list(
        zip(
            [name] * len(positions),
            release.membership.ids(positions),
            release.membership.sources[positions],
            np.isin(positions, family.seed).tolist(),
            scores.tolist(),
            (scores >= family.gathering[0]).tolist(),
            strict=True,
        )
    )
