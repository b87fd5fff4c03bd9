"""Runs a model in several ways, and says where two runs part."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

BUILD = Path(os.environ.get("SKEIN_BUILD", Path(__file__).resolve().parents[2] / "build/release"))
TIMEOUT = 1200 if os.environ.get("SKEIN_SANITIZE") else 60
RUNS_A_PROCESS = 200  # A process never frees its kernels.
ALL_ON_GPU = bool(os.environ.get("SKEIN_TEST_ON_GPU"))  # Whether the usual compiled way uses a GPU.


@dataclass(frozen=True)
class Way:
    compile: bool = True
    trace: bool = True
    eager: bool = False  # As SKEIN_TRACES=eager.
    optimise: bool = True  # Without it LLVM makes slow code, quickly.
    lanes: int = 0
    threads: int = 1
    split: bool = True  # As SKEIN_SPLIT=always. Without it a small model stays on one thread, however many it has.
    detour: str = ""  # After each tick the run is rolled back and run again, or goes on in a "copy" or from a "save".
    saved_at: int = -1  # After this tick it goes on from a save, whatever its detour.
    gpu: bool = False
    hashes: bool = True  # Of every tick, not just the last. Each copies everything from a GPU, which may hide a fault.


INTERPRETED, TRACED, COMPILED = Way(compile=False, trace=False), Way(compile=False), Way(gpu=ALL_ON_GPU)
ON_GPU, LEFT_ON_GPU = Way(gpu=True), Way(gpu=True, hashes=False)
DETOURS = ("rollback", "copy", "save")


class Runner:
    """model_runner.cpp, started again whenever it has ended."""

    def __init__(self, program=BUILD / "model_runner"):
        self.program, self.process, self.runs = program, None, 0

    def close(self):
        if self.process:
            self.process.communicate()
        self.process, self.runs = None, 0

    def run(self, source, way=COMPILED, ticks=3, seed=1, timeout=TIMEOUT, files=None, settings=None, states=False):
        if self.runs >= RUNS_A_PROCESS:
            self.close()
        if not self.process:
            self.process = subprocess.Popen([self.program], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                            text=True, env={"SKEIN_GPU": "host", **os.environ, "SKEIN_CACHE": ""})
        self.runs += 1
        request = {"files": {"model.lua": source, **(files or {})}, "ticks": ticks, "seed": seed, "timeout": timeout,
                   "settings": {name: str(value) for name, value in (settings or {}).items()}, "states": states,
                   **asdict(way)}
        request["split"] = way.split and way.threads > 1
        print(json.dumps(request), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith('{"compiled"'):
                return json.loads(line)
            sys.stdout.write(line)
        status = self.process.wait()
        self.close()
        return {"crash": status, "ticks": [], "fault": None, "warnings": [], "compiled": {}}


def first_difference(expected, found):
    if "crash" in expected or "crash" in found:
        return f"a crash: status {expected.get('crash', 0)} and {found.get('crash', 0)}"
    for tick, (one, other) in enumerate(zip(expected["ticks"], found["ticks"])):
        if one != ({**other, "hash": one["hash"]} if other["hash"] is None else other):
            return f"tick {tick}: {one} and {other}"
    if expected["fault"] != found["fault"]:
        return f"faults: {expected['fault']} and {found['fault']}"
    if len(expected["ticks"]) != len(found["ticks"]):
        return f"lengths: {len(expected['ticks'])} and {len(found['ticks'])} ticks"
    return ""
