"""Finding doubtful labels."""

from ssvq.curation.quality import suspects


def test_swapped_label_is_the_first_suspect(project):
    state = project.snapshot().state
    record, name = next(iter(state.evidence.items()))
    project.set_labels({record: next(other for other in state.classes if other != name)})
    project.train()
    first = suspects.suspects(project.snapshot()).iloc[0]
    assert (first["id"], first["others_say"]) == (record, name)
