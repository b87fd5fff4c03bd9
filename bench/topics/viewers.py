"""A flock paced at 60, alone and with 50 viewers on loopback, one of which never reads; and the page's own work."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

from bench.harness import EXAMPLES, ROOT, Report, execute, resident_mb, viewing
from bench.stream_client import StreamClient

FLOCK = EXAMPLES / "flock/flock.lua"
VIEWERS = 50
SECONDS = 5


def tick_of(port: int) -> int:
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api/status") as response:
        return int(json.load(response)["tick"])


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


def run(report: Report) -> None:
    with viewing(FLOCK, "--set=birds=20000") as (server, port):
        crowd(report, port, server.pid)
    if not (ROOT / "viewer/node_modules/playwright-core").exists():
        execute("npm", "--prefix", "viewer", "ci", "--no-audit", "--no-fund")
    page = execute("node", "viewer/test/frame_cost.js", FLOCK, "--set=birds=100000")
    report.figure("100,000 birds: the page's script, a frame", page.figure("script_ms"), "ms", at_most=16)
