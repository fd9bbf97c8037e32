"""A method of a project, called in the app's background, hands back its result or its refusal."""

import time

from ssvq import Project
from ssvq.jobs import Call, Jobs


def test_a_call_is_made_once_for_its_inputs(tmp_path, few_proteins):
    project, jobs = Project.create(tmp_path / "project", few_proteins[0]), Jobs()

    def ended(form, inputs):
        job = jobs.ensure(project.folder, "export", inputs, Call("export", (form,)))
        while job.state == "running":
            time.sleep(0.05)
        return job

    try:
        first = ended("csv", 1)
        assert (first.state, first.result) == ("finished", project.export("csv"))
        project.set_labels({next(iter(few_proteins[1])): "Later"})
        assert ended("csv", 1) is first
        assert b"Later" in ended("csv", 2).result
        refused = ended("doc", 3)
        assert refused.state == "failed"
        assert "'doc'" in refused.words
    finally:
        jobs.release(project.folder)
