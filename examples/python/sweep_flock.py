"""How strongly must birds match their neighbours' heading before the flock flies one way? Writes polarisation.png."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from skein import Simulation

FLOCK = Path(__file__).resolve().parent.parent / "flock/flock.lua"


def sweep(matches: list[float], seeds: int, ticks: int) -> pd.DataFrame:
    def run(match: float, seed: int) -> dict[str, float]:
        with Simulation(FLOCK, birds=500, match=match, seed=seed, threads=1) as flock:
            flock.step(ticks)
            settled = flock.metrics().tail(ticks // 4)
        return {"match": match, "seed": seed, "polarisation": settled["polarisation"].mean()}

    # Stepping lets go of the interpreter lock, so plain threads fill every core.
    with ThreadPoolExecutor() as pool:
        return pd.DataFrame(pool.map(lambda case: run(*case), product(matches, range(1, seeds + 1))))


def plot(results: pd.DataFrame, file: Path) -> None:
    figure, axes = plt.subplots(figsize=(6, 4), layout="tight")
    axes.scatter(results["match"], results["polarisation"], s=12, alpha=0.4, label="one seed")
    axes.plot(results.groupby("match")["polarisation"].mean(), label="mean")
    axes.set(xlabel="match", ylabel="polarisation (1: all fly one way)", ylim=(0, 1.05))
    axes.legend()
    figure.savefig(file, dpi=150)


if __name__ == "__main__":
    plot(sweep([step / 50 for step in range(11)], seeds=8, ticks=400), Path("polarisation.png"))
    print("Wrote polarisation.png")
