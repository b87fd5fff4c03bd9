"""Every problem of the Moving AI maps in ../shared/maps, against its listed length and a textbook A*. Then what a
change of walls costs, and learning that there is no way."""

from bench.harness import MODELS, ROOT, BenchError, Report, execute, medians, program, skein, tick_ms

MAPS = ROOT.parent / "shared/maps"


def public_maps(report: Report) -> None:
    files = sorted(MAPS.glob("*.map"))
    if not files:
        print(f"  skipped: no maps in {MAPS}")
        return
    solver, solved = program("paths"), 0.0
    for file in files:
        done = execute(solver, file)
        if done.figure("wrong") != 0 or done.figure("problems") == 0:
            raise BenchError(f"{file.name}: {done.output}")
        solved += done.figure("problems")
        if done.figure("side") == 512:
            report.figure(f"{file.stem}: a path", done.figure("path_ms"), "ms", at_most=2)
            report.figure(f"{file.stem}: A* / a path", done.figure("a_star_ms") / done.figure("path_ms"), "x")
            report.figure(f"{file.stem}: a flow field", done.figure("field_ms"), "ms", at_most=20)
    report.figure("paths that have the listed length, of as many", solved)


def changing_walls(report: Report) -> None:
    def tick(change: str) -> float:
        return tick_ms(skein(MODELS / "walls.lua", "--ticks", 200, "--threads", 1, change=change))
    quiet, corner, anywhere = medians(lambda: tick("none"), lambda: tick("corner"), lambda: tick("anywhere"), rounds=3)
    report.figure("10,000 units, 20 goals, 1024 x 1024: a quiet tick", quiet, "ms")
    report.figure("one that changes a far square / that", corner / quiet, "x", at_most=2)
    report.figure("one that changes any square / that", anywhere / quiet, "x")


def no_way(report: Report) -> None:
    found, lost = (skein(MODELS / "no_way.lua", "--ticks", 9, "--threads", 1, shut=shut) for shut in ("false", "true"))
    if (found.summary["metrics"]["found"], lost.summary["metrics"]["found"]) != (100, 0):
        raise BenchError("the yard is not reached just when it is open")
    report.figure("learning that there is no way / finding one", tick_ms(lost) / tick_ms(found), "x", at_most=1)


def run(report: Report) -> None:
    for part in (public_maps, changing_walls, no_way):
        part(report)
