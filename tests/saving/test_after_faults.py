"""Wherever a tick fails, a restore gives a run that goes on as an unbroken one does."""

import pytest

from skein import ModelError, Simulation

# Each place changes all that it can before it fails, so that a restore has something to undo.
MODEL = """local sk = require "skein"
local p = sk.params { fail = 0 }
local g = sk.globals { sum = 0 }
local field = sk.space { size = { 20, 20 }, edges = "wrap" }
local Soil = sk.cells("soil", field, { worn = 0 })
local Ant = sk.kind("ant", { pos = field, food = 0, near = "i32", friend = sk.ref "ant", name = "string" })
local Met = sk.log("met", { ant = sk.ref "ant" })
local PLACES = {}
for i, name in ipairs { PLACE_NAMES } do PLACES[name] = i end
local notes, count = {}, 0

local function is_due(place) return p.fail == PLACES[place] and sk.tick() >= 6 end
local function trip(place) if is_due(place) then error("tripped in " .. place) end end
local function note(me)
  count = count + 1
  notes[count % 7] = { me, count }
  g.sum = (g.sum * 3 + count + math.random(9)) % 1000003
end

Ant:mind {
  idle = function(me)
    sk.defer(function() note(me) trip "deferred" end)
    me.name = "ant " .. count
    me:order("visit", Ant:random())
    sk.wait(1)
  end,
  orders = { visit = function(me, friend)
    sk.defer(function() if not me:alive() then note(me) trip "deferred at death" end end)
    me.friend = friend
    for _ in Ant:near(me, 3) do
      note(me)
      sk.wait(1)
      trip "mind"
      coroutine.wrap(function() note(me) trip "coroutine" end)()
      sk.best({ 1, 2 }, function(n) trip "score" return n end)
      while is_due "timeout in a mind" do count = count + 1 end
    end
  end },
}

sk.module "roam" { each = Ant, run = function(me)
  me.near = 0
  for other in Ant:near(me, 2) do
    me.near = me.near + 1
    sk.add(other, "food", 1)
  end
  me.pos = me.pos + field:random_direction()
  Met:add { ant = me }
  if math.random() < 0.1 then Ant:spawn { pos = me.pos } elseif math.random() < 0.1 then me:die() end
  if me.id > 20 and is_due "all at once" then error "tripped in all at once" end
  if is_due "effects" then sk.add(me, "near", 2 ^ 31 - 1) sk.add(me, "near", 2 ^ 31 - 1) end
  while is_due "timeout in a module" do me.food = me.food + 1 end
end }

sk.module "tread" { each = Ant, turns = "random", run = function(me)
  me.pos = me.pos + field:random_direction()
  Soil:at(me.pos).worn = Ant:count(function(other) return other.food > me.food end)
  if math.random() < 0.05 then me:die() end
  if me.id % 5 == 0 and is_due "turns" then error "tripped in turns" end
end }

sk.module "hatch" { compiled = false, run = function()
  Ant:spawn(3, function(me, i)
    note(g)
    if i == 2 then trip "initialiser" end
    me.pos = field:random_point()
  end)
  for ant in Ant:all() do note(ant) if ant.id > 20 then trip "loop" end end
end }

sk.setup(function() Ant:spawn(60, function(me) me.pos = field:random_point() end) end)
sk.metric("food", function()
  return Ant:sum(function(ant) return is_due "metric" and error "tripped" or ant.food end)
end)
"""
PLACES = ["mind", "coroutine", "score", "deferred", "deferred at death", "all at once", "effects", "turns",
          "initialiser", "loop", "metric", "timeout in a mind", "timeout in a module"]
END = 12


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    file = tmp_path_factory.mktemp("faults") / "ants.lua"
    file.write_text(MODEL.replace("PLACE_NAMES", ", ".join(f'"{place}"' for place in PLACES)))
    return file


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("place", PLACES)
def test_a_restore_undoes_a_fault(model, place, compile):
    unbroken = Simulation(model, threads=1, compile=compile)
    unbroken.step(END)
    is_slow = place.startswith("timeout")
    run = Simulation(model, threads=1, compile=compile, timeout=1 if is_slow else 60)
    run.step(3)
    early = run.snapshot()
    run.step(2)
    late = run.snapshot()

    for snapshot in [early] if is_slow else [late, early]:
        run.restore(snapshot)
        run["params/fail"] = PLACES.index(place) + 1
        with pytest.raises(ModelError, match="timeout" if is_slow else "near" if place == "effects" else "tripped"):
            run.step(END)
        ants = run.table("ant")
        assert len(ants) > 20 and run[f"ant/{ants.index[0]}/food"] == ants["food"].iloc[0]

        run.restore(snapshot)
        run.step(END - run.tick)
        assert run.diff(unbroken) == [] and run.state_hash == unbroken.state_hash
        assert run.metrics().equals(unbroken.metrics()) and run.table("met").equals(unbroken.table("met"))


def test_a_reset_undoes_a_fault_in_setup(tmp_path):
    (tmp_path / "m.lua").write_text("""local sk = require "skein"
        local p, Ant, born = sk.params { most = 9 }, sk.kind("ant", { n = 0 }), 0
        sk.setup(function() Ant:spawn(5, function(me) born = born + 1 me.n = born assert(born < p.most) end) end)""")
    run = Simulation(tmp_path / "m.lua")
    state = run.state_hash
    with pytest.raises(ModelError):
        run.reset(most=3)
    run.reset(most=9)
    assert run.state_hash == state
