"""The battle from its pack in libskein-runtime, against libskein; and how much a game must ship."""

import re
import tempfile
from pathlib import Path

from bench.harness import BASELINES, BUILD, EXAMPLES, ROOT, SKEIN, BenchError, Report, execute, medians

BATTLE, FLOCK = EXAMPLES / "battle/battle.lua", EXAMPLES / "flock/flock.lua"
RUNTIME = BUILD / "libskein-runtime.so"
OF_C_AND_CXX = re.compile(r"lib(c|m|gcc_s|stdc\+\+)\.so")


def host(folder: Path, library: str) -> Path:
    built = folder / library
    execute("cc", "-O1", BASELINES / "host.c", "-I", ROOT / "include", "-L", BUILD, f"-l{library}",
            f"-Wl,-rpath,{BUILD}", "-o", built)
    return built


def shipped_mb(folder: Path) -> float:
    """The library loads LuaJIT by itself, so that is found by way of the program."""
    execute("strip", RUNTIME, "-o", folder / "stripped")
    needed = re.findall(r"=> (\S+)", execute("ldd", RUNTIME).output)
    needed += re.findall(r"=> (\S+libluajit\S+)", execute("ldd", SKEIN).output)
    files = [folder / "stripped", *(Path(name) for name in needed if not OF_C_AND_CXX.search(name))]
    return sum(file.stat().st_size for file in files) / 1e6


def compare_ticks(report: Report, label: str, packed: tuple[Path, Path], full: tuple[Path, Path],
                  *words: object) -> None:
    hashes = set()

    def ticks_ms(program: Path, model: Path) -> float:
        run = execute(program, model, *words)
        hashes.add(run.output.split()[-1])
        if "the pack lacks" in run.output or len(hashes) > 1:
            raise BenchError(f"the pack does not run as its model does: {run.output}")
        return run.figure("later_ms")

    ours, theirs = medians(lambda: ticks_ms(*packed), lambda: ticks_ms(*full))
    report.figure(f"{label}: runtime / full library", ours / theirs, "x", at_most=1.05)


def opening(report: Report, program: Path, pack: Path) -> None:
    save = pack.with_suffix(".sav")
    execute(SKEIN, "run", pack, "--ticks", 0, "--save", save)
    whole, loaded, first = medians(lambda: execute(program, pack, 0).figure("open_ms"),
                                   lambda: execute(program, pack, "from", save).figure("open_ms"),
                                   lambda: execute(program, pack, 0).figure("first_ms"))
    report.figure("opening the battle, with its setup", whole, "ms")
    report.figure("opening it with a save in place of setup", loaded, "ms", at_most=50)
    report.figure("its first tick, which analyses its minds", first, "ms")


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report.figure("libskein-runtime and all that it needs", shipped_mb(folder), "MB", at_most=10)
        runtime, full = host(folder, "skein-runtime"), host(folder, "skein")
        for model in (BATTLE, FLOCK):
            execute(SKEIN, "build", model, "-o", folder / model.stem)
        opening(report, runtime, folder / "battle")
        compare_ticks(report, "the battle of 4,000", (runtime, folder / "battle"), (full, BATTLE), 600, "units=4000")
        compare_ticks(report, "the flock", (runtime, folder / "flock"), (full, FLOCK), 100)
