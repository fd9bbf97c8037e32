"""Write docs/reference/api.md from the docstrings: `python -m docs.make_api`."""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ssvq

PAGE = Path(__file__).parent / "reference" / "api.md"
_INTRODUCTION = """\
<!-- Written by `python -m docs.make_api`. Edit the docstrings, or that script. -->

# Python API

Everything here is imported from `ssvq`. The learners are also [scikit-learn estimators](papers.md).

```python
import pandas as pd

import ssvq

answers = pd.read_csv("sample_data/proteins_answers.csv", index_col="id")["label"]

project = ssvq.Project.create("my-project", ["sample_data/proteins.fasta"])
for _ in range(4):
    project.set_labels({record: answers[record] for record in project.suggest(10)})
project.train()

table = project.table()
assert (table["label"] == table["id"].map(answers)).mean() > 0.9
```

`ReadOptions`, `TableOptions`, `Scoring` and `Compute` have the fields of the
[command line's options](cli.md#shared-options):

```python
import ssvq

project = ssvq.Project.create(
    "by-name",
    "sample_data/proteins.fasta",
    options=ssvq.ReadOptions(label_field="name"),
    scoring=ssvq.Scoring(matrix="BLOSUM45"),
)
project.compute = ssvq.Compute(threads=1)
assert set(project.table()["source"]) == {"imported"}

ids, scores, receipt = ssvq.pair_matrix("sample_data/proteins.fasta", scores=True)
assert scores.shape == (len(ids), len(ids))
```"""
_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.M)


def page() -> str:
    """Return the page's text."""
    subjects = dict(_subjects())
    others = {name: getattr(ssvq, name) for name in ssvq.__all__ if name != "Project"}
    index = [
        f"| {title} | {', '.join(_link(name) for name in members)} |"
        for title, members in {**subjects, "Options, files and errors": others}.items()
    ]
    parts = [_INTRODUCTION, "\n".join(["| Subject | Names |", "|---|---|", *index])]
    parts += ["## Project", *_described(ssvq.Project)]
    for methods in subjects.values():
        for name, method in methods.items():
            parts += _entry(name, method)
    parts.append("## Options, files and errors")
    for name, member in others.items():
        parts += _entry(name, member)
    return "\n\n".join(parts) + "\n"


def _subjects() -> Iterator[tuple[str, dict[str, Any]]]:
    """Group `Project`'s methods by the part that defines them.

    A method whose docstring has no sections serves the app's pages, and is left out.
    """
    *parts, base = ssvq.Project.__mro__[1:-1]
    for part in [base, *parts]:
        public = {name: getattr(ssvq.Project, name) for name in vars(part) if name[0] != "_"}
        methods = {
            f"Project.{name}": method
            for name, method in public.items()
            if _SECTION.search(inspect.getdoc(method) or "")
        }
        if methods:
            yield "Opening" if part is base else part.__name__.removesuffix("Methods"), methods


def _link(name: str) -> str:
    return f"[`{name.removeprefix('Project.')}`](#{name.replace('.', '').lower()})"


def _entry(name: str, member: Any) -> list[str]:
    call = [f"`{name}{_signature(member)}`"] if inspect.isroutine(member) else []
    return [f"### {name}", *call, *_described(member)]


def _signature(function: Callable[..., Any]) -> str:
    """Return the parameters with their defaults. The docstring gives the types."""
    plain = [
        parameter.replace(
            annotation=parameter.empty,
            default=... if inspect.isfunction(parameter.default) else parameter.default,
        )
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=...")


def _described(member: Any) -> Iterator[str]:
    """Turn a numpydoc docstring into paragraphs, and a list for each section."""
    summary, *sections = _SECTION.split((inspect.getdoc(member) or "").replace("``", "`"))
    yield summary.strip()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        items = []
        for head, text in re.findall(r"^(\S.*)((?:\n +.*)*)", body, re.M):
            name, _, kind = head.partition(" : ")
            words = " ".join(text.split())
            items.append(f"- `{name}`" + f" ({kind})" * bool(kind) + f": {words}" * bool(words))
        yield "\n".join([f"{title}:", "", *items])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
