"""sk.network as a model sees it, compiled and not. tests/maps checks the searches themselves."""

import pytest
from runs import COMPILED, DETOURS, TRACED, Way

INTERPRETED_DETOURS = [Way(compile=False, trace=False, detour=detour) for detour in DETOURS]
KINDS = """
    local Road = sk.kind("road", { from = sk.ref "town", to = sk.ref "town", minutes = 1, name = "string" })
    local Town = sk.kind("town", { pos = box })
    local function road(from, to, minutes)
      return Road:spawn { from = Town:get(from), to = Town:get(to), minutes = minutes }
    end
    sk.setup(function() Town:spawn(5, function(me) me.pos = box:random_point() end) end)
"""
TOWNS = KINDS + """
    local net = sk.network(Road, { from = "from", to = "to", cost = "minutes" })
    local function minutes(from, to) return (select(2, net:path(Town:get(from), Town:get(to)))) end
"""


def test_path_gives_links_and_their_cost(holds):
    holds(TOWNS + """
        once(function()
          local slow, first, second = road(1, 3, 9), road(1, 2, 0), road(2, 3, 2.5)
          local links, cost = net:path(Town:get(1), Town:get(3))
          assert(#links == 2 and links[1] == first and links[2] == second and cost == 2.5)
          local link, onward = net:toward(Town:get(1), Town:get(3))
          assert(link == first and onward == Town:get(2))

          assert(net:path(Town:get(3), Town:get(1)) == nil and net:toward(Town:get(3), Town:get(1)) == nil)
          assert(net:path(Town:get(1), Town:get(5)) == nil and net:toward(Town:get(5), Town:get(1)) == nil)
          for town in Town:all() do
            links, cost = net:path(town, town)
            assert(#links == 0 and cost == 0 and net:toward(town, town) == nil)
          end
        end)""")


def test_both_ways_and_no_cost(holds):
    holds(KINDS + """
        local net = sk.network(Road, { both_ways = true })
        once(function()
          local first, second = road(1, 2, 50), road(3, 2, 50)
          local links, cost = net:path(Town:get(3), Town:get(1))
          assert(links[1] == second and links[2] == first and cost == 2)
          local link, onward = net:toward(Town:get(2), Town:get(1))
          assert(link == first and onward == Town:get(1))
        end)""")


def test_it_follows_every_edit_within_a_rule(holds):
    holds(TOWNS + """
        once(function()
          assert(minutes(1, 3) == nil)
          local direct = road(1, 3, 9)
          assert(minutes(1, 3) == 9)
          local first, second = road(1, 2, 1), road(2, 3, 1)
          assert(minutes(1, 3) == 2)
          sk.add(second, "minutes", 3)
          assert(minutes(1, 3) == 5)
          second.minutes = math.huge
          assert(minutes(1, 3) == 9)
          second.minutes, second.to = 1, nil
          assert(minutes(1, 3) == 9)
          second.to = Town:get(3)
          assert(minutes(1, 3) == 2)
          Town:get(2):die()
          assert(minutes(1, 3) == 9)
          direct:die()
          assert(minutes(1, 3) == nil)
        end)""", ways=(COMPILED, TRACED))


def test_it_follows_edits_made_all_at_once_when_their_module_ends(holds):
    holds(TOWNS + """
        sk.setup(function() road(1, 2, 4) road(2, 3, 4) end)
        each(Road, function(me) me.minutes = 1 assert(minutes(1, 3) == 8) end)
        each(Road, function(me) sk.add(me, "minutes", 2) assert(minutes(1, 3) == 2) end)
        each(Town, function(me) if me.id == 1 then road(1, 3, 5) end assert(minutes(1, 3) == 6) end)
        each(Road, function(me) if me.id == 3 then me:die() end assert(minutes(1, 3) == 5) end)
        each(Town, function(me) if me.id == 2 then me:die() end assert(minutes(1, 3) == 6) end)
        once(function() Town:spawn { pos = vec2(1, 1) } assert(minutes(1, 3) == nil and minutes(1, 6) == nil) end)""")


def test_ties_go_to_the_lowest_id_wherever_slots_and_rows_lie(holds):
    holds(TOWNS + """
        sk.setup(function() road(4, 5, 1) road(1, 2, 1) end)
        once(function() Road:get(1):die() end)
        once(function()
          road(1, 2, 1) -- It takes the first slot.
          assert(net:toward(Town:get(1), Town:get(2)).id == 2)
        end)""")


def test_cells_can_be_nodes(holds):
    holds("""
        local Patch = sk.cells("patch", box, {})
        local Lane = sk.kind("lane", { a = sk.ref "patch", b = sk.ref "patch", toll = "q16" })
        local net = sk.network(Lane, { from = "a", to = "b", cost = "toll" })
        once(function()
          for id = 1, 99 do Lane:spawn { a = Patch:get(id), b = Patch:get(id + 1), toll = 0.5 } end
          assert(select(2, net:path(Patch:get(1), Patch:get(100))) == 49.5)
        end)""")


def test_cars_take_the_cheapest_way_on_a_network_that_keeps_changing(holds):
    end = holds(TOWNS + """
        local Car = sk.kind("car", { at = sk.ref "town", goal = sk.ref "town" })
        local g = sk.globals { trips = 0, checked = 0 }
        local function build() Road:spawn { from = Town:random(), to = Town:random(), minutes = math.random(0, 4) } end
        sk.setup(function()
          Town:spawn(35, function(me) me.pos = box:random_point() end)
          for _ = 1, 110 do build() end
          Car:spawn(60)
        end)
        each(Town, function(me) -- It makes rows move.
          for _ in Town:near(me, 1) do me.pos = box:random_point() end
        end)
        each(Car, function(me)
          if not (me.at and me.goal) then me.at, me.goal = Town:random(), Town:random() end
          local link, onward = net:toward(me.at, me.goal)
          if not link then me.goal = nil return end
          local before, after = select(2, net:path(me.at, me.goal)), select(2, net:path(onward, me.goal))
          assert(before == link.minutes + after)
          sk.keep_max(link, "minutes", math.random(0, 2))
          me.at = onward
          if onward == me.goal then sk.add(g, "trips", 1) end
        end)
        once(function()
          Road:random():die()
          if sk.tick() % 4 == 0 then Town:random():die() Town:spawn { pos = box:random_point() } end
          build() build()
        end, { compiled = false })
        once(function()
          local start = Town:random()
          local least = { [start] = 0 }
          for _ = 1, Town:count() do
            for road in Road:all(function(road) return road.from and road.to and least[road.from] end) do
              least[road.to] = math.min(least[road.to] or math.huge, least[road.from] + road.minutes)
            end
          end
          for town in Town:all() do
            assert(select(2, net:path(start, town)) == least[town])
            if least[town] then g.checked = g.checked + 1 end
          end
        end, { compiled = false })
        sk.metric("trips", function() return g.trips end)
        sk.metric("checked", function() return g.checked end)""",
                ticks=12, ways=(Way(threads=3), *INTERPRETED_DETOURS))
    assert end["trips"] > 40 and end["checked"] > 150


@pytest.mark.parametrize("line, words", [
    ("sk.network(3)", "sk.network needs a kind of links, not 3"),
    ("sk.network(box)", "sk.network needs a kind of links, not a space"),
    ("sk.network(Town)", "town has no field 'from'"),
    ('sk.network(Road, { form = "from" })', "did you mean 'from'?"),
    ('sk.network(Road, { to = "minutes" })', "'to' of sk.network must name a field that is one sk.ref"),
    ('sk.network(Road, { to = "from" })', "are both field 'from' of road"),
    ('sk.network(Road, { cost = "name" })', "one number, and field 'name' of road is string"),
    ('sk.network(sk.kind("k", { from = sk.ref "town", to = sk.ref "road" }))', "must be of one kind"),
    ("once(function() net:toward(Town:get(1), nil) end)", "toward needs two nodes, each a town, not nil"),
    ("once(function() net:path(road(1, 2, 1), Town:get(1)) end)", "path needs two nodes, each a town, not a"),
    ("once(function() road(1, 2, 1) road(3, 4, -1) net:path(Town:get(1), Town:get(2)) end)",
     "the cost of road/2 is -1, in its field 'minutes'"),
    ("once(function() road(1, 2, 0 / 0) net:toward(Town:get(1), Town:get(2)) end)", "the cost of road/1 is nan"),
])
def test_mistakes_are_refused(refused, line, words):
    refused(TOWNS + line + " -- here", words)
