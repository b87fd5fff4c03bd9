"""A run that spends its time inside the library's own calls can be stopped."""

import pytest
from conftest import PRELUDE
from runs import COMPILED, TRACED

CROWD = """
    local wide = sk.space { size = { 1000, 1000 } }
    local Cell = sk.cells("cell", wide, { x = 0 })
    local A = sk.kind("a", { pos = wide, x = 0, boss = sk.ref "a" })
    sk.setup(function()
      local boss = A:spawn { pos = vec2(0, 0) }
      A:spawn(200000, function(me, i) me.pos, me.x, me.boss = boss.pos, i, boss end)
    end)
"""


# Each would take minutes or hours, in one pass over the agents.
@pytest.mark.parametrize("way", [COMPILED, TRACED], ids=["compiled", "traced"])
@pytest.mark.parametrize("statement", [
    "me.x = A:count(function(a) return A:count(function(b) return b.x > a.x + me.x end) > 0 end)",
    "me.x = Cell:sum('x')",
    "me.x = Cell:random(function(cell) return cell.x > me.x end) and 1 or 0",
    "me.x = A:random_on(Cell:at(me), function(a) return a.x < 0 end) and 1 or 0",
    "for _ in Cell:around(me, 1000, function(cell) return cell.x > 0 end) do me.x = 0 end",
])
def test_the_timeout_is_heard(runner, way, statement):
    source = CROWD + f"each(A, function(me) {statement} end, {{ turns = 'id' }})"
    fault = runner.run(PRELUDE + source, way, ticks=1, timeout=0.4)["fault"]
    assert fault["cause"].startswith("timeout")
