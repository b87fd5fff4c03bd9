"""It is day 30 of an epidemic. What would masks or a lockdown do from here? Writes futures.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from skein import Simulation

EPIDEMIC = Path(__file__).resolve().parent.parent / "epidemic/epidemic.lua"
TODAY = 30
POLICIES = {"nothing": 0.08, "masks": 0.04, "lockdown": 0.01}  # The chance a day of infecting a contact.


def futures(seeds: int, days: int) -> pd.DataFrame:
    so_far = Simulation(EPIDEMIC)
    so_far.step(TODAY)

    runs = []
    for policy, catch in POLICIES.items():
        for seed in range(1, seeds + 1):
            with so_far.copy(seed=seed, catch=catch) as future:
                future.step(days - TODAY)
                runs.append(future.metrics().assign(policy=policy, seed=seed))  # A copy has the past too.
    return pd.concat(runs).rename_axis("day").reset_index()


def plot(results: pd.DataFrame, file: Path) -> None:
    figure, axes = plt.subplots(figsize=(6, 4), layout="tight")
    for number, policy in enumerate(POLICIES):
        sick = results[results["policy"] == policy].pivot(index="day", columns="seed", values="sick")
        axes.plot(sick, color=f"C{number}", alpha=0.2)
        axes.plot(sick.mean(axis=1), color=f"C{number}", label=policy)
    axes.axvline(TODAY, color="grey", linestyle=":")
    axes.set(xlabel="day", ylabel="people who are sick")
    axes.legend()
    figure.savefig(file, dpi=150)


if __name__ == "__main__":
    plot(futures(seeds=10, days=200), Path("futures.png"))
    print("Wrote futures.png")
