import shutil
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python/src"))


@pytest.fixture(autouse=True)
def built_library(build, monkeypatch):
    monkeypatch.setenv("SKEIN_LIBRARY", str(build / "libskein.so.0"))


@pytest.fixture
def patrol(root, tmp_path):
    """A model whose minds pause in nested calls, in pcall and in group.march, with a library and a data file."""
    return Path(shutil.copytree(root / "tests/record/patrol", tmp_path / "patrol")) / "patrol.lua"
