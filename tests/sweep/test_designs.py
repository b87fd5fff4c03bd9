"""A sweep's designs and seeds, what it gathers from its runs, and runs that branch from a save."""

import csv
import io
import signal
import time

import pytest
from test_sweep import MODEL, SWEEP, mpirun, rows  # noqa: F401

LOGGING = MODEL + """
local Falls = sk.log("falls", { step = 0, note = "string", trail = sk.array("u8", p.loud and 2 or 1) })
sk.setup(function() Falls:add { note = "first" } end)
sk.module "fall" { each = Dot, run = function(me)
  if math.random() < 0.5 then Falls:add { step = me.x, note = 'a "b",\\nc' } end
end }
"""
GATHERING = ["--log", "falls=falls.csv", "--dump", "dot=dots.csv"]


@pytest.fixture(autouse=True)
def model(skein):
    skein.write("m.lua", MODEL)


def table(skein, name):
    return list(csv.DictReader(io.StringIO(skein.read(name))))


@pytest.mark.parametrize("seeds, expected", [
    ("2", "1 2"), ("101:103", "101 102 103"), ("7, 3", "7 3"), ("0:0", "0"), ("1:6:2,10", "1 3 5 10"),
    (f"{2**64 - 2}:{2**64 - 1}", f"{2**64 - 2} {2**64 - 1}"),
])
def test_seeds_can_be_chosen(skein, seeds, expected):
    skein(*SWEEP, "--seeds", seeds)
    assert [row["seed"] for row in rows(skein)] == expected.split()
    run = skein.summary("m.lua", "--ticks", 3, "--seed", expected.split()[-1])
    assert float(rows(skein)[-1]["x"]) == run["metrics"]["x"]


@pytest.mark.parametrize("seeds, error", [
    ("5:1", "counting upwards"), ("1:5:0", "counting upwards"), ("1,,2", "not a whole number"),
    ("1:3,2", "given twice"), ("0", "1 or more"), (f"0:{2**64 - 1}", "over the limit"),
    ("1.5:3", "not a whole number"),
])
def test_wrong_seeds_are_refused(skein, seeds, error):
    assert error in skein(*SWEEP, "--seeds", seeds, status=2).stderr


def test_each_row_of_a_design_runs_with_each_value_and_seed(skein):
    skein.write("d.csv", "step,word\n0.30000000000000004,007\n2,1.50\n0.30000000000000004,007\n")
    skein(*SWEEP, "--design", "d.csv", "--vary", "dots=3,4", "--seeds", "5,9", "--threads", 1)
    assert [list(row.values())[:4] for row in rows(skein)] == [
        [*design, dots, seed] for design in [("0.30000000000000004", "'007"), ("2", "'1.50"),
                                             ("0.30000000000000004", "'007")] for dots in "34" for seed in "59"]
    for row in rows(skein)[3::4]:
        run = skein.summary("m.lua", "--ticks", 3, f"--set=step={row['step']}", "--set=dots=4", "--seed", 9)
        assert float(row["x"]) == run["metrics"]["x"]


@pytest.mark.parametrize("text", [
    "\ufeffStep; Loud ;seed\r\n0,5;TRUE;18446744073709551615\r\n2;FALSE;4\r\n\r\n",
    ",step,loud,seed\n0,0.5,True,18446744073709551615\n1,2.0,False,4.0\n",
    '"","params/step","loud","seed"\n"1",5e-01,1,18446744073709551615\n"2",2,0,4\n',
    "# step loud seed\n5.000000000000000000e-01 1.0e+00 18446744073709551615\n2.0e+00 0.0e+00 4.00e+00\n",
])
def test_a_design_reads_as_people_save_it(skein, text):
    skein.write("d.csv", text)
    skein(*SWEEP, "--design", "d.csv")
    assert [line.rsplit(",", 1)[0] for line in skein.read("out.csv").splitlines()] == [
        "step,loud,seed", "0.5,true,18446744073709551615", "2,false,4"]


@pytest.mark.parametrize("text, arguments, status, error", [
    ("stpe\n1\n", [], 1, "d.csv:1: error: the model has no param 'stpe'"),
    ("step,dots\n1,2\n,3\n", [], 1, "d.csv:3: error: 'step' has no value"),
    ("step,dots\n1,2\n3,many\n", [], 1, "d.csv:3: error: \"many\" is not a number"),
    ("step,seed\n1,-2\n", [], 1, "d.csv:2: error: a seed is a whole number"),
    ("step,params/step\n1,2\n", [], 1, "two columns are for the param 'step'"),
    ("step,dots\n", [], 1, "no rows"),
    ("step\n1\n", ["--vary", "step=2"], 2, "varied twice"),
    ("step\n1\n", ["--set", "step=2"], 2, "both set and varied"),
    ("seed\n1\n", ["--seeds", "2"], 2, "column of seeds"),
    ("step\n1\n", ["--dump", "dot=d.csv"], 1, "an input of the sweep"),
    ("step\n1\n", ["--dump", "dot=out.csv"], 2, "named for two outputs"),
    ("step\n1\n", ["--dump", "dot=dots.geojson"], 2, "cannot write GeoJSON"),
    ("step\n1\n", ["--log", "dot=log.csv"], 1, "is written by --dump"),
])
def test_a_mistake_is_found_before_any_run(skein, text, arguments, status, error):
    skein.write("d.csv", text)
    assert error in skein(*SWEEP, "--design", "d.csv", *arguments, status=status).stderr
    assert sorted(file.name for file in skein.folder.iterdir()) == ["d.csv", "m.lua"]


def test_a_model_may_need_its_design_to_load(skein):
    skein.write("m.lua", MODEL + "assert(p.step > 1)")
    skein(*SWEEP, "--design", skein.write("d.csv", "step\n2\n3\n"))
    assert [row["step"] for row in rows(skein)] == ["2", "3"]


def test_logs_and_dumps_hold_each_runs_own_rows(skein):
    skein.write("m.lua", LOGGING)
    skein(*SWEEP, *GATHERING, "--design", skein.write("d.csv", "step,loud\n1,false\n2,true\n13,false\n"), status=1)
    assert skein.read("falls.csv").startswith("step,loud,seed,tick,note,falls/step,trail.1,trail.2\n")
    for step, loud in [("1", "false"), ("2", "true"), ("13", "false")]:
        failed = step == "13"
        skein("run", "m.lua", "--ticks", 3, f"--set=step={step}", f"--set=loud={loud}", "--log", "falls=f.csv",
              "--dump", f"dot=d{step}.csv", status=int(failed))
        settings = {"step": step, "loud": loud, "seed": "1"}
        falls = [{"trail.2": "", **row, "falls/step": row["step"], **settings} for row in table(skein, "f.csv")]
        dots = [] if failed else [{**row, **settings} for row in table(skein, f"d{step}.csv")]
        assert [row for row in table(skein, "falls.csv") if row["step"] == step] == falls and len(falls) > 2
        assert [row for row in table(skein, "dots.csv") if row["step"] == step] == dots


def outputs(skein):
    texts = [skein.read(name) for name in ("out.csv", "falls.csv", "dots.csv")]
    for name in ("out.csv", "falls.csv", "dots.csv"):
        (skein.folder / name).unlink()
    return texts


def kill_after_two_runs(skein, *arguments):
    process = skein.start(*arguments, "--threads", 1)
    journal = skein.folder / "out.csv.partial"
    while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"id,") == 2):
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    return journal


def test_ranks_finish_a_sweep_that_was_killed_with_the_same_bytes(skein, mpirun):  # noqa: F811
    skein.write("m.lua", LOGGING)
    arguments = [*SWEEP, *GATHERING, "--design", "d.csv"]
    skein.write("d.csv", "step,seed\n1,5\n2,6\n99,7\n")
    kill_after_two_runs(skein, *arguments)
    assert not (skein.folder / "falls.csv").exists()

    skein.write("d.csv", "step,seed\n" + "".join(f"{step},{step + 4}\n" for step in range(12, 0, -1)))
    done = mpirun(*arguments)
    assert done.returncode == 0 and "2 of 12 runs were done earlier" in done.stderr
    resumed = outputs(skein)
    skein(*arguments)
    assert outputs(skein) == resumed


def test_a_varied_param_needs_no_loading_unless_loading_read_it(skein):
    skein.write("m.lua", MODEL + 'print("loading")\nsk.params { most = { 1, max = p.dots } }')
    done = skein(*SWEEP, "--vary", "dots=4,5", "--vary", "step=1,2,3", "--threads", 1)
    assert done.stdout.count("loading") == 1 + 2  # Once to check the model.
    skein(*SWEEP, "--design", skein.write("d.csv", "dots,most\n2,2\n9,9\n"), "--threads", 1)


@pytest.fixture
def saved(skein):
    """At tick 2, with minds asleep and a command still to come. The model's file is gone."""
    skein.write("m.lua", LOGGING + "Dot:mind { idle = function(me) sk.wait(math.random(3)); me.x = me.x * 2 end }")
    skein.write("later.jsonl", '{"tick": 4, "set": "dot/1/x", "value": 1000}\n')
    skein("run", "m.lua", "--ticks", 2, "--seed", 8, "--commands", "later.jsonl", "--save", "two.db")
    (skein.folder / "m.lua").unlink()
    return ["sweep", "--from", "two.db", "--ticks", 6, "-o", "out.csv"]


def test_every_run_branches_from_a_save(skein, saved):
    before = (skein.folder / "two.db").read_bytes()
    skein(*saved, "--vary", "step=2,3", "--seeds", "8,1", "--threads", 1)
    for row in rows(skein):
        run = skein.summary("--from", "two.db", "--ticks", 6, f"--set=step={row['step']}", "--seed", row["seed"])
        assert float(row["x"]) == run["metrics"]["x"] > 30
    assert len({row["x"] for row in rows(skein)}) == 4

    skein(*saved, "--every-tick")
    assert [(row["seed"], row["tick"]) for row in rows(skein)] == [("8", str(tick)) for tick in range(2, 7)]
    assert float(rows(skein)[-1]["x"]) == skein.summary("--from", "two.db", "--ticks", 6)["metrics"]["x"]
    assert (skein.folder / "two.db").read_bytes() == before


@pytest.mark.parametrize("arguments, error", [
    (["--vary", "loud=true,false"], "read it while the model loaded"),
    (["--set", "stpe=1"], "did you mean 'step'"),
    (["--ticks", 1], "is at tick 2"),
    (["--at", 9], "two.db: error"),
    (["-o", "two.db"], "an input of the sweep"),
])
def test_a_mistake_in_branching_is_found_before_any_run(skein, saved, arguments, error):
    assert error in skein(*saved, *arguments, status=1).stderr
    assert not (skein.folder / "out.csv.partial").exists()


def test_ranks_branch_from_a_save_and_keep_only_runs_of_that_save(skein, saved, mpirun):  # noqa: F811
    journal = kill_after_two_runs(skein, *saved, *GATHERING, "--vary", "step=1,2,99")
    kept = journal.read_bytes()
    arguments = [*saved, *GATHERING, "--vary", "step=1:9:1"]
    done = mpirun(*arguments)
    assert done.returncode == 0 and "2 of 9 runs were done earlier" in done.stderr
    resumed = outputs(skein)
    skein(*arguments)
    assert outputs(skein) == resumed

    journal.write_bytes(kept)
    skein("run", "--from", "two.db", "--ticks", 3, "--save", "three.db")
    (skein.folder / "three.db").replace(skein.folder / "two.db")
    assert skein(*arguments).stdout.startswith("9 runs")
