"""Embeddings are cached by sequence, and their similarity joins the alignment's evidence."""

import numpy as np
import pytest

import ssvq
from ssvq.cli import main
from ssvq.core import Record, Records, Scoring, no_progress
from ssvq.core.errors import Cancelled
from ssvq.proximity import Compute, compare, full_matrix, language_space
from ssvq.proximity.embed import embeddings
from tests.language.invented import LETTERS, fasta, random_proteins, write_tiny_model

ONE = Compute(1)


@pytest.fixture(scope="module")
def scoring(tiny_model):
    return Scoring(language_model=str(tiny_model))


@pytest.fixture(scope="module")
def remote():
    """Eight families that each favour other letters, and share no ancestry."""
    random = np.random.default_rng(1)
    shares = random.dirichlet(np.full(20, 2.0), 8)
    return ["".join(random.choice(LETTERS, 150, p=shares[n % 8])) for n in range(240)]


@pytest.fixture
def embedded(monkeypatch):
    """Collects every protein that goes through the network."""
    seen, real = [], embeddings.embed_tile
    monkeypatch.setattr(embeddings, "embed_tile", lambda m, s: seen.extend(s) or real(m, s))
    return seen


def records(sequences):
    return Records("protein", [Record(str(n), sequence=s) for n, s in enumerate(sequences)])


def test_pooling_keeps_the_mean_the_trends_and_the_range():
    along = np.linspace(1, -1, 400)
    states = np.stack([np.full(400, 3.0), along, np.abs(along)], axis=1)[None].astype(np.float32)
    mean, ends, middle, spread = embeddings.pool(states).reshape(4, 3)
    assert mean == pytest.approx([3, 0, 0.5], abs=0.01)
    assert ends == pytest.approx([0, 4 / np.pi**2, 0], abs=0.01)
    assert middle == pytest.approx([0, 0, 2 / np.pi**2], abs=0.01)
    assert spread == pytest.approx([0, 2, 1], abs=0.01)


def test_only_new_proteins_are_embedded_and_order_changes_nothing(scoring, tmp_path, embedded):
    proteins = random_proteins(50)
    language_space(proteins[:40], scoring, tmp_path, ONE)
    grown = language_space(proteins[::-1] + proteins[:3], scoring, tmp_path, Compute(2))
    assert sorted(embedded) == sorted(proteins)
    fresh = language_space(proteins, scoring, None, ONE)
    assert np.array_equal(grown.of(proteins), fresh.of(proteins))


def test_other_weights_and_damaged_files_are_not_believed(tmp_path, embedded):
    proteins, cache = random_proteins(5), tmp_path / "cache"
    scoring = Scoring(language_model=str(write_tiny_model(tmp_path / "model")))
    first = language_space(proteins, scoring, cache, ONE).of(proteins)
    for path in cache.rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:-40])
    assert np.array_equal(language_space(proteins, scoring, cache, ONE).of(proteins), first)
    write_tiny_model(tmp_path / "model", seed=1)
    assert not np.array_equal(language_space(proteins, scoring, cache, ONE).of(proteins), first)
    assert len(embedded) == 15


def test_a_cancelled_run_resumes_where_it_was(scoring, tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "TILE_RESIDUES", 60)
    proteins, heard = random_proteins(40), []

    def cancel(stage, done):
        if done >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        language_space(proteins, scoring, tmp_path, ONE, cancel)
    language_space(proteins, scoring, tmp_path, ONE, lambda _, done: heard.append(done))
    assert (heard[0], heard[-1]) == (0.5, 1)


def test_a_cluster_gives_the_same_embeddings(tiny_model):
    distributed = pytest.importorskip("distributed")
    proteins = random_proteins(60)
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=1, dashboard_address=None, **options) as cluster:
        far, near = (
            embeddings.embed(proteins, str(tiny_model), None, compute, no_progress)
            for compute in (Compute(scheduler=cluster.scheduler_address), ONE)
        )
    assert np.array_equal(far, near)


def test_new_proteins_are_placed_alone_and_are_not_stretched(scoring, remote, tmp_path):
    space = language_space(remote[:6], scoring, tmp_path, ONE)
    files, queries = sorted(tmp_path.rglob("*")), [remote[0], *random_proteins(20, 150)]
    placed = space.place(queries, ONE)
    assert np.array_equal(placed[0], space.of(remote[:1])[0])
    assert np.array_equal(placed[7:8], space.place(queries[7:8], ONE))
    assert np.linalg.norm(placed[0]) == pytest.approx(1, abs=0.002)
    assert (placed[1:] @ space.of(remote[:6]).T).max() < 0.5
    assert sorted(tmp_path.rglob("*")) == files


@pytest.mark.parametrize("proteins", [["MKV"], ["M", "XXXX"], ["MKVLA"] * 3])
def test_the_smallest_sets_have_finite_dissimilarities(scoring, proteins):
    assert np.isfinite(full_matrix(records(proteins), scoring, raw=False)).all()


def test_the_similarity_is_added_to_the_evidence(scoring, remote):
    proteins = [*remote[:30], remote[0][:-5] + "WWWWW", remote[1][:20]]
    scores = full_matrix(records(proteins), scoring, raw=True)
    assert np.array_equal(scores, full_matrix(records(proteins), Scoring(), raw=True))
    vectors = language_space(proteins, scoring, None, ONE).of(proteins)
    lengths, trust = [150] * 31 + [20], [1] * 31 + [1 / 3]
    evidence = np.logaddexp(0, 0.267 * scores - np.log(0.041 * np.outer(lengths, lengths)))
    evidence += np.outer(trust, trust) * 30 * np.exp(2 * (vectors @ vectors.T - 1))
    wanted = -np.log(evidence / np.sqrt(np.outer(evidence.diagonal(), evidence.diagonal())))
    assert full_matrix(records(proteins), scoring, raw=False) == pytest.approx(wanted, abs=1e-4)


def test_on_the_neighbour_path_it_proposes_what_the_prefilter_misses(scoring, remote, tmp_path):
    model, everyone = scoring.language_model, np.arange(len(remote))
    exact = compare(records(remote), Scoring(search="exact", language_model=model), None, ONE)
    found = compare(records(remote), Scoring(search="neighbours", language_model=model), tmp_path)
    plain = compare(records(remote), Scoring(search="neighbours"), tmp_path)
    truth, near = exact.block(everyone, everyone), found.neighbours(5)
    assert near.distances == pytest.approx(np.take_along_axis(truth, near.indices, 1), abs=1e-5)
    assert found.block(everyone, everyone[:3]) == pytest.approx(truth[:, :3], abs=1e-5)

    def recall(lists):
        wanted = exact.neighbours(5).indices
        return (wanted[:, :, None] == lists.neighbours(80).indices[:, None]).any(axis=2).mean()

    assert recall(found) > 0.9 and recall(found) > recall(plain) + 0.1


def test_it_is_offered_where_records_have_no_hit(remote, few_proteins, tiny_model, tmp_path):
    project = ssvq.Project.create(tmp_path / "a", fasta(tmp_path / "in.fasta", remote[:60]))
    assert project.language_offer() is None
    project.train()
    offer = project.language_offer()
    assert offer.unmatched > 0.9 and offer.model == "esm2-35m" and "takes about" in offer.text
    project.configure(scoring=Scoring(language_model=tiny_model))
    project.train()
    assert project.language_offer() is None
    close = ssvq.Project.create(tmp_path / "b", few_proteins[0])
    close.train()
    assert close.language_offer() is None


def test_the_command_line_takes_a_folder_and_refuses_a_wrong_name(tiny_model, tmp_path, capsys):
    file, out = fasta(tmp_path / "in.fasta", random_proteins(5)), tmp_path / "out.npy"
    command = ["matrix", str(file), "-o", str(out), "--language-model"]
    assert main([*command, str(tiny_model)]) == 0
    assert not np.allclose(np.load(out), ssvq.pair_matrix(file)[1])
    assert main([*command, "esm3"]) != 0
    assert "esm2-35m or esm2-150m" in capsys.readouterr().err
