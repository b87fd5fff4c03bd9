"""Finds the rates of infection and recovery behind a curve of cases, with Optuna."""

from pathlib import Path

import optuna
import pandas as pd

import skein

EPIDEMIC = Path(__file__).resolve().parent.parent / "epidemic/epidemic.lua"
TRUTH = {"catch": 0.12, "recover": 0.04}
RANGES = {"catch": (0.01, 0.4), "recover": (0.005, 0.2)}
AT_ONCE = 8


def curves(rates: pd.DataFrame, seeds: range, people: int) -> pd.DataFrame:
    """How many are sick, as a mean over the seeds: a row for each row of `rates`, and a column for each tick."""
    runs = skein.sweep(EPIDEMIC, rates, seeds=seeds, ticks=60, every_tick=True, progress=False, people=people,
                       first_cases=people // 50)
    return runs.groupby([runs.index, "tick"])["sick"].mean().unstack()


def calibrate(rounds: int, people: int) -> dict[str, float]:
    # These stand in for real counts. They come from other seeds than the fit uses, so no trial can match them exactly.
    observed = curves(pd.DataFrame([TRUTH]), range(101, 105), people).iloc[0]

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1))
    for _ in range(rounds):
        trials = [study.ask() for _ in range(AT_ONCE)]
        rates = pd.DataFrame({name: trial.suggest_float(name, low, high, log=True)
                              for name, (low, high) in RANGES.items()} for trial in trials)
        errors = ((curves(rates, range(1, 4), people) - observed) ** 2).mean(axis="columns")
        for trial, error in zip(trials, errors):
            study.tell(trial, error)
    return dict(study.best_params)


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    for rate, found in calibrate(rounds=15, people=2000).items():
        print(f"{rate}: found {found:.3f}, true {TRUTH[rate]}")
