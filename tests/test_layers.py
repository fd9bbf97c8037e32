"""import-linter sees only the package, so the scripts outside it are checked here."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
    "contracts"
]
[BELOW] = [each["forbidden_modules"] for each in CONTRACTS if "facade" in each["name"]]


def imported(node):
    """The dotted names that are imported when the code runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


@pytest.mark.parametrize(
    "script", [ROOT / "app.py", *sorted(ROOT.glob("pages/*.py"))], ids=lambda path: path.name
)
def test_pages_import_nothing_below_the_facade(script):
    names = imported(ast.parse(script.read_text("utf-8")))
    packages = {".".join(name.split(".")[:2]) for name in names}
    assert "ssvq.ui" in packages
    assert packages.isdisjoint(BELOW)
