"""Every way of running a model gives the hashes and metrics that release 0.1.0 gave.

A test is named by its case and its way, so `-k flock`, `-k luajit` or `-k "threads and not example"` picks some.
"""

import json
import shutil
import zlib

import pytest
from golden import CASES, EXAMPLES, first_difference, pinned, recorded, run

PINNED = pinned()
WAYS = ("serial", "threads", "lanes", "luajit", "gpu")
SPLIT = {"SKEIN_SPLIT": "always"}  # Or the clock would keep so little work on one thread.
FORMAT_1_TICKS, RESUMED_TICKS = 25, 35


def other_width(name):
    """Compiling is most of the cost, so each case has one width besides the machine's own."""
    widths = (1, 2, 4)
    return widths[zlib.crc32(name.encode()) % len(widths)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", CASES)
def test_pinned(build, name, way):
    options, variables = {
        "serial": (["--threads=1"], {}),
        "threads": (["--threads=3"], SPLIT),
        "lanes": (["--threads=2"], {**SPLIT, "SKEIN_LANES": str(other_width(name))}),
        "luajit": (["--no-compile"], {}),
        "gpu": (["--threads=1", "--gpu"], {}),
    }[way]
    difference = first_difference(PINNED[name], run(build / "skein", CASES[name], options, variables))
    assert not difference, f"{name} with {options} and {variables}: {difference}"


@pytest.mark.parametrize("name", CASES)
def test_the_pinned_world_is_not_frozen(name):
    """The hash may count the tick, so the metrics must move too. A model that is all setup has one tick."""
    states = [state.split(maxsplit=1) for state in PINNED[name].values()]
    assert len({world for world, _ in states}) == len(states)
    assert len({metrics for _, metrics in states}) > 1 or CASES[name].ticks == 0


@pytest.mark.parametrize("name", ["draft_epidemic", "draft_sugarscape"])
def test_a_first_draft_is_compiled(skein, name):
    case = CASES[name]
    summary = skein.summary(case.model, "--ticks=2", *(f"--set={key}={value}" for key, value in case.params.items()))
    assert {module["compiled"] for module in summary["modules"]} == {True}


def test_every_example_is_pinned():
    models = {path for path in EXAMPLES.glob("*/*.lua") if path.stem == path.parent.name}
    assert models and models <= {case.model for case in CASES.values()}


def test_a_difference_is_seen_and_placed(build):
    case = CASES["plain_lua"]
    other = run(build / "skein", case, ["--no-compile", "--set=motto=sideways"])
    assert first_difference(PINNED["plain_lua"], other).startswith("the runs differ at tick 1, and agreed at tick 0")
    assert "tick 1" in first_difference({0: "a", 1: "b"}, {0: "a"})


@pytest.fixture
def format_1(root, skein):
    return shutil.copyfile(root / "tests/record/format-1/run.db", skein.folder / "run.db")


@pytest.mark.parametrize("option", ["--threads=2", "--no-compile"])
def test_format_1_replays(skein, format_1, option):
    end = json.loads(skein("replay", format_1, option, "--json").stdout.splitlines()[-1])
    assert end["ticks"] == FORMAT_1_TICKS
    assert end["hash"] == PINNED["format_1"][FORMAT_1_TICKS].split()[0]


@pytest.mark.parametrize("option", ["--threads=2", "--no-compile"])
def test_format_1_resumes(skein, format_1, option):
    skein("resume", format_1, "--ticks", RESUMED_TICKS, option)
    assert first_difference(PINNED["format_1"], recorded(format_1)) == ""
