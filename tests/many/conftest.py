"""Many runs from Python: resets, sweeps, batches and environments."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "python/src"))
sys.path.append(str(ROOT / "build/gymnasium/lib/python3.11/site-packages"))  # See scripts/install-gymnasium.


@pytest.fixture(autouse=True)
def built_library(build, monkeypatch):
    monkeypatch.setenv("SKEIN_LIBRARY", str(build / "libskein.so"))


@pytest.fixture
def model(tmp_path):
    def write(text):
        (tmp_path / "m.lua").write_text('local sk = require "skein"\n' + text)
        return tmp_path / "m.lua"

    return write


@pytest.fixture(scope="session")
def tag():
    return ROOT / "examples/tag/tag.lua"
