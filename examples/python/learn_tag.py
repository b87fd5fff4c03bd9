"""Predators learn to chase, by the cross-entropy method: try many policies at once, and move towards the best."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skein.gym import VectorEnv

TAG = Path(__file__).resolve().parent.parent / "tag/tag.lua"
Array = NDArray[np.float64]


def make_games(count: int) -> VectorEnv:
    return VectorEnv(TAG, count, action="predator.push", observation="predator.sees", reward="predator.reward",
                     max_ticks=100)


def play(games: VectorEnv, policies: Array | None, seed: int) -> Array:
    """The catches in one episode of each game. A policy is a matrix from what is seen to a push; None is chance."""
    seen, _ = games.reset(seed=seed)
    games.action_space.seed(seed)
    catches = np.zeros(games.num_envs)
    while True:
        pushes = games.action_space.sample() if policies is None else np.clip(seen @ policies, -1, 1)
        seen, rewards, _, out_of_time, _ = games.step(pushes)
        catches += rewards
        if out_of_time.all():
            return catches


def learn(games: VectorEnv, generations: int) -> Array:
    random = np.random.default_rng(1)
    mean, spread = np.zeros((2, 2)), np.ones((2, 2))
    for generation in range(generations):
        policies = random.normal(mean, spread, (games.num_envs, 2, 2))
        catches = play(games, policies, seed=generation * games.num_envs)
        best = policies[np.argsort(catches)[-games.num_envs // 4:]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.05
        print(f"generation {generation + 1}: {catches.mean():.1f} catches a game")
    return mean


def compare(games: VectorEnv, policy: Array) -> tuple[float, float]:
    """The mean catches of chance and of the policy, on seeds that learning never met."""
    unseen = 1_000_000
    return float(play(games, None, unseen).mean()), float(play(games, policy, unseen).mean())


if __name__ == "__main__":
    tag = make_games(64)
    by_chance, learned = compare(tag, learn(tag, generations=12))
    print(f"By chance: {by_chance:.1f} catches a game. With the learned policy: {learned:.1f}.")
