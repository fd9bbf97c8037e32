"""Several threads and processes on one project."""

import subprocess
import sys

from ssvq import Project
from ssvq.jobs import Jobs
from tests.durability import children
from tests.fixtures import invented


def test_threads_commands_and_jobs_write_at_once(project, start, until, tmp_path):
    folder, jobs, more = project.folder, Jobs(), tmp_path / "more.fasta"
    more.write_bytes(invented.proteins(range(60, 70)).data)
    writers = [start(children.label_from_threads, folder, range(n, n + 21)) for n in (6, 27)]
    shell = start(children.commands)
    commands = [["add", folder, more], ["next", folder]]
    for pair in invented.answers(range(48, 59)).items():
        commands += [["label", folder, *pair], ["export", folder, "-o", tmp_path / "backup.ssvq"]]

    def keep_training():
        job = jobs.ensure(folder, "train")
        assert job.state != "failed", job.words
        return not any(child.process.is_alive() for child in [*writers, shell])

    try:
        first = jobs.ensure(folder, "train")
        until(lambda: first.state != "running")
        with subprocess.Popen([sys.executable, "-m", "ssvq", "label", folder, "p59=Gamma"]) as cli:
            for words in [*commands, None]:
                shell.pipe.send(words)
            for writer in writers:
                writer.pipe.send("go")
            until(keep_training)
        until(lambda: keep_training() and not project.snapshot().stale)
    finally:
        jobs.release(folder)

    assert cli.returncode == 0
    assert [said for status, said in shell.finish() if status] == []
    view = Project.open(folder).snapshot()
    assert view.state.evidence == invented.answers(range(60))
    assert view.state.revision == 2 + 54 + 1  # with the addition, and one answer to the token
    for writer in writers:
        (revisions,) = writer.finish()
        assert [view.state.log[r - 1].events[0].record for r in revisions.values()] == [*revisions]
        assert len(revisions) == 21
    assert len(view.model.positions) == 70
    learnt = [done.revision for done in project.rounds()]
    assert learnt == sorted(learnt)
    assert len(learnt) - len(set(learnt)) <= 1  # the added records may need a round of their own


def test_a_job_is_not_run_twice(project, start):
    slow = start(children.train_slowly, project.folder)
    while slow.hear().startswith("Comparing"):
        pass
    second = start(children.train, project.folder)
    assert second.hear().startswith("Waiting")
    slow.pipe.send(False)
    slow.finish()
    assert all(stage.startswith("Waiting") for stage in second.finish())
    assert [done.revision for done in project.rounds()] == [1]


def test_a_slow_old_job_never_replaces_a_newer_result(project, start):
    slow = start(children.train_slowly, project.folder)
    while slow.hear().startswith("Comparing"):
        pass
    project.set_labels({"p6": "Newer"})
    newer = start(children.train, project.folder)
    assert newer.hear().startswith("Waiting")
    slow.pipe.send(False)
    slow.finish()
    newer.finish()
    assert [done.revision for done in project.rounds()] == [1, 2]
    assert "Newer" in project.snapshot().model.classes
    assert not project.snapshot().stale
