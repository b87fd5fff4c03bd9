"""Sweeps from Python, against the command's."""

import os
import runpy
import signal
import threading

import numpy as np
import pandas as pd
import pytest

from skein import InputError, ModelError, ModelWarning, Simulation, sweep

DOTS = """local p = sk.params { step = 1, dots = 30, word = "a", loud = false }
local Dot = sk.kind("dot", { x = 0 })
sk.setup(function() Dot:spawn(p.dots) end)
sk.module "walk" { each = Dot, run = function(me) me.x = me.x + p.step * math.random() * (p.loud and 2 or 1) end }
sk.module "fate" { run = function()
  if p.step == 13 and sk.tick() == 2 then error("unlucky") end
  while p.step == 99 do end
end }
sk.metric("x", function() return Dot:mean("x") end)
sk.metric("step", function() return #p.word end)
"""


@pytest.mark.parametrize("every_tick", [False, True])
def test_the_frame_is_the_commands_table(model, skein, every_tick, capsys):
    design = pd.DataFrame({"step": [0.1 + 0.2, 2], "word": ["a,b", "ccc"], "loud": [True, False]}, index=["p", "q"])
    frame = sweep(model(DOTS), design, seeds=[3, 2**64 - 1], ticks=3, every_tick=every_tick, dots=5)
    assert "4/4" in capsys.readouterr().err
    design.to_csv(skein.folder / "design.csv")
    skein("sweep", "m.lua", "--design=design.csv", f"--seeds=3,{2**64 - 1}", "--ticks=3", "--set=dots=5", "-o", "o.csv",
          *["--every-tick"] * every_tick)
    written = pd.read_csv(skein.folder / "o.csv", float_precision="round_trip")
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), written, check_dtype=False, check_exact=True)
    assert list(frame.index) == sorted("pq" * (8 if every_tick else 2)) and "metrics/step" in frame


def test_seeds_are_a_count_a_list_or_a_column(model, capsys):
    def swept(*design, **keywords):
        return sweep(model(DOTS), *design, ticks=1, progress=False, **keywords).set_index("seed")["x"]

    counted = swept(seeds=3)
    assert list(counted.index) == [1, 2, 3] and counted.is_unique and capsys.readouterr().err == ""
    assert swept(seeds=range(2, 4)).equals(counted[1:]) and swept().equals(counted[:1])
    assert swept({"seed": [3.0, 1.0], "step": [1, 1]}).equals(counted.loc[[3, 1]])


def test_a_failed_run_is_a_row(model):
    with pytest.warns(ModelWarning, match="1 of the runs failed"):
        frame = sweep(model(DOTS), {"step": [13, 1]}, ticks=3, progress=False)
    assert frame["error"].tolist() == ["m.lua:7: unlucky, in module 'fate', tick 2", ""]
    assert frame["x"].isna().tolist() == [True, False]


def test_a_param_keeps_its_keyword(model):
    path = model('local p = sk.params { ticks = 1, seeds = 1 }\n'
                 'sk.metric("m", function() return 100 * p.ticks + 10 * p.seeds + sk.tick() end)')
    assert sweep(path, ticks=2, seeds=3, options={"ticks": 4, "seeds": 2}, progress=False)["m"].tolist() == [234, 234]
    with pytest.raises(TypeError, match="options="):
        sweep(path, ticks=2)


@pytest.mark.parametrize("design, keywords, kind, error", [
    ({"stpe": [1]}, {}, InputError, "Did you mean 'step'"),
    ({"step": [1, np.nan]}, {}, InputError, "'step' has no value in row 1"),
    ({"step": []}, {}, InputError, "no rows"),
    ({"step": [1]}, {"step": 2}, InputError, "both set and varied"),
    ({"seed": [1]}, {"seeds": 2}, InputError, "column of seeds"),
    ({"step": [1, 2]}, {"seeds": 10**7}, InputError, "over the limit"),
    (None, {"seeds": []}, InputError, "no seeds"),
    (None, {"dost": 1}, ModelError, "did you mean 'dots'"),
    (None, {"options": {"tick": 1}}, InputError, "no option 'tick'"),
])
def test_a_mistake_is_found_before_any_run(model, design, keywords, kind, error):
    with pytest.raises(kind, match=error):
        sweep(model(DOTS), design, ticks=1, **keywords)


def test_ctrl_c_ends_runs_that_never_would(model):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts by ignoring it.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sweep(model(DOTS), step=99, seeds=50, ticks=1, timeout=0, progress=False)


def test_the_calibration_example_finds_the_rates(root):
    example = runpy.run_path(str(root / "examples/python/calibrate_epidemic.py"))
    assert example["calibrate"](rounds=6, people=300) == pytest.approx(example["TRUTH"], rel=0.35)


def test_runs_branch_from_a_save(model, tmp_path):
    dots = Simulation(model(DOTS), seed=7)
    dots.step(2)
    dots.save(tmp_path / "two.db")
    frame = sweep(tmp_path / "two.db", {"step": [5]}, from_save=True, ticks=4, every_tick=True, progress=False)
    dots["params/step"] = 5
    dots.step(2)
    assert frame[["seed", "tick", "x"]].values.tolist() == [[7, tick, dots.metrics()["x"][tick]] for tick in (2, 3, 4)]
