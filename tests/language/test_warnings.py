"""A metric that changes Lua's state is warned of where that can change the run, and only there."""

import pytest
from conftest import PRELUDE
from runs import COMPILED, INTERPRETED

SHARED = """
local g, prices, calls = sk.globals { x = 0 }, { 3, 1, 2 }, 0
local book = { rows = { { price = 1 } } }
once(function() g.x = g.x + prices[1] + calls + book.rows[1].price + (bonus or 0) end)
"""


@pytest.fixture(params=[COMPILED, INTERPRETED], ids=["compiled", "interpreted"])
def warnings(request, runner):
    def run(source):
        found = runner.run(PRELUDE + source, request.param, ticks=4)
        assert found["fault"] is None
        return [warning for warning in found["warnings"] if "metric 'm' is not compiled" not in warning
                and "metric 'm' ran partly" not in warning]
    return run


@pytest.mark.parametrize("metric", [
    'sk.metric("m", function()\n table.sort(prices) -- here\n return prices[2] end)',
    'local function median(list)\n table.sort(list) -- here\n return list[2] end\n'
    'sk.metric("m", function() return median(prices) end)',
    'sk.metric("m", function()\n calls = calls + 1 -- here\n end)',
    'sk.metric("m", function()\n if sk.tick() == 3 then bonus = 1 end -- here\n end)',
    'sk.metric("m", function() -- here\n for _, row in ipairs(book.rows) do row.price = 2 end end)',
])
def test_a_metric_that_changes_what_a_module_reads_is_warned_of_once(warnings, metric):
    source = SHARED + metric
    (line,) = [number for number, text in enumerate(source.splitlines(), 1) if text.endswith("-- here")]
    (warning,) = warnings(source)
    assert warning.startswith(f"model.lua:{line}: warning: metric 'm' changes a Lua table or variable")


def test_so_is_one_that_changes_what_a_mind_reads(warnings):
    (warning,) = warnings("""local A, prices = sk.kind("a", { x = 0 }), { 3, 1, 2 }
        A:mind { orders = { buy = function(me) me.x = prices[1] end } }
        sk.metric("m", function() table.sort(prices) end)""")
    assert warning.startswith("model.lua:3: warning: metric 'm' changes")


@pytest.mark.parametrize("metric", [
    'local peak = 0 sk.metric("m", function() peak = math.max(peak, g.x) return peak end)',
    'sk.metric("m", function() local copy = { unpack(prices) } table.sort(copy) return copy[2] end)',
    'sk.metric("m", function() local seen = {} for k in pairs(book) do seen[k] = next(prices) end seen[g] = 1 end)',
    'sk.metric("m", function() return sk.get("globals/x") + #tostring(g) + sk.values(g).x end)',
])
def test_a_metric_that_keeps_to_its_own_is_not(warnings, metric):
    assert warnings(SHARED + metric) == []


@pytest.mark.parametrize("options, warned", [("", True), (", { compiled = false }", False)])
def test_a_metric_that_is_not_compiled_is_warned_of_unless_it_says_so(runner, options, warned):
    source = f'{PRELUDE} sk.metric("m", function() return #tostring(sk.tick()) end{options})'
    warnings = runner.run(source, COMPILED, ticks=2)["warnings"]
    assert ["metric 'm' is not compiled" in warning for warning in warnings] == ([True] if warned else [])
