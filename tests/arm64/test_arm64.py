"""The arm64 build, under emulation, gives this machine's bits. `make test-arm64` builds it and runs these."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "golden"))
import golden  # noqa: E402

EMULATED = golden.HERE.parents[1] / "build/arm64/emulated"
PINNED = golden.pinned()


@pytest.fixture
def arm(tmp_path):
    def run(*words, program="skein"):
        done = subprocess.run([EMULATED / program, *map(str, words)], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()
    return run


def options_of(case):
    return [case.model, f"--seed={golden.SEED}", *(f"--set={name}={value}" for name, value in case.params.items())]


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(golden, "TIMEOUT", 1200)


@pytest.mark.parametrize("name", golden.CASES)
def test_pinned(name):
    found = golden.run(EMULATED / "skein", golden.CASES[name], ["--threads=2"])
    assert golden.first_difference(PINNED[name], found) == ""


@pytest.mark.parametrize("name", golden.CASES)
def test_luajit_starts_as_pinned(skein, name):
    """An interpreter under an emulator is too slow for whole runs."""
    start = dataclasses.replace(golden.CASES[name], ticks=min(golden.CASES[name].ticks, 3), every=1)
    found = golden.run(EMULATED / "skein", start, ["--no-compile"])
    assert golden.first_difference(golden.run(skein.program, start), found) == ""


def test_awkward_numbers_give_the_same(skein, arm):
    words = ["run", Path(__file__).parent / "edges.lua", "--ticks=0", "--json"]
    ours, theirs = (dict(line.split("\t") for line in text.splitlines()[:-1])
                    for text in (skein(*words).stdout, arm(*words)))
    assert "-0x0p+0" in ours["multiply"] and len(ours) > 30
    differences = {name: {pair for pair in zip(line.split("|"), theirs[name].split("|")) if pair[0] != pair[1]}
                   for name, line in ours.items() if line != theirs[name]}
    assert differences == {}


@pytest.mark.parametrize("name", ["example_battle", "example_rts", "draft_market", "plain_lua"])
def test_a_save_goes_on_on_the_other(skein, arm, name):
    case = golden.CASES[name]
    first, second = case.ticks // 3, 2 * case.ticks // 3
    script = case.model.with_suffix(".jsonl")
    commands = [f"--commands={script}"] if script.exists() else []
    skein("run", *options_of(case), *commands, "--ticks", first, "--save=ours.sav")
    arm("run", "--from=ours.sav", "--ticks", second, "--save=theirs.sav", "--timeout=0")
    assert skein.summary("--from=theirs.sav", "--ticks", case.ticks)["hash"] == PINNED[name][case.ticks].split()[0]

    skein("run", "--from=ours.sav", "--ticks", second, "--save=later.sav")
    skein("diff", "later.sav", "theirs.sav")


def test_stored_files_open(skein, arm, root):
    stored = root / "tests/record"
    arm("run", "--from", stored / "format-2/paused.sav", "--ticks=100", "--metrics=theirs.csv", "--timeout=0")
    skein("run", "--from", stored / "format-2/paused.sav", "--ticks=100", "--metrics=ours.csv")
    assert skein.read("theirs.csv") == skein.read("ours.csv")
    replayed = json.loads(arm("replay", stored / "format-1/run.db", "--json").splitlines()[-1])
    assert replayed["hash"] == PINNED["format_1"][replayed["ticks"]].split()[0]


@pytest.mark.parametrize("name", ["example_battle", "example_sugarscape", "maths"])
def test_a_pack_made_here_runs_there(skein, arm, name):
    """A warning of a missing kernel would be part of what the host prints."""
    case = golden.CASES[name]
    model, _, *settings = options_of(case)
    subprocess.run([skein.program, "build", model, "-o", skein.folder / "pack", "--target=arm64", *settings],
                   check=True)
    params = [word for key, value in case.params.items() for word in ("param", f"{key}={value}")]
    printed = arm(*params, "seed", golden.SEED, "open", "pack", "step", case.ticks, program="runtime_host")
    assert "the pack lacks" not in printed and printed.split()[-1] == PINNED[name][case.ticks].split()[0]
