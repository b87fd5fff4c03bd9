"""Environments, against Gymnasium's own checks and its own way of running many."""

import runpy

import numpy as np
import pytest

from skein import InputError, ModelError, Simulation

gymnasium = pytest.importorskip("gymnasium", reason="scripts/install-gymnasium installs it")
from gymnasium.utils.env_checker import check_env  # noqa: E402

from skein.gym import Env, VectorEnv  # noqa: E402

TAG = {"action": "predator.push", "observation": "predator.sees", "reward": "predator.reward", "max_ticks": 6}
WALK = """local p = sk.params { reward = 1 }
local g = sk.globals { move = sk.enum { "left", "right" }, at = "i32", gain = 0, stride = "i32" }
local Crumb = sk.kind("crumb", { at = "i32" })
sk.setup(function() g.at = math.random(-1, 1) end)
sk.module "walk" { run = function()
  g.at = g.at + (g.move == "left" and -1 or 1)
  g.gain = g.at * p.reward
  Crumb:spawn { at = g.at }
  if math.abs(g.at) >= 2 then sk.stop() end
end }
"""
WALKING = {"options": {"action": "globals.move", "observation": ["globals.at", "crumb.at"], "reward": "globals.gain",
                       "agents": {"crumb": 5}, "max_ticks": 5, "ticks_a_step": 2}, "reward": 10}


@pytest.fixture(params=["tag", "walk"])
def setting(request, tag, model):
    return (tag, TAG) if request.param == "tag" else (model(WALK), WALKING)


@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_check(setting):
    path, keywords = setting
    check_env(Env(path, **keywords), skip_render_check=True)


def test_many_give_what_gymnasium_makes_of_single_ones(setting):
    path, keywords = setting
    ours = VectorEnv(path, 3, **keywords)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: Env(path, **keywords)] * 3)
    assert (ours.action_space, ours.observation_space) == (theirs.action_space, theirs.observation_space)
    np.testing.assert_equal(ours.reset(seed=4), theirs.reset(seed=4))
    ours.action_space.seed(1)
    endings = 0
    for _ in range(25):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        np.testing.assert_equal(result, theirs.step(actions))
        endings += (result[2] | result[3]).sum()
    assert endings > 5
    mask = np.array([True, False, True])
    np.testing.assert_equal(ours.reset(options={"reset_mask": mask}), theirs.reset(options={"reset_mask": mask}))


def test_an_episode_is_the_run_with_its_seed(model):
    path = model(WALK)
    env = Env(path, **WALKING)
    start = next(seed for seed in range(50) if env.reset(seed=seed)[0][0] == -1)
    assert env.batch.hashes == [Simulation(path, seed=start).hash] and env.action_space == gymnasium.spaces.Discrete(2)
    np.testing.assert_equal(env.step(1), ([1, 0, 1, 0, 0, 0], 10, False, False, {}))
    np.testing.assert_equal(env.step(1), ([2, 0, 1, 2, 0, 0], 20, True, False, {}))


@pytest.mark.parametrize("change, error", [
    ({"agents": {}}, "no rows after setup"),
    ({"action": "globals.stride"}, "give its range as an action_space"),
    ({"action_space": gymnasium.spaces.Box(-1, 1, (3,))}, "cannot be shaped"),
    ({"reward": "globals.gian"}, "did you mean 'globals.gain'"),
])
def test_a_mistake_is_found_at_once(model, change, error):
    with pytest.raises(InputError, match=error):
        Env(model(WALK), options={**WALKING["options"], **change})


def test_the_example_learns_to_beat_chance(root):
    example = runpy.run_path(str(root / "examples/python/learn_tag.py"))
    games = example["make_games"](16)
    by_chance, learned = example["compare"](games, example["learn"](games, generations=6))
    assert learned > 4 * by_chance + 10


def test_the_option_of_a_gpu_reaches_the_engine(tag, monkeypatch):
    monkeypatch.setenv("SKEIN_GPU", "none such")
    with pytest.raises(ModelError, match="SKEIN_GPU must be"):
        Env(tag, gpu=True, **TAG)
