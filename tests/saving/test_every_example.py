"""Every example can be rolled back, copied, and saved and loaded in another process."""

import warnings
from pathlib import Path

import pytest

from skein import Simulation

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MODELS = sorted(folder.name for folder in EXAMPLES.iterdir() if (folder / f"{folder.name}.lua").exists())
SMALL = {
    "flock": {"birds": 200}, "forestfire": {"side": 40}, "ants": {"ants": 50}, "epidemic": {"people": 300},
    "starlings": {"starlings": 150}, "planet": {"detail": 2}, "battle": {"units": 80},
    "commute": {"people": 200, "blocks": 6, "rush": 1}, "rts": {"units": 100, "side": 64},
}
HALFWAY, END = 12, 24


@pytest.mark.parametrize("name", MODELS)
def test_an_example_is_a_value(skein, name):
    model, params = EXAMPLES / name / f"{name}.lua", SMALL.get(name, {})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        original = Simulation(model, threads=1, params=params)
    original.step(HALFWAY)
    original.save(skein.folder / "half.sav")
    twin = original.copy()
    for each in (original, twin):
        each.step(END - HALFWAY)
    assert twin.diff(original) == [] and twin.state_hash == original.state_hash

    settings = [f"--set={key}={value}" for key, value in params.items()]
    rolled = skein.summary(model, *settings, "--ticks", END, "--check-rollback", 3, "--save", "rolled.sav")
    loaded = skein.summary("--from", "half.sav", "--ticks", END, "--save", "loaded.sav")
    assert rolled["hash"] == loaded["hash"] == original.hash
    skein("diff", "rolled.sav", "loaded.sav")
