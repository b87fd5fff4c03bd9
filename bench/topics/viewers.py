"""A flock paced at 60, alone and with 50 viewers on loopback, one of which never reads; the page's own work; and
what the timeline costs."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from bench.harness import EXAMPLES, ROOT, Report, execute, resident_mb, viewing
from bench.stream_client import StreamClient

FLOCK = EXAMPLES / "flock/flock.lua"
VIEWERS = 50
SECONDS = 5
ROUNDS = 3
TIMELINES: list[tuple[str, Path, int, list[str]]] = [
    ("1,000,000 birds", FLOCK, 120, ["--set=birds=1000000"]),
    ("a battle of 400", EXAMPLES / "battle/battle.lua", 5000, ["--set=reinforce=true"]),
    ("schelling", EXAMPLES / "schelling/schelling.lua", 100_000, []),
]


def ask(port: int, route: str, **body: object) -> Any:
    data = json.dumps(body).encode() if body else None
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{route}", data) as response:
        return json.load(response)


def tick_of(port: int) -> int:
    return int(ask(port, "api/status")["tick"])


def pace(port: int) -> float:
    first, begun = tick_of(port), time.perf_counter()
    time.sleep(SECONDS)
    return (tick_of(port) - first) / (time.perf_counter() - begun)


def frames_drawn(viewer: StreamClient, until: float) -> int:
    frames = 0
    while time.perf_counter() < until:
        viewer.draw()
        frames += 1
    return frames


def crowd(report: Report, port: int, pid: int) -> None:
    time.sleep(1)
    alone, memory = pace(port), resident_mb(pid)
    stuck, *keen = viewers = [StreamClient(port) for _ in range(VIEWERS)]
    until = time.perf_counter() + SECONDS
    with ThreadPoolExecutor(len(keen)) as pool:
        counts = [pool.submit(frames_drawn, viewer, until) for viewer in keen]
        watched = pace(port)
    report.figure("20,000 birds paced at 60: ticks a second, alone", alone)
    report.figure(f"with {VIEWERS} viewers, one of them stuck", watched)
    report.figure("ticks lost to the viewers", 100 * (1 - watched / alone), "%", at_most=10)
    report.figure("frames a second at the worst-served of the rest", min(count.result() for count in counts) / SECONDS)
    report.figure("memory that the viewers added", resident_mb(pid) - memory, "MB")
    for viewer in viewers:
        viewer.close()


def seconds_to_go_back(port: int, tick: int) -> float:
    begun = time.perf_counter()
    ask(port, "page/control", action="seek", value=tick)
    ask(port, "api/keys/params")  # It is answered once the run is there.
    return time.perf_counter() - begun


def flat_out(model: Path, ticks: int, *options: str) -> tuple[float, float, float]:
    """The processor's seconds for so many ticks, the megabytes after them, and the seconds to go back by a tenth."""
    with viewing(model, f"--ticks={ticks}", "--rate=0", "--threads=1", *options) as (server, port):
        while ask(port, "api/status")["state"] != "ended":
            time.sleep(0.2)
        user, system = Path(f"/proc/{server.pid}/stat").read_text().split()[13:15]
        seconds = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
        return seconds, resident_mb(server.pid), seconds_to_go_back(port, ticks - ticks // 10)


def timeline(report: Report) -> None:
    for name, model, ticks, options in TIMELINES:
        flat_out(model, 1, *options)  # For the kernels.
        pairs = [(flat_out(model, ticks, "--timeline=0", *options), flat_out(model, ticks, *options))
                 for _ in range(ROUNDS)]
        bare_seconds, bare_mb, _ = min(bare for bare, _ in pairs)
        seconds, mb, back = min(kept for _, kept in pairs)
        report.figure(f"{name}, {ticks:,} ticks: processor time with a timeline, over none", seconds / bare_seconds,
                      at_most=1.1)
        report.figure("memory that it added", mb - bare_mb, "MB", at_most=700)
        report.figure("going back by a tenth of the run", back, "s")


def run(report: Report) -> None:
    timeline(report)
    with viewing(FLOCK, "--set=birds=20000") as (server, port):
        crowd(report, port, server.pid)
    if not (ROOT / "viewer/node_modules/playwright-core").exists():
        execute("npm", "--prefix", "viewer", "ci", "--no-audit", "--no-fund")
    page = execute("node", "viewer/test/frame_cost.js", FLOCK, "--set=birds=100000")
    report.figure("100,000 birds: the page's script, a frame", page.figure("script_ms"), "ms", at_most=16)
