"""Two players fight the battle, each on a world of their own, and hear of each other's orders late.

Neither waits. Each goes on as if the other had done nothing, and when an order turns up for a tick that is past, goes
back to that tick and runs forward again with it. Runs are the same to the bit, so they need send only their orders.
"""

import random
from collections import defaultdict
from pathlib import Path
from typing import Any

from skein import Simulation, Snapshot

BATTLE = Path(__file__).resolve().parent.parent / "battle/battle.lua"
MOST_LAG = 8  # In ticks.

Order = dict[str, Any]


def give(world: Simulation, orders: list[Order]) -> None:
    """Orders for one tick arrive in any order, so both peers sort them alike."""
    for order in sorted(orders, key=lambda each: str(each["side"])):
        world.order(order["side"], order["units"], "move", {"vec2": order["to"]}, replace=True)


class Peer:
    def __init__(self, side: str, units: int) -> None:
        self.side = side
        self.world = Simulation(BATTLE, units=units, threads=1, history=False)
        self.orders: dict[int, list[Order]] = defaultdict(list)  # By the tick after which they were given.
        self.snapshots: dict[int, Snapshot] = {}
        self.rollbacks = 0

    def advance(self) -> None:
        tick = self.world.tick
        self.snapshots[tick] = self.world.snapshot()
        self.snapshots.pop(tick - MOST_LAG - 1, None)
        give(self.world, self.orders[tick])
        self.world.step()

    def hear(self, orders: list[Order]) -> None:
        for order in orders:
            self.orders[order["tick"]].append(order)
        now = self.world.tick
        earliest = min((order["tick"] for order in orders), default=now)
        if earliest < now:
            self.rollbacks += 1
            self.world.restore(self.snapshots[earliest])
            for _ in range(earliest, now):
                self.advance()

    def decide(self, dice: random.Random) -> Order:
        """A player picks a few units, as their own world shows them, and sends them to where the first stands."""
        ids, places = self.world.column(self.side, "id"), self.world.column(self.side, "pos")
        rows = dice.sample(range(len(ids)), min(10, len(ids)))
        return {"tick": self.world.tick, "side": self.side, "units": ids[rows].tolist(), "to": places[rows[0]].tolist()}


def play(ticks: int, units: int = 400) -> tuple[Peer, Peer, Simulation]:
    """Gives both peers, and the world of a referee who had every order in time."""
    dice = random.Random(1)
    red, blue = Peer("red", units), Peer("blue", units)
    post: dict[tuple[Peer, int], list[Order]] = defaultdict(list)  # By whom they are for, and when they arrive.
    for tick in range(ticks):
        for peer, other in ((red, blue), (blue, red)):
            peer.hear(post.pop((peer, tick), []))
            if tick < ticks - MOST_LAG and dice.random() < 0.2:
                order = peer.decide(dice)
                peer.hear([order])
                post[other, tick + dice.randint(1, MOST_LAG)].append(order)
            peer.advance()

    referee = Simulation(BATTLE, units=units)
    for tick in range(ticks):
        give(referee, red.orders[tick])
        referee.step()
    return red, blue, referee


if __name__ == "__main__":
    *peers, referee = play(300)
    for each in peers:
        print(f"{each.side} rolled back {each.rollbacks} times, and ends in the state {each.world.state_hash}")
    print(f"With no lag at all, the state is {referee.state_hash}")
