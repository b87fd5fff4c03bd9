"""Fixtures for the tests that use Skein from outside, as its users do."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SKEIN_BUILD", ROOT / "build/release"))
os.environ.setdefault("SKEIN_CACHE", str(ROOT / "build/kernels"))  # And not the user's own.
os.environ.setdefault("SKEIN_GPU", "host")  # `make test-gpu` makes it empty, and so gets a real one.


class Skein:
    """The program, run in a folder of the test's own."""

    program = BUILD / "skein"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run([self.program, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True,
                              timeout=120, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.Popen([self.program, *map(str, arguments)], cwd=self.folder, **options)

    def summary(self, *arguments):
        return json.loads(self("run", *arguments, "--json").stdout.splitlines()[-1])

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def skein(tmp_path):
    return Skein(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture
def zoo(tmp_path):
    return Path(shutil.copy(ROOT / "tests/zoo.lua", tmp_path))


@pytest.fixture(scope="session")
def flock():
    return ROOT / "examples/flock/flock.lua"
