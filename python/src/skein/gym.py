"""A model as an environment for Gymnasium 1.1 or later, which `import skein` alone does not need."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from skein._batch import Batch
from skein._errors import InputError
from skein._many import Keywords
from skein._values import Param

__all__ = ["Env", "VectorEnv"]

_OPTIONS = {"action": None, "observation": None, "reward": None, "action_space": None, "max_ticks": None,
            "ticks_a_step": 1, "agents": None, "render_mode": None}
_LARGEST = float(np.finfo(np.float32).max)
_SEED_LIMIT = 2**63


class _Worlds:
    """What both kinds of environment do, for a batch of any size. Arrays have the world as their first axis."""

    def __init__(self, model: str | os.PathLike[str], count: int, params: Mapping[str, Param] | None,
                 keywords: Mapping[str, Any]) -> None:
        given = Keywords(model, _OPTIONS, params, keywords)
        for name in ("action", "observation", "reward"):
            if not given[name]:
                raise TypeError(f"an environment needs a column for its {name}: give {name}=\"KIND.FIELD\", or "
                                "options={...} if the model has a param of that name")
        if given["render_mode"] is not None:
            raise InputError("an environment does not render")
        if given["ticks_a_step"] < 1:
            raise InputError(f"'ticks_a_step' must be 1 or more, not {given['ticks_a_step']}")

        options = {**given.engine, "data": given["data"], "host": given["host"], "gpu": given["gpu"]}
        self.batch = Batch(model, count, params=given.params, options=options)
        self._action, self._reward = given["action"], given["reward"]
        self._is_joined = not isinstance(given["observation"], str)
        self._observed = list(given["observation"]) if self._is_joined else [given["observation"]]
        self._max_ticks = math.inf if given["max_ticks"] is None else given["max_ticks"]
        self._ticks_a_step = given["ticks_a_step"]
        self._agents = dict(given["agents"] or {})
        self._shapes = {name: self._shape_of(name) for name in (self._action, *self._observed)}

        self.action_space = self._infer_action_space() if given["action_space"] is None else given["action_space"]
        if math.prod(self.action_space.shape) != math.prod(self._shapes[self._action]):
            raise InputError(f"'{self._action}' is shaped {self._shapes[self._action]}, so its actions cannot be "
                             f"shaped {self.action_space.shape}")
        self.observation_space = spaces.Box(-_LARGEST, _LARGEST, self.observe().shape[1:], np.float32)
        self.rewards()  # A wrong column is an error now, and not in the first step.

    def _shape_of(self, name: str) -> tuple[int, ...]:
        """In one world, with room for as many agents as any has now, unless more were asked for."""
        column = self.batch._describe(name)
        rows = self._agents.get(column.table, int(self.batch.counts(column.table).max()))
        if rows == 0:
            raise InputError(f"'{column.table}' has no rows after setup\n"
                             f"  Say how many there may be, with agents={{\"{column.table}\": N}}.")
        return (rows, *column.shape)

    def _infer_action_space(self) -> Any:
        column = self.batch._describe(self._action)
        shape = _without_lone_agent(self._shapes[self._action])
        if column.type in ("enum", "bool"):
            choices = len(column.labels) or 2
            return spaces.MultiDiscrete(np.full(shape, choices)) if shape else spaces.Discrete(choices)
        if column.type in ("f64", "f32", "q16"):
            return spaces.Box(-1, 1, shape or (1,), np.float32)
        raise InputError(f"'{self._action}' is of type {column.type}, so give its range as an action_space")

    def observe(self) -> NDArray[np.float32]:
        count = len(self.batch)
        parts = [self.batch.column(name, fill=0, out=np.empty((count, *self._shapes[name]), np.float32))
                 for name in self._observed]
        if self._is_joined:
            return np.concatenate([part.reshape(count, -1) for part in parts], axis=1)
        return parts[0].reshape(count, *(_without_lone_agent(parts[0].shape[1:]) or (1,)))

    def rewards(self) -> NDArray[np.float64]:
        values = self.batch.column(self._reward, fill=0, native=True)
        return np.asarray(values.sum(axis=tuple(range(1, values.ndim)), dtype=np.float64))

    def step(self, actions: Any, mask: NDArray[np.bool_] | None = None) -> NDArray[np.float64]:
        """Returns the rewards, summed over the step's ticks. A world that is not stepped gets none."""
        shape = (len(self.batch), *self._shapes[self._action])
        array = np.asarray(actions)
        if array.size != math.prod(shape):
            raise InputError(f"an action is shaped {self.action_space.shape}, but {array.size} numbers were given for "
                             f"{len(self.batch)} of them")
        self.batch.set_column(self._action, array.reshape(shape), padded=True)

        rewards = np.zeros(len(self.batch))
        running = np.ones(len(self.batch), np.bool_) if mask is None else mask
        for _ in range(self._ticks_a_step):
            running = running & ~self.batch.stopped & ~self.truncated()
            self.batch.step(mask=running)
            rewards += np.where(running, self.rewards(), 0)
        return rewards

    def truncated(self) -> NDArray[np.bool_]:
        return np.asarray(self.batch.ticks >= self._max_ticks)


def _without_lone_agent(shape: tuple[int, ...]) -> tuple[int, ...]:
    return shape[1:] if shape[0] == 1 else shape


def _draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(_SEED_LIMIT))


class Env(gymnasium.Env):  # type: ignore[misc]
    """One world, in which a step writes the column `action`, runs a tick, and reads `observation` and `reward`.

    The other options are `max_ticks`, `ticks_a_step`, `action_space`, `agents`, and those of `Batch` but
    `seeds`. Further keywords set params. An episode is terminated by `sk.stop`, and truncated at `max_ticks`.
    """

    metadata: dict[str, Any] = {"render_modes": []}

    def __init__(self, model: str | os.PathLike[str], *, params: Mapping[str, Param] | None = None,
                 **keywords: Any) -> None:
        self._worlds = _Worlds(model, 1, params, keywords)
        self.batch = self._worlds.batch
        self.action_space = self._worlds.action_space
        self.observation_space = self._worlds.observation_space

    def reset(self, *, seed: int | None = None,
              options: Mapping[str, Any] | None = None) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """The world gets `seed` itself. Later episodes draw theirs from it."""
        super().reset(seed=seed)
        self.batch.reset(seeds=[_draw_seed(self.np_random) if seed is None else seed])
        return self._worlds.observe()[0], {}

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        reward = float(self._worlds.step(action)[0])
        return self._worlds.observe()[0], reward, bool(self.batch.stopped[0]), bool(self._worlds.truncated()[0]), {}

    def close(self) -> None:
        self.batch.close()


class VectorEnv(gymnasium.vector.VectorEnv):  # type: ignore[misc]
    """Many worlds as one `Batch`, with the options of `Env`. It gives what a `SyncVectorEnv` of those would.

    So a world whose episode has ended is reset by the next step, which ignores its action and gives it no reward.
    """

    metadata: dict[str, Any] = {"render_modes": [], "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, model: str | os.PathLike[str], num_envs: int, *, params: Mapping[str, Param] | None = None,
                 **keywords: Any) -> None:
        self._worlds = _Worlds(model, num_envs, params, keywords)
        self.batch = self._worlds.batch
        self.num_envs = num_envs
        self.single_action_space = self._worlds.action_space
        self.single_observation_space = self._worlds.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._ended = np.zeros(num_envs, np.bool_)

    def reset(self, *, seed: int | Sequence[int | None] | None = None,
              options: Mapping[str, Any] | None = None) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """One seed gives the worlds `seed`, `seed + 1` and so on. `options={"reset_mask": mask}` resets only some."""
        seeds: Sequence[int | None] = [None] * self.num_envs
        if isinstance(seed, (int, np.integer)):
            super().reset(seed=int(seed))
            seeds = range(seed, seed + self.num_envs)
        elif seed is not None:
            seeds = seed
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), np.bool_)
        if len(seeds) != self.num_envs or mask.shape != (self.num_envs,):
            raise InputError(f"the seeds and the mask need one item for each of {self.num_envs} worlds")
        self.batch.reset(mask, [self._seed_for(world, seeds[world]) for world in np.flatnonzero(mask)])
        self._ended[mask] = False
        return self._worlds.observe(), {}

    def step(self, actions: Any) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_],
                                          NDArray[np.bool_], dict[str, Any]]:
        rewards = self._worlds.step(actions, ~self._ended)
        terminated, truncated = self.batch.stopped & ~self._ended, self._worlds.truncated() & ~self._ended
        if self._ended.any():
            self.batch.reset(self._ended, [self._seed_for(world, None) for world in np.flatnonzero(self._ended)])
        self._ended = terminated | truncated
        return self._worlds.observe(), rewards, terminated, truncated, {}

    def close_extras(self, **_: Any) -> None:
        self.batch.close()

    def _seed_for(self, world: int, seed: int | None) -> int:
        if seed is None:
            return _draw_seed(self._randoms[world])
        self._randoms[world] = seeding.np_random(int(seed))[0]
        return seed
