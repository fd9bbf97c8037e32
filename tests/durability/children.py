"""What the tests' child processes do. Each tells its parent of a change after it has been made."""

import contextlib
import io
import itertools
import os
import random
import shutil
import tempfile
import time
from pathlib import Path
from threading import Thread

from ssvq import Project, cli
from ssvq.core import Cancelled, SsvqError
from ssvq.jobs import Jobs
from ssvq.project.folders import Library
from ssvq.proximity.cache import all_pairs, scores
from ssvq.store import content
from tests.fixtures import invented

BATCH = 300
NOBODY = 65534

# Loads libraries and kernels, so that children start on the work itself, and need no more files
# once they have given up their rights.
with tempfile.TemporaryDirectory() as _scratch:
    _warm = Project.create(_scratch, invented.proteins(range(9)), invented.table({"p0": "a"}))
    _warm.train()
    for _form in "csv", "xlsx", "handover", "archive":
        _warm.export(_form)


def decision(revision):
    """What is decided at a revision, so that the parent can tell a whole action from a part."""
    rng = random.Random(revision)
    return {f"p{n}": rng.choice(invented.CLASSES) for n in rng.sample(range(60), rng.randint(1, 9))}


def label(pipe, folder):
    project = Project.open(folder)
    pipe.send(revision := project.snapshot().state.revision)
    while True:
        pipe.send(revision := project.set_labels(decision(revision + 1), note=str(revision)))


def label_and_train(pipe, folder):
    project = Project.open(folder)
    pipe.send(revision := project.snapshot().state.revision)
    while True:
        pipe.send(revision := project.set_labels(decision(revision + 1), note=str(revision)))
        project.train()


def batch(first):
    numbers = range(first, first + BATCH)
    return invented.proteins(numbers), invented.table(invented.answers(numbers), site="north")


def add(pipe, folder):
    project = Project.open(folder)
    for count in itertools.count(len(project.snapshot().records.items), BATCH):
        pipe.send(count)
        project.add(*batch(count))


def create(pipe, home, archive):
    pipe.send("ready")
    while True:
        pipe.send(Library(home).make("files", lambda to: Project.create(to, *batch(0))))
        pipe.send(Library(home).make("archive", lambda to: Project.from_archive(to, archive)))


def compare(pipe, folder):
    def stop_once_compared(stage, done):
        if (stage, done) == (all_pairs.STAGE, 1):
            raise Cancelled

    scores.SAVE_SECONDS = 0  # a file for every tile, so that kills find one being written
    for round_number in itertools.count():
        with contextlib.suppress(Cancelled):
            Project.open(folder).train(stop_once_compared)
        pipe.send(round_number)
        shutil.rmtree(folder / "cache")


def _stall(pipe):
    pipe.send("stalled")
    pipe.recv()


def stall_at_the_end_of_an_import(pipe, folder):
    content.add_receipt = lambda *args: _stall(pipe)
    Project.open(folder).add(*batch(60))


def stall_in_a_write(pipe, folder, create):
    """Stops with a half-made project, or with a half-made result."""
    Path.replace = lambda *args: _stall(pipe)
    Project.create(folder, *batch(0)) if create else Project.open(folder).train()


def stall_in_a_transaction(pipe, folder):
    """Stops after uncommitted pages have reached the file, so that only the journal can help."""
    with Project.open(folder)._database.write() as db:
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE events SET note = ?", ["x" * 100_000])
        _stall(pipe)


def train(pipe, folder, *, pause=False):
    def progress(stage, done):
        nonlocal pause
        pipe.send(stage)
        if pause and stage != all_pairs.STAGE:  # by now the labels have been read
            pause = pipe.recv()

    Project.open(folder).train(progress)


def train_slowly(pipe, folder):
    train(pipe, folder, pause=True)


def label_from_threads(pipe, folder, numbers):
    project, revisions = Project.open(folder), {}

    def work(share):
        for number in share:
            revisions[f"p{number}"] = project.set_labels(invented.answers([number]))
            project.set_labels({"p0": "Alpha"}, token="shown in every tab")
            assert f"p{number}" in project.snapshot().state.labels

    pipe.recv()
    threads = [Thread(target=work, args=[numbers[at::3]]) for at in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    pipe.send(revisions)


def command(*words):
    """The exit status, and all that is printed. A traceback ends the child instead."""
    with (
        contextlib.redirect_stderr(said := io.StringIO()),
        contextlib.redirect_stdout(said),
    ):
        return cli.main(list(map(str, words))), said.getvalue()


def commands(pipe):
    while words := pipe.recv():
        pipe.send(command(*words))


def _fill_the_disk(room):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def commands_on_a_full_disk(pipe, room):
    _fill_the_disk(room)
    commands(pipe)


def download_on_a_full_disk(pipe, folder, form):
    _fill_the_disk(0)
    tempfile.tempdir = None  # forget that there was once room
    try:
        pipe.send(Project.open(folder).export(form))
    except SsvqError as error:
        pipe.send(str(error))


def commands_without_rights(pipe):
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    commands(pipe)


def app(pipe, folder):
    jobs = Jobs()
    job = jobs.ensure(folder, "train")
    while "Waiting" not in job.words:
        time.sleep(0.02)
    jobs.warm_up()
    pipe.send("working")
    pipe.recv()
