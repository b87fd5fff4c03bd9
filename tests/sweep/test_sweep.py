"""Sweeps, through the program, on threads and on real MPI ranks."""

import csv
import os
import re
import resource
import shutil
import signal
import subprocess
import time

import pytest

MODEL = """local sk = require "skein"
local p = sk.params { step = 1, dots = 30, word = "a", loud = false }
local Dot = sk.kind("dot", { x = 0 })
sk.setup(function() Dot:spawn(p.dots, function(me) me.x = 0 end) end)
sk.module "walk" { each = Dot, run = function(me) me.x = me.x + p.step * math.random() end }
sk.module "fate" { run = function()
  if p.step == 13 and sk.tick() == 2 then error("unlucky") end
  while p.step == 99 do end
end }
sk.metric("x", function() return Dot:mean("x") end)
"""
SWEEP = ["sweep", "m.lua", "--ticks", 3, "-o", "out.csv"]


@pytest.fixture(autouse=True)
def model(skein):
    skein.write("m.lua", MODEL)


def rows(skein):
    return list(csv.DictReader(skein.read("out.csv").splitlines()))


def test_each_row_is_the_run_that_it_names(skein):
    skein(*SWEEP, "--vary", "step=2,1", "--vary", "word==A1,b", "--vary", "loud=true", "--seeds", 2, "--set", "dots=5")
    assert skein.read("out.csv").startswith("step,word,loud,seed,x\n")
    assert [(row["step"], row["word"], row["seed"]) for row in rows(skein)] == [
        (step, word, seed) for step in "21" for word in ("'=A1", "b") for seed in "12"]
    for row in rows(skein)[1::3]:
        run = skein.summary("m.lua", "--ticks", 3, "--set=dots=5", f"--set=step={row['step']}", "--seed", row["seed"])
        assert float(row["x"]) == run["metrics"]["x"]
    assert sorted(file.name for file in skein.folder.iterdir()) == ["m.lua", "out.csv"]


@pytest.mark.parametrize("code, loads", [
    ("function value() return Dot:spawn({}).id + sk.noise(0.5) + g.sum end", 1),
    ("function value() local t = {}; t[#t + 1] = math.random(); table.sort(t); return t[1] + Dot:count() end", 1),
    ("local n = 0; function value() n = n + 1; return n end", 1),
    ("local t = { {} }; function value() table.insert(t[1], 1); return #t[1] end", 1),
    ("function value() math.calls = (math.calls or 0) + 1; return math.calls end", 1),
    ("local n = math.random(); function value() return n end", 3),
    ("local n = sk.noise(0.5); function value() return n end", 3),
    ("value = coroutine.wrap(function() for n = 1, 99 do coroutine.yield(n) end end)", 1),
    ("local digits = ('1234567890'):gmatch('.'); function value() return tonumber(digits()) end", 1),
])
def test_seeds_share_a_loaded_model_unless_loading_draws(skein, code, loads):
    skein.write("m.lua", MODEL + f"""local g = sk.globals {{ sum = 0 }}
        print "loading"
        {code}
        sk.module "add" {{ run = function() g.sum = g.sum + value(); Dot:random():die() end }}
        sk.metric("sum", function() return g.sum end)""")
    done = skein(*SWEEP, "--seeds", 3, "--threads", 1)
    assert done.stdout.count("loading") == 1 + loads  # Once to check the model.
    for row in rows(skein):
        run = skein.summary("m.lua", "--ticks", 3, "--seed", row["seed"])
        assert {name: float(row[name]) for name in run["metrics"]} == run["metrics"]


@pytest.mark.parametrize("name", ["flocking", "schelling", "wolfsheep"])
def test_a_later_seed_is_as_if_run_alone(skein, root, name):
    model = root / "examples" / name / f"{name}.lua"
    skein("sweep", model, "--ticks", 20, "--seeds", 3, "--threads", 1, "-o", "out.csv")
    alone = skein.summary(model, "--ticks", 20, "--seed", 3)["metrics"]
    assert {metric: float(rows(skein)[2][metric]) for metric in alone} == alone


def test_ranges_count_in_decimal_and_include_their_end(skein):
    skein(*SWEEP, "--vary", "step=-0.3:0.3:0.1, 7:3:-2,1e-3:2e-3:1e-3,8:9.5:1")
    assert " ".join(row["step"] for row in rows(skein)) == "-0.3 -0.2 -0.1 0 0.1 0.2 0.3 7 5 3 0.001 0.002 8 9"


def words(skein, *arguments):
    """The values that the runs were given, and the warnings."""
    skein.write("m.lua", skein.read("m.lua") + '\nsk.setup(function() print("<" .. p.word .. ">") end)')
    done = skein(*SWEEP, "--threads", 1, *arguments)
    return re.findall("<(.*)>", done.stdout), done.stderr


@pytest.mark.parametrize("values, expected", [
    ("08:30", ["08:30"]),
    ("08:30,09:00, 16:9,08:30:15,9:15:30.5,12:00:00,01:02:2024,5:1:1,1:2:3:4,10.0.0.1:80,1:x", None),
    (r"red\, dark,1\:5\:2,a\b", ["red, dark", "1:5:2", r"a\b"]),
])
def test_a_strings_values_may_hold_colons_and_commas(skein, values, expected):
    assert words(skein, "--vary", f"word={values}") == (expected or values.replace(" ", "").split(","), "")


def test_a_range_of_strings_is_counted_with_a_warning(skein):
    found, warnings = words(skein, "--vary", "word=1:5:2,8:30")
    assert found == ["1", "3", "5", "8:30"] and "'1:5:2' is taken for a range" in warnings


@pytest.mark.parametrize("declared", ['"1:1:1"', '{ choices = { "even", "1:5:2" } }'])
def test_a_param_that_holds_colons_has_no_ranges(skein, declared):
    skein.write("m.lua", MODEL.replace('word = "a"', f"word = {declared}"))
    assert words(skein, "--vary", "word=1:5:2") == (["1:5:2"], "")


@pytest.mark.parametrize("needs, vary, runs", [('p.word:find ":"', "word=10:50:10", 1),
                                               ("p.dots < 30", "dots=10:20:10", 2)])
def test_a_model_may_need_its_varied_params_to_load(skein, needs, vary, runs):
    skein.write("m.lua", MODEL + f"assert({needs})")
    skein(*SWEEP, "--vary", vary)
    assert len(rows(skein)) == runs


def test_every_tick_has_a_row_on_any_thread_count(skein):
    tables = set()
    for threads in (1, 2, 16):
        skein(*SWEEP, "--vary", "dots=3000,1,200", "--seeds", 2, "--every-tick", "--threads", threads)
        tables.add(skein.read("out.csv"))
    assert len(tables) == 1
    skein("run", "m.lua", "--ticks", 3, "--set", "dots=200", "--seed", 2, "--metrics", "one.csv")
    assert [f"{row['tick']},{row['x']}" for row in rows(skein)[-4:]] == skein.read("one.csv").splitlines()[1:]


def test_metrics_may_depend_on_params_and_share_their_names(skein):
    skein.write("m.lua", 'local sk = require "skein"\nlocal p = sk.params { n = 1 }\n'
                'sk.metric(p.n == 1 and "n" or "seed", function() return p.n * 10 end)')
    assert skein(*SWEEP[:-1], "-", "--vary", "n=1,2").stdout == "n,seed,metrics/n,metrics/seed\n1,1,10,\n2,1,,20\n"


def test_a_failed_run_is_a_row_and_the_rest_go_on(skein):
    done = skein(*SWEEP, "--vary", "step=13,99,oops,1", "--timeout", 1, status=1)
    assert "3 of 4 runs failed" in done.stderr
    unlucky, endless, wrong, good = rows(skein)
    assert unlucky == {"step": "13", "seed": "1", "x": "", "error": "m.lua:7: unlucky, in module 'fate', tick 2"}
    assert "time" in endless["error"] and "oops" in wrong["error"]
    assert good["error"] == "" and float(good["x"]) > 0


@pytest.mark.parametrize("arguments, status, error", [
    (["--vary", "stpe=1"], 1, "Did you mean 'step'?"),
    (["--vary", "temperature=1"], 1, "Its params: dots, loud, step, word."),
    (["--vary", "step=08:30,09:00"], 2, "is not FROM:TO:STEP"),
    (["--vary", "step=1:5"], 2, "is not FROM:TO:STEP"),
    (["--vary", "step=1:5:0"], 2, "never lead"),
    (["--vary", "step=5:1:1"], 2, "never lead"),
    (["--vary", "step=1,,2"], 2, "a value is missing"),
    (["--vary", "step=1,1:2:1"], 2, "given twice"),
    (["--vary", "step=1", "--vary", "step=2"], 2, "varied twice"),
    (["--vary", "step=1", "--set", "step=2"], 2, "both set and varied"),
    (["--vary", "step=0:1e9:1"], 2, "over the limit"),
    (["--vary", "step=1:9999:1", "--seeds", 9999], 2, "over the limit"),
])
def test_a_mistake_is_found_before_any_run(skein, arguments, status, error):
    assert error in skein(*SWEEP, *arguments, status=status).stderr
    assert [file.name for file in skein.folder.iterdir()] == ["m.lua"]


def test_the_model_is_not_overwritten(skein):
    assert "an input of the sweep" in skein(*SWEEP[:-1], "m.lua", status=1).stderr
    assert skein.read("m.lua") == MODEL


@pytest.mark.parametrize("code, error", [
    ('if p.step == 2 then require "part" end', "an input of the sweep"),
    ('sk.setup(function() require "part" end)', "an input of the sweep"),
    ('if p.step == 2 then require "part"; error "no" end', "may have read it"),
])
@pytest.mark.parametrize("output", ["part.lua", "link.csv"])
def test_a_file_that_only_some_runs_read_is_not_overwritten(skein, code, error, output):
    skein.write("m.lua", MODEL + code)
    skein.write("part.lua", "return 1")
    (skein.folder / "link.csv").symlink_to("part.lua")
    assert error in skein(*SWEEP[:-1], output, "--vary", "step=1,2", status=1).stderr
    assert skein.read("part.lua") == "return 1"


def test_the_journal_and_the_draft_take_no_other_files_place(skein):
    for name in ("out.csv.partial", "out.csv.partial.new"):
        skein.write(name, MODEL)
    assert "an input of the sweep" in skein("sweep", "out.csv.partial", *SWEEP[2:], status=1).stderr
    assert "Move the file away" in skein(*SWEEP, status=1).stderr
    assert skein.read("out.csv.partial") == MODEL
    (skein.folder / "out.csv.partial").unlink()
    skein("sweep", "out.csv.partial.new", *SWEEP[2:])
    assert skein.read("out.csv.partial.new") == MODEL


def test_a_full_disk_keeps_the_old_table_and_the_finished_runs(skein):
    def little_room():  # For the journal, but not for the table, which repeats the long word in every row.
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    skein.write("out.csv", "seed,x\n")
    arguments = [*SWEEP, "--vary", "word=" + "w" * 50_000, "--seeds", 2, "--every-tick"]
    no_scratch = {**os.environ, "TMPDIR": os.devnull}  # The thread sanitizer would map a larger file there.
    assert "out.csv: error" in skein(*arguments, status=1, preexec_fn=little_room, env=no_scratch).stderr
    assert sorted(file.name for file in skein.folder.iterdir()) == ["m.lua", "out.csv", "out.csv.partial"]
    assert skein.read("out.csv") == "seed,x\n"
    assert "2 of 2 runs were done earlier" in skein(*arguments).stderr and len(rows(skein)) == 8


def interrupt_after_three_runs(skein, how):
    process = skein.start(*SWEEP, "--vary", "step=1,2,3,99", "--threads", 1)
    journal = skein.folder / "out.csv.partial"
    while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"m.lua") == 3):
        time.sleep(0.01)
    assert "another run of Skein" in skein(*SWEEP, status=1).stderr
    process.send_signal(how)
    process.communicate()
    assert process.returncode == -how and not (skein.folder / "out.csv").exists()
    return journal


@pytest.mark.parametrize("how, cut, kept", [(signal.SIGINT, 0, 3), (signal.SIGKILL, 5, 2)])
def test_an_interrupted_sweep_does_only_what_is_missing(skein, how, cut, kept):
    journal = interrupt_after_three_runs(skein, how)
    os.truncate(journal, journal.stat().st_size - cut)
    done = skein(*SWEEP, "--vary", "step=0:4:1")
    assert f"{kept} of 5 runs were done earlier" in done.stderr and done.stdout.startswith(f"{5 - kept} runs")
    resumed = skein.read("out.csv")
    assert skein(*SWEEP, "--vary", "step=0:4:1").stdout.startswith("5 runs")
    assert skein.read("out.csv") == resumed


def test_results_of_a_model_that_has_changed_are_dropped(skein):
    interrupt_after_three_runs(skein, signal.SIGKILL)
    skein.write("m.lua", MODEL.replace('Dot:mean("x")', "42"))
    skein(*SWEEP, "--vary", "step=1,2,3")
    assert [row["x"] for row in rows(skein)] == ["42"] * 3


@pytest.fixture
def mpirun(skein, build):
    if "SKEIN_MPI:BOOL=ON" not in (build / "CMakeCache.txt").read_text() or not shutil.which("mpirun"):
        pytest.skip("built without Open MPI")
    launcher = ["mpirun", "-n", "3", "--oversubscribe", "--tag-output", "--mca", "btl", "self,vader",
                "--mca", "plm", "isolated"] + ["--allow-run-as-root"] * (os.geteuid() == 0)
    # Open MPI leaks in plugins that it then unloads, so no suppression can name them.
    environment = {**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}
    return lambda *arguments: subprocess.run([*launcher, skein.program, *map(str, arguments)], cwd=skein.folder,
                                             env=environment, capture_output=True, text=True, timeout=120)


def test_ranks_share_the_runs_and_write_the_same_bytes(skein, mpirun):
    skein.write("m.lua", MODEL + 'sk.setup(function() print("began") end)')
    arguments = [*SWEEP, "--vary", "step=1,13,2", "--vary", "word=8:30,9:15:30", "--seeds", 10,
                 "--set", "dots=50000", "--every-tick"]
    skein(*arguments, status=1)
    alone = skein.read("out.csv")
    (skein.folder / "out.csv").unlink()
    done = mpirun(*arguments)
    assert done.returncode == 1 and skein.read("out.csv") == alone
    began = re.findall(r"\[\d+,(\d)\]<std...>:began", done.stdout + done.stderr)
    assert len(began) == 60 and set(began) == {"0", "1", "2"}


def test_ranks_go_on_with_an_interrupted_sweep_and_end_together_on_a_mistake(skein, mpirun):
    interrupt_after_three_runs(skein, signal.SIGKILL)
    done = mpirun(*SWEEP, "--vary", "step=1:4:1")
    assert done.returncode == 0 and "3 of 4 runs were done earlier" in done.stderr and len(rows(skein)) == 4
    done = mpirun(*SWEEP, "--vary", "stpe=1")
    assert done.returncode == 1 and done.stderr.count("no param 'stpe'") == 1


SHELL = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0", "SLURM_TASK_PID": "1", "SLURM_PTY_PORT": "40000"}


def launched(skein, variables, *arguments, script='exec "$@"', terminal=False):
    """A sweep with these variables, in a session of its own that has a terminal or not."""
    master, slave = os.openpty()
    opening = f'exec 3<>{os.ttyname(slave)}; ' if terminal else ""
    environment = {**os.environ, "LSAN_OPTIONS": "detect_leaks=0", "OMPI_MCA_ess_singleton_isolated": "1",
                   "OMPI_MCA_btl": "self", **variables}
    try:
        return subprocess.run(["sh", "-c", opening + script, "sh", skein.program, *map(str, SWEEP), *arguments],
                              cwd=skein.folder, env=environment, capture_output=True, text=True, timeout=120,
                              start_new_session=True)
    finally:
        os.close(master)
        os.close(slave)


@pytest.mark.parametrize("variables, terminal", [
    (SHELL, False),
    ({**SHELL, "PMI_SIZE": "4"}, True),
    ({**SHELL, "PMIX_RANK": "0"}, True),
    ({"SLURM_STEP_NUM_TASKS": "4", "SLURM_STEP_ID": "4294967290"}, False),
])
def test_a_sweep_typed_into_a_slurm_shell_runs_alone(skein, variables, terminal):
    done = launched(skein, variables, terminal=terminal)
    assert done.returncode == 0 and "=4, but this is an interactive shell" in done.stderr and len(rows(skein)) == 1


@pytest.mark.parametrize("variables, script", [
    ({"SLURM_STEP_NUM_TASKS": "4"}, 'exec "$@"'),
    ({"PMI_SIZE": "4"}, 'exec "$@"'),
    ({**SHELL, "SLURM_PROCID": "2"}, 'exec "$@"'),
    (SHELL, 'SLURM_TASK_PID=$$ exec "$@"'),
])
def test_tasks_that_cannot_meet_name_the_variable_and_the_way_out(skein, variables, script):
    done = launched(skein, variables, script=script)
    assert done.returncode != 0 and f"{next(iter(variables))}=4" in done.stderr and "--no-mpi" in done.stderr
    assert not (skein.folder / "out.csv").exists()
    done = launched(skein, variables, "--no-mpi", script=script)
    assert (done.returncode, done.stderr) == (0, "") and len(rows(skein)) == 1


def test_other_runs_do_not_load_open_mpi(skein):
    loaded = skein(*SWEEP, env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert "libsqlite3" in loaded and "libmpi" not in loaded
