-- Every type of field, stored by its owner, by effects and at birth.
local sk = require "skein"
local vec2, vec3 = sk.vec2, sk.vec3

local box = sk.space { size = { 20, 10 }, edges = { "wrap", "clamp" } }
local MOODS = { "calm", "wary", "wild" }
local SPEED = { calm = 1, wary = 3.5, wild = 27 }
local Thing = sk.kind("thing", {
  pos = box, plain = 0.5, single = "f32", fixed = "q16", whole = "i32", byte = "u8", flag = true,
  flat = vec2(1, 2), solid = "vec3",
  flat_single = sk.field { "vec2", of = "f32" }, solid_fixed = sk.field { "vec3", of = "q16" },
  square = sk.field { "vec2", of = "i32" }, colour = sk.field { "vec3", of = "u8" },
  mood = sk.enum(MOODS), friend = sk.ref "thing",
  history = sk.field { sk.array("f32", 3), default = 1.5 }, corners = sk.array("vec2", 2),
  friends = sk.array(sk.ref "thing", 2), moods = sk.array(sk.enum(MOODS), 2), marks = sk.array("bool", 2),
})
local g = sk.globals { total = 0, least = vec2(99, 99), visits = "i32", last = sk.ref "thing" }
local Notes = sk.log("notes", { who = sk.ref "thing", at = "vec2", mood = sk.enum(MOODS), size = "f32" })

sk.setup(function()
  Thing:spawn(600, function(me, i) me.pos, me.plain = box:random_point(), i / 7 end)
  Thing:spawn { pos = vec2(-1, 99), byte = 255, mood = "wild", corners = { vec2(1, 1), vec2(2, 3) } }
end)

sk.module "store" { each = Thing, compiled = true, run = function(me)
  local x = sk.normal(0, 100)
  me.plain, me.single, me.fixed = me.plain / 3 + x, me.single / 3 + x, me.fixed / 3 + x
  me.whole, me.byte, me.flag = math.floor(x * 1000), math.random(0, 200), not me.flag and x > 0
  me.flat, me.solid = me.flat:rotated(x), vec3(x, me.single, me.fixed)
  me.flat_single, me.solid_fixed = me.flat / 3, me.solid / 7
  me.square, me.colour = vec2(me.whole, -me.byte), vec3(me.byte, 0, 255)
  me.mood, me.friend = MOODS[math.random(3)], x > -50 and Thing:random() or nil
  me.pos = me.pos + box:random_direction() * SPEED[me.mood]
  me.history = { x, me.history[1], me.history[2] }
  local slot = sk.tick() % #me.corners + 1
  me.corners[slot], me.friends[slot], me.moods[slot], me.marks[slot] = me.pos, me.friend, me.mood, x < 0
end }

local function affect(me)
  local friend = me.friend
  if not friend then return Notes:add { who = me, at = me.pos, mood = me.mood, size = me.plain } end
  sk.add(friend, "plain", me.plain / 10)
  sk.add(friend, "single", 0.1)
  sk.add(friend, "fixed", 0.1)
  sk.add(friend, "whole", me.byte)
  sk.add(friend, "byte", 1)
  sk.add(friend, "pos", me.flat)
  sk.keep_max(friend, "solid", me.solid)
  sk.keep_min(friend, "flat_single", me.flat)
  sk.add(g, "total", me.history[2])
  sk.add(g, "visits", 1)
  sk.keep_min(g, "least", me.flat)
end

sk.module "affect all at once" { each = Thing, compiled = true, run = function(me)
  affect(me)
  sk.claim(g, "last")
end }
sk.module "affect in turn" { each = Thing, turns = "id", compiled = true, run = affect }

sk.metric("total", function() return g.total end)
sk.metric("history", function()
  return Thing:sum(function(thing)
    local sum = 0
    for i, value in ipairs(thing.history) do sum = sum + i * value end
    return sum
  end)
end)
