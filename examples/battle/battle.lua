-- Two armies of infantry, tanks and siege engines. army.lua has the rules, which are the same for both. What each side
-- thinks is a file in ai/: write your own, and pit it against ours with --set red=NAME.
local sk = require "skein"
local army = require "army"

local p = sk.params {
  red = { "coordinated", doc = "the file in ai/ that leads the red army" },
  blue = { "alone", doc = "the file in ai/ that leads the blue army" },
  units = { 400, min = 40, max = 200000, step = 40, doc = "in both armies together" },
  reinforce = { false, doc = "new squads make up for losses, and the battle never ends" },
  at_once = { false, doc = "units think all at once, on every core" },
}

local COLORS = { red = "#ff6b5e", blue = "#5eb1ff" }
local Ground = sk.map("ground", "field.map", { rough = false })

sk.setup(function()
  for square in Ground:all() do
    for beside in Ground:around(square, 1) do square.rough = square.rough or beside.blocked end
  end
end)

-- The map stays as it is, so a larger army is made of smaller units.
local red, blue = army.declare(Ground, math.min(1, math.sqrt(400 / p.units)), p.units / 2)

for _, side in ipairs { red, blue } do
  local ai = require("ai." .. p[side.name])(side)
  local orders = ai.orders or {}
  orders.move, orders.attack = army.move, army.attack
  side.Unit:mind { idle = ai.idle, orders = orders, at_once = p.at_once }
  if ai.squad then side.Squad:mind(ai.squad) end
  if ai.master then side.Master:mind(ai.master) end
  sk.metric(side.name .. "_left", function() return side.Unit:count() end, { color = COLORS[side.name] })
end

sk.module "referee" {
  every = 4, compiled = false,
  run = function()
    if p.reinforce then
      red.reinforce()
      blue.reinforce()
    elseif red.Unit:count() == 0 or blue.Unit:count() == 0 then
      sk.stop()
    end
  end,
}

local view = { ground = { color = { field = "blocked", palette = { "#1d2a20", "#6b6558" } } } }
for side, color in pairs(COLORS) do
  view[side] = {
    color = color, orders = { point = "move", [side == "red" and "blue" or "red"] = "attack" },
    { where = { class = "infantry" }, shape = "circle", size = 0.6 * red.scale },
    { where = { class = "tank" }, shape = "square", size = 0.9 * red.scale },
    { where = { class = "siege" }, shape = "triangle", size = 1.2 * red.scale },
  }
  view[side .. "_shell"] = { shape = "circle", color = "gold", size = 0.3 * red.scale }
  view[side .. "_squad"], view[side .. "_master"] = false, false
end
sk.view(view)
