"""Three models as a modeller first writes them, compiled and on LuaJIT; times are all ticks, on one thread."""

from bench.harness import ROOT, BenchError, Report, medians, skein

DRAFTS = ROOT / "tests/golden/models/drafts"  # The tests pin their results.


def race(report: Report, label: str, name: str, ticks: int, **params: object) -> None:
    hashes = set()

    def time_ms(*options: str) -> float:
        summary = skein(DRAFTS / f"{name}.lua", "--ticks", ticks, "--threads", 1, *options, **params).summary
        hashes.add(summary["hash"])
        return float(summary["run_ms"])

    compiled, on_luajit = medians(time_ms, lambda: time_ms("--no-compile"), rounds=3)
    if len(hashes) > 1:
        raise BenchError(f"{label}: the runs end differently: {sorted(hashes)}")
    report.figure(f"{label}: compiled", compiled, "ms")
    report.figure(f"{label}: --no-compile / compiled", on_luajit / compiled, "x")


def run(report: Report) -> None:
    race(report, "epidemic, 1,000,000 people, 10 days", "epidemic", 10)
    race(report, "Sugarscape, 200 traders, 200 ticks", "sugarscape", 200)
    race(report, "Sugarscape, 20,000 traders, 20 ticks", "sugarscape", 20, agents=20_000, size=500)
    race(report, "market, 1,000 traders, 200 ticks", "market", 200)
