"""Every problem of the Moving AI maps in ../shared/maps, against its listed length and a textbook A*."""

from bench.harness import ROOT, BenchError, Report, execute, program

MAPS = ROOT.parent / "shared/maps"


def run(report: Report) -> None:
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
