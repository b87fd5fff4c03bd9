"""The flock against hand-written CUDA, and everyday models against one CPU thread. It needs an NVIDIA GPU, and nvcc."""

import subprocess
import tempfile
import time
from pathlib import Path

from bench.harness import BASELINES, ROOT, SKEIN, BenchError, Report, Run, execute, medians, skein, tick_ms
from bench.topics.everyday import AIMS, MODELS
from bench.topics.flock import FLOCK, TICKS

CUDA_FLAGS = ["-std=c++20", "-O3", "-arch=native", "--fmad=false", "-Xcompiler", "-ffp-contract=off"]
AGENTS = 10_000_000
MOST_BIRDS = 100_000_000


def on_gpu(model: Path, **params: object) -> Run:
    run = skein(model, "--ticks", TICKS, "--gpu", **params)
    if left := [module["name"] for module in run.summary["modules"] if not module["gpu"]]:
        raise BenchError(f"{model.stem}: {', '.join(left)} ran on the CPU")
    return run


def against_cuda(report: Report) -> None:
    by_hand = ROOT / "build/baselines/flock-gpu"
    by_hand.parent.mkdir(parents=True, exist_ok=True)
    execute("nvcc", *CUDA_FLAGS, BASELINES / "flock.cu", "-o", by_hand)
    for birds in (1_000_000, AGENTS):
        ours, theirs = medians(lambda: tick_ms(on_gpu(FLOCK, birds=birds)),
                               lambda: execute(by_hand, "f64", birds, TICKS).figure("tick_ms"), rounds=3)
        report.figure(f"{birds:,} birds: Skein", ours, "ms")
        report.figure(f"{birds:,} birds: flock.cu f64", theirs, "ms")
        report.figure(f"{birds:,} birds: Skein / flock.cu", ours / theirs, "x", at_most=2)


def against_one_thread(report: Report, name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / f"{name}.lua"
        model.write_text((MODELS / model.name).read_text().replace('require "skein"', 'require "skein"\nsk.edition(2)'))
        gpu, cpu = on_gpu(model, n=AGENTS), skein(model, "--ticks", TICKS, "--threads", 1, n=AGENTS)
    if gpu.summary["hash"] != cpu.summary["hash"]:
        raise BenchError(f"{name}: the GPU's hash is not the CPU's")
    report.figure(f"{name}, {AGENTS:,} agents: GPU", tick_ms(gpu), "ms")
    report.figure(f"{name}, {AGENTS:,} agents: 1 CPU thread", tick_ms(cpu), "ms")
    report.figure(f"{name}: 1 CPU thread / GPU", tick_ms(cpu) / tick_ms(gpu), "x", at_least=20)


def used_gb() -> float:
    """Of the first GPU, by every process."""
    mebibytes = execute("nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits").output
    return float(mebibytes) * 2**20 / 1e9


def most_birds(report: Report) -> None:
    command = [str(SKEIN), "run", str(FLOCK), "--json", "--gpu", f"--ticks={TICKS}", f"--set=birds={MOST_BIRDS}"]
    peak = 0.0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak = max(peak, used_gb())
            time.sleep(0.05)
        output, _ = process.communicate()
    if process.returncode != 0:
        raise BenchError(f"{MOST_BIRDS:,} birds ended with {process.returncode}")
    report.figure(f"{MOST_BIRDS:,} birds: Skein", tick_ms(Run(output, 0, 0)), "ms")
    report.figure(f"{MOST_BIRDS:,} birds: peak memory on the GPU", peak, "GB", at_most=40)


def run(report: Report) -> None:
    against_cuda(report)
    for name in AIMS:
        against_one_thread(report, name)
    most_birds(report)
