"""What an origin costs a flock, and how making roads grows with the town."""

from bench.harness import MODELS, BenchError, Report, medians, skein, tick_ms


def origin(report: Report) -> None:
    def tick(east: int, north: int) -> float:
        return tick_ms(skein(MODELS / "moved_flock.lua", "--ticks", 30, "--threads", 1, east=east, north=north))
    at_zero, moved = medians(lambda: tick(0, 0), lambda: tick(500_000, 5_200_000))
    report.figure("a flock at (500000, 5200000) / at 0", moved / at_zero, "x", at_most=1.1)


def roads(report: Report, crossings: str) -> None:
    def seconds(streets: int) -> float:
        done = skein(MODELS / "streets.lua", "--ticks", 0, "--threads", 1, streets=streets, crossings=crossings)
        if done.summary["metrics"]["junctions"] != streets ** 2:
            raise BenchError(f"{streets} streets each way have not met at every crossing")
        return done.seconds
    small, large = medians(lambda: seconds(316), lambda: seconds(1000), rounds=3)
    report.figure(f"roads with 100,000 junctions, crossings = {crossings}", small, "s")
    report.figure("ten times as many / that", large / small, "x", at_most=15)


def run(report: Report) -> None:
    origin(report)
    roads(report, "false")
    roads(report, "true")
