import copy
import gc
import os
import pickle
import re
import runpy
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python/src"))
from skein import InputError, ModelError, ModelWarning, Recording, Simulation, _library  # noqa: E402


@pytest.fixture(autouse=True)
def built_library(build, monkeypatch):
    monkeypatch.setenv("SKEIN_LIBRARY", str(build / _library.FILE_NAME))


def test_the_declarations_are_the_headers(root):
    def squeezed(text):
        return re.sub(r"/\*.*?\*/|\s", "", text, flags=re.DOTALL)

    header = squeezed((root / "include/skein.h").read_text())
    for declaration in re.split(r";\n(?=\S)", _library.DECLARATIONS):
        assert squeezed(declaration) in header


def test_a_run_is_the_command_lines(skein, flock):
    simulation = Simulation(flock, birds=np.int64(500), seed=3, speed=np.float64(0.2))
    simulation.step(37)
    expected = skein.summary(flock, "--set", "birds=500", "--set", "speed=0.2", "--seed", 3, "--ticks", 37,
                             "--dump", "bird=b.csv", "--metrics", "m.csv")
    assert (simulation.tick, simulation.hash) == (37, expected["hash"])
    for table, file in ((simulation.table("bird"), "b.csv"), (simulation.metrics(), "m.csv")):
        written = pd.read_csv(skein.folder / file, index_col=0, float_precision="round_trip")
        pd.testing.assert_frame_equal(table, written, check_dtype=False, check_exact=True)


def test_nested_arrays_keep_their_shape_everywhere(skein):
    model = skein.folder / skein.write("m.lua", """local sk = require "skein"
        local fields = { m = sk.array(sk.array("vec2", 3), 2) }
        local A, Log = sk.kind("a", fields), sk.log("log", fields)
        sk.setup(function() A:spawn(4, function(me, i) me.m[2][1] = sk.vec2(i, 9) Log:add { m = me.m } end) end)""")
    simulation = Simulation(model)
    skein("run", model, "--ticks", 0, "--record", "run.db", "--dump", "a=a.csv")
    recording = Recording(skein.folder / "run.db")
    for frame in simulation.frame(), recording.frame():
        assert frame["a.m"].shape == (4, 2, 3, 2) and frame["a.m"][2, 1, 0].tolist() == [3, 9]
    for table in pd.read_csv(skein.folder / "a.csv"), simulation.table("a"), recording.table("log"):
        assert table["m.2.1.x"].tolist() == [1, 2, 3, 4]

    simulation["a/1/m"] = np.arange(12).reshape(2, 3, 2)
    simulation["a/1/m/1"] = [[0, 0], [1, 1], [2, 2]]
    simulation["a/1/m/2/3/y"] = -1
    assert simulation["a/1/m"] == [[[0, 0], [1, 1], [2, 2]], [[6, 7], [8, 9], [10, -1]]]
    with pytest.raises(InputError, match="needs lists of 3"):
        simulation["a/1/m"] = [[], []]


def test_columns_have_their_fields_shapes_and_types(zoo):
    frame = Simulation(zoo, weather="wet", open=False).frame()
    gc.collect()
    assert frame["animal.pos"].tolist() == [[1, 0.1], [2, 0.1], [3, 0.1]]
    assert frame["animal.meals"].shape == (3, 2)
    assert frame["animal.name"].tolist() == ["a1", "a2", "a3"]
    assert frame["animal.mood"].tolist() == ["calm"] * 3
    assert frame["animal.friend"].tolist() == [0, 1, 2]
    assert [frame[f"animal.{field}"].dtype for field in ("id", "age", "tame")] == [np.int64, np.int32, np.bool_]
    assert frame["plot.pos"][5].tolist() == [37.5, 37.5]
    assert frame.table("params")[["weather", "open", "pace"]].values.tolist() == [["wet", False, 1]]
    with pytest.raises(ValueError):
        frame["animal.pos"][0] = 0


def test_an_array_outlives_its_simulation(flock):
    with Simulation(flock, birds=50_000) as simulation:
        positions = simulation.column("bird", "pos")[::2]
        before = positions.copy()
        simulation.step(2)
    gc.collect()
    assert np.array_equal(positions, before)
    with pytest.raises(InputError, match="closed"):
        simulation.step()


def test_nobody_is_an_empty_table(zoo):
    simulation = Simulation(zoo, animals=0)
    assert simulation.column("animal.pos").shape == (0, 2)
    assert simulation.table("animal").empty and simulation.table("births").empty


def test_keys_and_commands(zoo):
    simulation = Simulation(zoo, stop_at=3)
    simulation["animal/1/pos"] = np.array([5, 6])
    simulation.command(tick=2, spawn="animal", fields={"pos": (1, 2)})
    simulation.command({"set": "animal/99/age", "value": 1})
    with pytest.warns(ModelWarning, match="animal/99"):
        simulation.step(10**15)
    assert simulation.stopped
    assert [simulation[key] for key in ("animal/1/pos", "animal/4/age", "animal/1/friend")] == [[8, 6], 2, None]
    simulation["animal/1/friend"] = simulation["animal/3/friend"]
    assert simulation.column("animal.friend")[0] == 2
    for wrong in (lambda: simulation["animal/1/wings"], lambda: simulation.column("animal"),
                  lambda: simulation.set("params/pace", float("nan")), lambda: simulation.get("params/pace\0"),
                  lambda: simulation.step(-1), lambda: Simulation(zoo, seed=-1)):
        with pytest.raises(InputError):
            wrong()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_frame_can_be_copied(zoo, duplicate):
    simulation = Simulation(zoo)
    frame = duplicate(simulation.frame())
    simulation.close()
    gc.collect()
    assert frame["animal.pos"].tolist() == [[1, 0.1], [2, 0.1], [3, 0.1]]


def test_a_metric_follows_a_set_at_the_next_tick(tmp_path):
    (tmp_path / "m.lua").write_text('local sk = require "skein"; local g = sk.globals { w = 1 }\n'
                                    'sk.metric("w", function() return g.w end)')
    simulation = Simulation(tmp_path / "m.lua")
    simulation["globals/w"] = 5
    assert (simulation["globals/w"], simulation["metrics/w"]) == (5, 1)
    simulation.step()
    assert simulation["metrics/w"] == 5 and simulation.metrics()["w"].tolist() == [1, 5]


def test_history_holds_every_tick_or_the_latest(zoo):
    whole, latest = Simulation(zoo), Simulation(zoo, history=False)
    whole.step(3)
    latest.step(3)
    assert whole.metrics()["third"].fillna(-1).to_dict() == {0: -1, 1: 1 / 3, 2: 2 / 3, 3: 1}
    assert list(whole.table("births")["name"].items()) == [(0, "a1"), (0, "a2"), (0, "a3"), (2, 'late, and "loud"')]
    assert list(latest.metrics().index) == [3] and latest.table("births").empty


def test_a_fault_has_its_file_and_line_even_in_another_process(zoo):
    with pytest.raises(ModelError) as caught:
        Simulation(zoo, fail_at=2).step(5)
    error = pickle.loads(pickle.dumps(caught.value))
    assert "the keeper fell" in Path(error.file).read_text().splitlines()[error.line - 1]
    with pytest.raises(ModelError, match="pace"):
        Simulation(zoo, pase=2)


def test_other_threads_run_during_a_tick(tmp_path):
    (tmp_path / "endless.lua").write_text('require("skein").module "m" { run = function() while true do end end }')
    simulation = Simulation(tmp_path / "endless.lua", timeout=1, compile=False)
    seen = []
    observer = threading.Timer(0.2, lambda: seen.append(sys._current_frames()[main].f_code.co_name))
    main = threading.get_ident()
    sys.setswitchinterval(100)  # From here, only a call that lets go of the lock gives the other thread a turn.
    try:
        observer.start()
        with pytest.raises(ModelError):
            simulation.step()
    finally:
        sys.setswitchinterval(0.005)
    assert seen == ["call"]


def test_ctrl_c_stops_between_ticks(zoo):
    simulation = Simulation(zoo, history=False)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        simulation.step(10**15)
    signal.signal(signal.SIGINT, previous)
    assert simulation["globals/visitors"] == simulation.tick


def test_a_recording_reads_as_the_live_run(skein, zoo):
    skein.write("c.jsonl", '{"tick": 2, "set": "animal/2/mood", "value": "cross"}')
    skein("run", zoo, "--ticks", 4, "--commands", "c.jsonl", "--record", "what? 100%.db")
    recording = Recording(skein.folder / "what? 100%.db")
    simulation = Simulation(zoo)
    for tick, row in recording.commands().iterrows():
        simulation.command(row["command"], tick=tick)
    simulation.step(4)
    assert recording.hashes()[4] == simulation.hash
    pd.testing.assert_frame_equal(recording.metrics(), simulation.metrics(), check_dtype=False)
    for table in ("births", "animal", "plot"):
        pd.testing.assert_frame_equal(recording.table(table), simulation.table(table), check_dtype=False)
    assert list(recording.table("animal", tick=0).index) == [1, 2, 3]
    for wrong in (lambda: Recording(zoo), lambda: Recording(skein.folder / "absent"), lambda: recording.table("x"),
                  lambda: recording.table("animal", tick=99)):
        with pytest.raises(InputError):
            wrong()


@pytest.mark.parametrize("damage", ["substr(numbers, 1, length(numbers) - 1)", "x'00'",
                                    "x'28b52ffde0' || x'ffffffffffffff7f' || x'010000'"])
def test_a_damaged_frame_is_an_input_error(skein, zoo, damage):
    skein("run", zoo, "--ticks", 1, "--record", "run.db")
    with closing(sqlite3.connect(skein.folder / "run.db")) as database, database:
        database.execute(f"UPDATE columns SET numbers = CAST({damage} AS BLOB)")
    with pytest.raises(InputError, match="damaged"):
        Recording(skein.folder / "run.db").frame()


def test_a_simulation_needs_no_zstandard(root, zoo):
    code = "import skein, sys; skein.Simulation(sys.argv[1]).step(); print('zstandard' in sys.modules)"
    environment = {**os.environ, "PYTHONPATH": str(root / "python/src")}
    assert subprocess.check_output([sys.executable, "-B", "-c", code, zoo], env=environment, text=True) == "False\n"


def test_the_sweep_example_plots_order_rising_with_matching(root, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    example = runpy.run_path(str(root / "examples/python/sweep_flock.py"))
    results = example["sweep"]([0, 0.3], seeds=2, ticks=150)
    means = results.groupby("match")["polarisation"].mean()
    assert means[0.3] > 2 * means[0]
    example["plot"](results, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
