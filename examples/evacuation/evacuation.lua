-- Evacuation: an alarm sounds, and everyone in an office makes for the nearest exit. Lock one, and see what it costs.
--   skein run evacuation.lua --log exits=exits.csv
local sk = require "skein"
local steer = require "skein.steer"
local vec2 = sk.vec2

local p = sk.params {
  people = 600,
  pace = { 1.3, min = 0.5, max = 1.6, doc = "the mean walking speed, in metres a second" },
  delay = { 10, min = 0, max = 60, doc = "people set off within this many seconds" },
  locked = { "none", choices = { "none", "west", "east", "south" }, doc = "an exit that is shut" },
}

local SQUARE, TICK = 0.5, 0.1 -- metres, seconds
local RADIUS, TOP_SPEED = 0.2 / SQUARE, 2 * TICK / SQUARE

local EXITS = {
  { name = "west", at = vec2(0.5, 25.5), door = { vec2(1, 24), vec2(1, 25), vec2(1, 26) } },
  { name = "east", at = vec2(95.5, 25.5), door = { vec2(94, 24), vec2(94, 25), vec2(94, 26) } },
  { name = "south", at = vec2(47.5, 55.5), door = { vec2(46, 54), vec2(47, 54), vec2(48, 54) } },
}

local Floor = sk.map("floor", "office.map")
local Exit = sk.enum { "west", "east", "south" }
local Person = sk.kind("person", {
  pos = Floor.space, vel = "vec2", want = "vec2",
  haste = 1, reaction = 0, exit = Exit, goal = "vec2", lost = false,
})
local Exits = sk.log("exits", { person = "i32", exit = Exit, seconds = "f64" })

local function choose_exit(me)
  local shortest = math.huge
  for _, exit in ipairs(EXITS) do
    local _, distance = Floor:path(me.pos, exit.at)
    if distance and distance < shortest then shortest, me.exit, me.goal = distance, exit.name, exit.at end
  end
end

sk.setup(function()
  local places = {}
  for square in Floor:all() do
    if not square.blocked then places[#places + 1] = square.pos end
  end
  assert(p.people <= #places, "the office has room for " .. #places .. " people")
  for _ = 1, p.people do
    local place = table.remove(places, math.random(#places))
    Person:spawn { pos = place, haste = 0.8 + 0.4 * math.random(), reaction = math.random() }
  end
end)

-- Whenever a door is locked or unlocked, everyone thinks again; so does anyone whom it shut on.
local locked
sk.module "doors" {
  compiled = false,
  run = function()
    local changed = p.locked ~= locked
    if not changed and Person:sum("lost") == 0 then return end
    locked = p.locked
    for _, exit in ipairs(EXITS) do
      for _, square in ipairs(exit.door) do Floor:at(square).blocked = exit.name == locked end
    end
    for person in Person:all() do
      if changed or person.lost then choose_exit(person) end
    end
  end,
}

sk.module "walk" {
  each = Person,
  run = function(me)
    local seconds = sk.tick() * TICK
    local way = Floor:toward(me.pos, me.goal)
    me.lost = way == nil
    me.want = way and seconds > me.reaction * p.delay and way * (p.pace * me.haste * TICK / SQUARE) or vec2(0, 0)
    if (me.goal - me.pos):length() < 1.2 then
      Exits:add { person = me.id, exit = me.exit, seconds = seconds }
      me:die()
    end
  end,
}

steer.avoid(Person, { radius = RADIUS, max_speed = TOP_SPEED, map = Floor })

sk.module "finish" {
  run = function()
    if Person:count() == 0 then sk.stop() end
  end,
}

sk.metric("inside", function() return Person:count() end)
sk.metric("speed", function() return Person:mean(function(me) return me.vel:length() * SQUARE / TICK end) end)

sk.view {
  floor = { color = { field = "blocked", palette = { "#1b1f27", "#8a93a5" } } },
  person = { shape = "circle", size = 2 * RADIUS, color = "exit" },
}
