"""The option in Python, and so in the C library under it."""

import copy
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python/src"))
from skein import Batch, ModelError, Simulation, _library, sweep  # noqa: E402


@pytest.fixture(autouse=True)
def built_library(build, monkeypatch):
    monkeypatch.setenv("SKEIN_LIBRARY", str(build / _library.FILE_NAME))


def play(simulation):
    """Does something from outside between every two ticks, and gives all that it has seen."""
    seen = []
    simulation.step(2)
    seen.append(simulation.column("bird.vel").tolist())
    simulation.step()
    simulation.set_column("bird.vel", np.full((300, 2), 0.5))
    simulation.step()
    earlier = simulation.snapshot()
    simulation.step()
    simulation.kill("bird", [3, 200])
    simulation.step()
    simulation.spawn("bird", {"pos": np.ones((4, 2)), "vel": np.ones((4, 2))})
    simulation.step()
    simulation["bird/7/vel"] = [0, 1]
    simulation.step()
    seen.append(simulation.table("bird").to_csv())
    for other in (copy.copy(simulation), pickle.loads(pickle.dumps(simulation))):
        other.step(2)
        seen.append(other.hash)
    simulation.step()
    simulation.restore(earlier)
    simulation.step(2)
    seen.append(simulation.hash)
    simulation.step()
    simulation.reset(seed=5)
    simulation.step(2)
    return [*seen, simulation.hash]


def test_a_host_sees_and_does_the_same(flock):
    assert play(Simulation(flock, birds=300, gpu=True)) == play(Simulation(flock, birds=300))


def test_batches_and_sweeps(flock):
    batches = [Batch(flock, 3, birds=100, gpu=gpu) for gpu in (False, True)]
    for batch in batches:
        batch.step(4)
    assert np.array_equal(*(batch.column("bird.pos") for batch in batches))
    on_cpu, on_gpu = (sweep(flock, seeds=[1, 2], ticks=3, birds=100, progress=False, gpu=gpu) for gpu in (False, True))
    assert on_gpu.equals(on_cpu)


@pytest.mark.parametrize("open_it", [Simulation, lambda model, **more: Batch(model, 2, **more)])
def test_the_option_reaches_the_engine_unless_it_is_a_param(skein, flock, monkeypatch, open_it):
    monkeypatch.setenv("SKEIN_GPU", "none such")
    with pytest.raises(ModelError, match="SKEIN_GPU must be"):
        open_it(flock, birds=50, gpu=True)
    skein.write("own.lua", """local sk = require "skein"
                              local p = sk.params { gpu = false }
                              sk.setup(function() assert(p.gpu) end)""")
    open_it(skein.folder / "own.lua", gpu=True)


@pytest.mark.parametrize("megabytes", range(2, 30, 3))
def test_a_run_that_has_run_out_of_memory_can_still_be_read(root, monkeypatch, megabytes):
    """Whichever allocation it is that fails."""
    monkeypatch.setenv("SKEIN_GPU_MB", str(megabytes))
    simulation = Simulation(root / "tests/golden/models/grazers.lua", n=120_000, gpu=True, threads=1)
    with pytest.raises(ModelError, match="not enough memory on the GPU"):
        simulation.step(3)
    ids = simulation.column("grazer.id")
    assert len(ids) > 100_000 and np.all(np.diff(ids) > 0)
    assert set(simulation.column("patch.eater")) <= {0, *ids}
