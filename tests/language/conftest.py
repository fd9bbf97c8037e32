"""A tiny ESM-2 with random weights, and an enzyme family whose class three positions decide."""

import pytest

from tests.language.invented import Enzymes, write_tiny_model


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("tiny-esm"))


@pytest.fixture(scope="session")
def enzymes():
    return Enzymes()
