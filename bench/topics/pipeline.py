"""A 100 ms period, with 90 ms of work in the tick and 60 ms in an observer; and what the loop itself costs."""

from bench.harness import Report, execute, program

TICKS = 100


def run(report: Report) -> None:
    pipeline = program("pipeline")
    lockstep = execute(pipeline, "lockstep", TICKS // 5)
    report.figure("lockstep: ticks that overran", 100 * lockstep.figure("overruns") / (TICKS // 5), "%", at_least=100)
    report.figure("lockstep: p99 from one tick's start to the next", lockstep.figure("interval_p99"), "ms")
    pipelined = execute(pipeline, "pipelined", TICKS)
    report.figure("pipelined: ticks that overran", 100 * pipelined.figure("overruns") / TICKS, "%")
    report.figure("pipelined: p99 of a tick", pipelined.figure("tick_p99"), "ms", at_most=105)
    report.figure("pipelined: p99 from one tick's start to the next", pipelined.figure("interval_p99"), "ms",
                  at_least=95, at_most=105)
    empty = execute(pipeline, "empty", 1_000_000)
    report.figure("an empty model's tick, stepped directly", empty.figure("direct_ns"), "ns")
    report.figure("what the runner adds to it", empty.figure("runner_ns") - empty.figure("direct_ns"), "ns",
                  at_most=1000)
