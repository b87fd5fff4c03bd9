"""A pack gives its model's hashes through libskein-runtime, which has no compiler."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

VILLAGE = Path(__file__).parent / "village"
REST = json.dumps({"tick": 2, "order": "rest", "to": "folk/3", "arg": 4})
CALL = json.dumps({"tick": 1, "order": "call", "to": "folk/5", "arg": {"vec2": [1, 2]}})
ASKS_HOST = """
local sk = require "skein"
local Ant = sk.kind("ant", { x = 0 })
sk.setup(function() Ant:spawn(5) end)
sk.module "walk" { each = Ant, run = function(me) me.x = me.x + 1 end }
local wind = sk.host "wind"
sk.module "ask" { every = 3, compiled = false, run = function() wind() end }
"""


@pytest.fixture(scope="module")
def built(build, tmp_path_factory):
    """Its sources are gone once it is made."""
    folder = tmp_path_factory.mktemp("built")
    model = shutil.copytree(VILLAGE, folder / "sources") / "village.lua"
    subprocess.run([build / "skein", "build", model, "-o", folder / "pack", "--ticks=5"], check=True)
    shutil.rmtree(model.parent)
    return folder / "pack"


@pytest.fixture
def pack(built, tmp_path):
    return shutil.copytree(built, tmp_path / "pack")


@pytest.fixture
def runtime(build, tmp_path):
    """Gives its warnings and then its hash, or its error."""
    def run(*words, status=0, **variables):
        done = subprocess.run([build / "runtime_host", *map(str, words)], cwd=tmp_path, capture_output=True, text=True,
                              env={**os.environ, **variables}, timeout=120)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout.strip()
    return run


def hash_of(skein, ticks, *options, commands=()):
    if commands:
        options = (*options, "--commands", skein.write("commands.jsonl", "\n".join(commands)))
    return skein.summary(VILLAGE / "village.lua", "--ticks", ticks, "--no-compile", *options)["hash"]


@pytest.mark.parametrize("lanes", ["", "2"])
def test_it_runs_compiled_with_the_same_hash(skein, runtime, pack, lanes):
    found = runtime("open", pack, "command", REST, "command", CALL, "step", 10, SKEIN_LANES=lanes)
    assert found == hash_of(skein, 10, commands=[REST, CALL]) != hash_of(skein, 10)


@pytest.mark.parametrize("params", [["windy=true", "mood=wild"], ["walled=true", "windy=true"], ["folk=60000"]])
def test_it_has_kernels_for_params_that_it_was_not_run_with(skein, runtime, pack, params):
    ticks = 0 if params == ["folk=60000"] else 3
    found = runtime(*(word for param in params for word in ("param", param)), "open", pack, "step", ticks)
    assert found == hash_of(skein, ticks, *(f"--set={param}" for param in params))


def test_a_kernel_does_not_depend_on_which_strings_a_run_has_made(skein, runtime, pack):
    """Another seed and fewer agents give the string that a handler stores another number."""
    found = runtime("seed", 7, "param", "folk=3", "open", pack, "command", REST, "step", 10)
    assert found == hash_of(skein, 10, "--seed=7", "--set=folk=3", commands=[REST])


def test_a_missing_kernel_runs_on_luajit_with_one_warning(skein, runtime, pack):
    *warning, found = runtime("param", "late=3", "open", pack, "step", 8).splitlines()
    assert found == hash_of(skein, 8, "--set=late=3")
    assert len(warning) == 2 and "village.lua:20: warning: module 'walk' runs on LuaJIT" in warning[0]

    skein("build", VILLAGE / "village.lua", "-o", "wider", "--ticks=5", "--set=late=3")
    assert runtime("param", "late=3", "open", "wider", "step", 8) == found


def test_a_model_with_no_pack_runs_on_luajit_with_one_warning(skein, runtime):
    *warning, found = runtime("open", VILLAGE / "village.lua", "command", REST, "step", 5).splitlines()
    assert found == hash_of(skein, 5, commands=[REST])
    assert len(warning) == 2 and "has no compiler" in warning[0]


def test_snapshots_and_saves_move_between_the_libraries(skein, runtime, pack):
    expected = hash_of(skein, 12, commands=[REST])
    runtime("open", pack, "command", REST, "step", 3, "undo", 5, "save", "ours.sav")
    assert skein.summary("--from", "ours.sav", "--ticks", 12)["hash"] == expected

    hash_of(skein, 3, "--save=theirs.sav", commands=[REST])
    skein("diff", "ours.sav", "theirs.sav")
    assert runtime("pack", pack, "load", "theirs.sav", "step", 9) == expected
    assert "has no compiler" in runtime("load", "theirs.sav", "step", 9)


def test_the_program_takes_a_pack_for_a_model(skein, pack):
    summary = skein.summary(pack, "--ticks", 4)
    assert summary["hash"] == hash_of(skein, 4) == skein.summary(pack / "skein.pack", "--ticks", 4)["hash"]
    assert "walk: each folk" in skein("explain", pack).stdout
    for name, model in (("packed.csv", pack), ("plain.csv", VILLAGE / "village.lua")):
        skein("sweep", model, "--seeds=2", "--ticks=4", "-o", name)
    assert skein.read("packed.csv") == skein.read("plain.csv")


def test_python_opens_a_pack_with_either_library(skein, build, root, pack):
    code = """if True:
        import skein, sys, warnings
        warnings.simplefilter("error")
        if sys.argv[1] == "open":
            skein.Simulation("pack").save("start.sav")
        run = skein.Simulation.load("start.sav", pack="pack")
        run.step(4)
        assert skein.Batch("pack", 2).column("folk.age").shape == (2, 40)
        assert skein.Simulation("pack", data={"ages.csv": "age\\n70"}).column("folk.age").min() > 70
        print(run.hash)"""
    for library, verb in (("libskein.so", "open"), ("libskein-runtime.so", "load")):
        variables = {"PYTHONPATH": root / "python/src", "SKEIN_LIBRARY": build / library,
                     "LD_PRELOAD": os.environ.get("SKEIN_PRELOAD", ""), "LSAN_OPTIONS": "detect_leaks=0"}
        found = subprocess.check_output([sys.executable, "-Bc", code, verb], cwd=skein.folder, text=True,
                                        env={**os.environ, **variables})
        assert found.strip() == hash_of(skein, 4)


@pytest.mark.parametrize("command", [["run", "--metrics"], ["run", "--trace"], ["run", "--save"], ["sweep", "-o"]])
def test_no_output_takes_the_place_of_a_packs_file(skein, pack, command):
    file = pack / "skein.pack"
    sound = file.read_bytes()
    done = subprocess.run([skein.program, command[0], pack, "--ticks=1", command[1], file], capture_output=True)
    assert done.returncode != 0 and b"input" in done.stderr and file.read_bytes() == sound


def flipped(data):
    return data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]


@pytest.mark.parametrize("harm", [flipped, lambda data: data[:len(data) // 2], lambda data: b"", None])
def test_damage_to_any_file_is_refused_by_name(runtime, pack, harm):
    for file in sorted(pack.iterdir()):
        if harm is None and file.name == "skein.pack":
            continue
        sound = file.read_bytes()
        file.write_bytes(harm(sound)) if harm else file.unlink()
        assert runtime("open", pack, status=1).startswith(f"{file}: error: this pack is damaged")
        file.write_bytes(sound)


def test_another_release_is_refused_by_name(runtime, pack):
    index = pack / "skein.pack"
    index.write_bytes(b"skein pack 9.9.9+0\nwhatever it then holds")
    assert runtime("open", pack, status=1).startswith(f"{index}: error: this pack is of Skein 9.9.9+0, and this is")


def test_a_pack_for_the_other_family_is_refused(skein, runtime):
    other = "arm64" if os.uname().machine == "x86_64" else "x86-64"
    skein("build", skein.write("empty.lua", 'require "skein"'), "-o", "far", "--target", other)
    assert runtime("open", "far", status=1).startswith(f"far: error: this pack is for {other}")


def test_the_runtime_refuses_a_gpu(runtime, pack):
    assert "cannot use a GPU" in runtime("gpu", 1, "open", pack, status=1)


def test_building_again_replaces_the_pack_and_nothing_else(skein, runtime, pack):
    (pack / "notes.txt").write_text("mine")
    before = {file.name: file.read_bytes() for file in pack.iterdir()}
    model = skein.write("ants.lua", ASKS_HOST)
    for options, cause in ((["--cc=false"], "could not link"), (["--cc=no-such-cc"], "cannot run no-such-cc"),
                           (["--set=nothing=1"], "nothing")):
        assert cause in skein("build", model, "-o", pack, *options, status=1).stderr
        assert {file.name: file.read_bytes() for file in pack.iterdir()} == before

    assert "asks its host for 'wind' at tick 3" in skein("build", model, "-o", pack).stderr
    assert {file.name for file in pack.iterdir()} & set(before) == {"notes.txt", "skein.pack"}
    assert runtime("open", pack, "step", 2) == skein.summary(model, "--ticks", 2)["hash"]


def test_the_same_model_gives_the_same_bytes_and_lists_its_files(skein, pack):
    skein("build", VILLAGE / "village.lua", "-o", "again", "--ticks=5", "--depfile=pack.d")
    assert all(file.read_bytes() == (skein.folder / "again" / file.name).read_bytes() for file in pack.iterdir())
    assert {Path(word).name for word in skein.read("pack.d").split()[1:]} == {file.name for file in VILLAGE.iterdir()}


@pytest.mark.parametrize("words, status, cause", [
    (["-o", "out", "--target=mips"], 2, "give arm64 or x86-64, not 'mips'"),
    ([], 2, "--output"),
    (["-o", "ants.lua"], 1, "ants.lua: error: cannot make this folder"),
    (["-o", "out", "--depfile=ants.lua"], 2, "ants.lua"),
])
def test_a_wrong_order_is_refused(skein, words, status, cause):
    assert cause in skein("build", skein.write("ants.lua", ASKS_HOST), *words, status=status).stderr
    assert skein.read("ants.lua") == ASKS_HOST
