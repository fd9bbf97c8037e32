"""The evidence and exemplars that pages show."""

import pytest

from ssvq import File, Project
from ssvq.curation.evidence.exemplars import conservation, exemplars
from ssvq.curation.evidence.links import database_link
from ssvq.curation.evidence.record import evidence


def test_evidence_agrees_with_the_table(project):
    view = project.snapshot()
    for row in project.table().itertuples():
        found = evidence(view, row.id)
        assert found.predicted == found.candidates[0].label == row.predicted_label
        assert found.probability == pytest.approx(row.probability, abs=1e-6)
        for candidate in found.candidates:
            assert view.state.evidence[candidate.members[0].record.id] == candidate.label
            assert row.id not in [hit.record.id for hit in candidate.members]


def test_exemplars_belong_to_their_class_and_stand_for_it(project):
    view, table = project.snapshot(), project.table().set_index("id")
    for name in view.state.classes:
        found = exemplars(view, name)
        members = {member.id for each in found for member in each.members}
        assert members >= set(table.index[table["label"] == name])
        for each in found:
            assert table.loc[each.record.id, "label"] == name
            assert sum(weight for _, weight in each.mixture) == pytest.approx(1)


def test_conservation_dips_where_members_differ(tmp_path):
    common = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPFEDHVK"
    fasta = "".join(f">{letter}\n{common[:30]}{letter}{common[31:]}\n" for letter in "ACDEFG")
    project = Project.create(tmp_path / "p", File("f", fasta.encode()))
    project.set_labels(dict.fromkeys("ACDEFG", "One"))
    project.train()
    view = project.snapshot()
    kept = conservation(view, exemplars(view, "One")[0])
    assert kept.tolist() == [1] * 30 + [0] + [1] * (len(common) - 31)


@pytest.mark.parametrize(
    ("record", "address"),
    [
        ("sp|P69905|HBA_HUMAN", "uniprot.org/uniprotkb/P69905"),
        ("A0A087F761/12-90", "uniprot.org/uniprotkb/A0A087F761"),
        ("NP_000549.1", "protein/NP_000549.1"),
        ("gi|4504347|ref|NM_000558.5|", "nuccore/NM_000558.5"),
        ("sim00001", None),
        ("P69905?x=1", None),
    ],
)
def test_links(record, address):
    link = database_link(record)
    assert "".join(link[1:]).endswith(address) if address else link is None
