"""The methods text: what ran, with its references, and the checksums of the inputs."""

from collections import Counter
from dataclasses import dataclass
from importlib.metadata import distributions

from ssvq import __version__
from ssvq.core import PEOPLE
from ssvq.curation.classes.seeds import SEED_SIZE
from ssvq.curation.columns.learnt import load_learnt
from ssvq.curation.columns.learnt import methods_sentence as columns_sentence
from ssvq.curation.export.references import cited
from ssvq.curation.export.release import Release
from ssvq.curation.homology.wording import methods_sentences as homology_sentences
from ssvq.curation.quality.wording import methods_sentences as audit_sentences
from ssvq.learn import describe_model
from ssvq.proximity import describe
from ssvq.proximity.embed.models import describe_model as describe_language_model

_LIBRARIES = ("numpy", "scipy", "numba", "parasail", "biopython", "scikit-learn")


@dataclass(frozen=True)
class Methods:
    """Paragraphs for a paper, the works that they cite, and a checksum line for each input."""

    paragraphs: list[str]
    references: list[str]
    inputs: list[str]

    @property
    def text(self) -> str:
        """The contents of methods.txt."""
        lists = {"References:": self.references, "Inputs (SHA-256):": self.inputs}
        parts = ["\n".join([title, *lines]) for title, lines in lists.items() if lines]
        return "\n\n".join([*self.paragraphs, *parts]) + "\n"


def methods(release: Release) -> Methods:
    """Describe how a release's labels, profiles, tree and map were made."""
    parts = [[*_labelling(release), *audit_sentences(release.view)], _products(release)]
    paragraphs = [" ".join(filter(None, sentences)) for sentences in parts if sentences]
    inputs = (f"{sha}  {name}" for each in release.receipts for name, sha in each.inputs)
    papers = describe_model(release.view.settings.model)[1] if release.view.compared else []
    return Methods(paragraphs, papers + cited(" ".join(paragraphs)), list(dict.fromkeys(inputs)))


def _labelling(release: Release) -> list[str]:
    view, membership = release.view, release.membership
    settings, state = view.settings, view.state
    sources = Counter(membership.sources[membership.usable])
    libraries = [*_LIBRARIES, *["pyhmmer"] * bool(release.profiled)]
    libraries += ["onnxruntime"] * bool(settings.scoring.language_model)
    used = (each for name in libraries for each in distributions(name=name))
    versions = ", ".join(dict.fromkeys(f"{each.name} {each.version}" for each in used))
    kind = "" if settings.kind == "matrix" else f"{settings.kind} "
    sentences = [
        f"{len(membership.table):,} {kind}records were curated with ssvq {__version__} "
        f"({versions}).",
        f"People labelled {sum(sources[source] for source in PEOPLE):,} records in "
        f"{len(set(state.evidence.values())):,} classes.",
    ]
    if sources["imported"]:
        sentences.append(f"Of these labels, {sources['imported']:,} were imported.")
    if sources["accepted"]:
        sentences.append(f"{sources['accepted']:,} predictions were accepted in bulk, unchecked.")
    if left_out := int((~membership.usable).sum()):
        sentences.append(f"{left_out:,} records were excluded or set aside.")
    if settings.levels:
        sentences.append(f"Labels are paths in a hierarchy, joined by {settings.levels!r}.")
    if state.open_hints:
        sentences.append(f"{len(state.open_hints):,} records had an unverified name, as a hint.")
    if view.result is None:
        return [*sentences, "No model was trained."]
    if view.compared:
        sentences += _model(release)
    else:
        sentences.append(
            "The records or settings have changed since the model was trained, so its method "
            "cannot be stated here. Train it again for a full description."
        )
    sentences.append(
        f"Trained on the labels of step {view.result.revision}, the model labelled "
        f"{sources['predicted']:,} more records and gave no label to {sources['none']:,}."
    )
    if view.unseen:
        sentences.append(f"The model had not seen the last {view.unseen:,} decisions.")
    return sentences


def _model(release: Release) -> list[str]:
    view, settings = release.view, release.view.settings
    compared = describe(settings.kind, settings.scoring)
    compared += describe_language_model(settings.scoring.language_model)
    sentences = [f"Records were compared by {compared}.", view.plan.words]
    sentences.append(describe_model(settings.model)[0])
    sentences.append(
        f"The error rate was set to {100 * settings.error_rate:g}% (model '{settings.model}', "
        f"seed {settings.seed})."
    )
    if settings.levels:
        sentences.append("A prediction fell back to the deepest level that met the error rate.")
    sentences.append(columns_sentence(len(load_learnt(release.cache, view.model))))
    sentences.append(homology_sentences(settings.kind, settings.scoring))
    if count := len(view.state.thresholds):
        sentences.append(
            f"For {count:,} of the classes, a record was called only if its bit score against the "
            "class's profile HMM reached a threshold set by a curator."
        )
    return sentences


def _products(release: Release) -> list[str]:
    sentences = []
    if release.profiled:
        sentences.append(
            "A profile HMM was built for each class with HMMER (Eddy 2011), through pyhmmer "
            f"(Larralde and Zeller 2023), from up to {SEED_SIZE} distinct members: people's labels "
            "first, then predictions. It was grown from the most typical of them by repeated "
            "search and alignment, and members that never matched were left out. Unless a curator "
            "set it, a gathering threshold was placed halfway between the weakest member kept and "
            "the next outsider below. Logos show information content (Schneider and Stephens 1990)."
        )
    if (leaves := release.leaves) and release.tree:
        joined = release.tree.method == "neighbour joining"
        which = "" if len(leaves.ids) == leaves.eligible else f"{len(leaves.ids):,} of "
        distances = "alignment dissimilarities" if leaves.by_alignment_alone else "dissimilarities"
        sentences.append(
            f"A distance tree of {which}the {leaves.eligible:,} exemplars and labelled records was "
            f"built from their {distances} by {release.tree.method}"
            f"{' (Saitou and Nei 1987)' * joined}, and rooted at its midpoint."
        )
    if release.map_svg:
        sentences.append("The map was drawn by t-SNE (van der Maaten and Hinton 2008).")
    return sentences
