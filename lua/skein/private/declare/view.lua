-- How each kind is drawn. It never affects a run. It is checked as loading ends, when every field is known.
local colors = require "skein.private.declare.view_colors"
local intrinsics = require "skein.private.core.intrinsics"
local keys = require "skein.private.declare.view_keys"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"

local M = {}
local describe, unknown = messages.describe, messages.unknown

---Goes to the viewer as JSON: `View` in viewer/src/protocol.ts.
M.settings = {}

local SCENE_OPTIONS = { background = "string|table", up = "string", zoom = "number" }
local UPS = { y = true, ["-y"] = true, z = true }

---@param blame Blame
---@param part string
---@return Blame
local function within(blame, part)
  return function(message) blame(part .. ": " .. message) end
end

---@param blame Blame
---@return table<string, string>?
local function orders_of(given, kind, blame)
  if given == nil then return nil end
  if type(given) ~= "table" then blame('it needs a table such as { point = "move" }, not ' .. describe(given)) end
  local targets = model.kinds_of_agents()
  local orders = {}
  for _, target in ipairs(messages.sorted_keys(given)) do
    if target ~= "point" and not targets[target] then
      blame(unknown("the model", "kind", target, targets, { point = true }))
    end
    if type(given[target]) ~= "string" then blame("an order goes by its name, not " .. describe(given[target])) end
    if not kind.brain then blame(("kind '%s' has no mind, so it takes no orders"):format(kind.name)) end
    if not kind.brain.handlers[given[target]] then
      blame(unknown(kind.name, "order", given[target], kind.brain.handlers))
    end
    orders[target] = given[target]
  end
  return next(orders) and orders
end

---Adds the keys of `given` to `layer`. A kind's own table may also hold its layers and its orders.
---@param kind Kind
---@param blame Blame
local function read_layer(layer, given, kind, blame, is_outer)
  if type(given) ~= "table" then blame("it needs a table, or false to hide it, not " .. describe(given)) end
  for _, key in ipairs(messages.sorted_keys(given)) do
    if keys[key] then
      layer[key] = keys[key](given[key], kind, within(blame, key))
    elseif not is_outer and key == "orders" then
      blame("'orders' is for the whole kind, so it goes outside its layers")
    elseif not (is_outer and (key == "orders" or type(key) == "number")) then
      blame(unknown("a view", "key", key, keys, { orders = true }))
    end
  end
  if layer.triangles and (layer.links or layer.shape) then blame("triangles need a layer of their own") end
end

---@param kind Kind
---@param blame Blame
---@return table|false
local function view_of(given, kind, blame)
  if given == false then return false end
  local layers = {}
  local position
  -- With no list of layers, the kind's own keys are its one layer. With one, they are every layer's defaults.
  local count = type(given) == "table" and math.max(#given, 1) or 1
  for i = 1, count do
    local layer = {}
    read_layer(layer, given, kind, blame, true)
    if given[i] ~= nil then read_layer(layer, given[i], kind, within(blame, "layer " .. i)) end
    position = position or layer.position
    if layer.position and layer.position ~= position then blame("all of a kind's layers share one position") end
    layers[i] = layer
  end
  return { layers = layers, orders = orders_of(given.orders, kind, within(blame, "orders")) }
end

---@param scene { background: any, up: string?, zoom: number? }
---@param blame Blame
local function read_scene(scene, blame)
  if scene.up and not UPS[scene.up] then blame("'up' is \"y\", \"-y\" or \"z\", not " .. describe(scene.up)) end
  if scene.background and not colors.css(scene.background) then
    blame(describe(scene.background) .. " is not a colour")
  end
  if scene.zoom and not (scene.zoom > 0 and scene.zoom < math.huge) then blame("'zoom' must be above 0") end
  M.settings.zoom = scene.zoom or M.settings.zoom
  M.settings.up = scene.up or M.settings.up
  M.settings.background = colors.css(scene.background) or M.settings.background
end

---@param layer any
local function check_lists_of_layer(layer)
  if type(layer) ~= "table" then return end
  messages.check_list("'links' of sk.view", layer.links)
  for _, key in ipairs { "color", "size" } do
    local given = type(layer[key]) == "table" and layer[key] or {}
    if #given > 0 then messages.check_list("a colour", given) end
    messages.check_list("'range' of sk.view", given.range)
    messages.check_list("'to' of sk.view", given.to)
    local palette = type(given.palette) == "table" and given.palette or {}
    for _, name in ipairs(messages.sorted_keys(palette)) do messages.check_list("a colour", palette[name]) end
  end
end

---Warns of the keys that a kind's view would ignore. That cannot wait until loading ends, as it needs the line.
---@param given any
local function check_lists(given)
  if type(given) ~= "table" then return end
  check_lists_of_layer(given)
  local layers = {}
  for _, key in ipairs(messages.sorted_keys(given)) do
    if type(key) == "number" then
      layers[key] = given[key]
      check_lists_of_layer(given[key])
    end
  end
  messages.check_list("a view with layers", layers)
end

---@param given table<string, table|false>
---@param scene { background: any, up: string?, zoom: number? }?
function M.declare(given, scene)
  model.must_be_loading("sk.view")
  local here = model.blame_here()
  if type(given) ~= "table" then here("sk.view needs a table, not " .. describe(given)) end
  local blame = within(here, "sk.view")
  messages.check_options("sk.view's scene", scene or {}, SCENE_OPTIONS)
  read_scene(scene or {}, blame)
  messages.check_list("a colour", scene and scene.background)
  for _, name in ipairs(messages.sorted_keys(given)) do check_lists(given[name]) end
  model.when_loaded(function()
    local kinds = model.kinds_of_agents()
    for _, name in ipairs(messages.sorted_keys(given)) do
      local kind = kinds[name] or blame(unknown("the model", "kind", name, kinds))
      M.settings.kinds = M.settings.kinds or {}
      M.settings.kinds[name] = view_of(given[name], kind, within(blame, name))
    end
  end)
end

---The first release ignored a metric's options, so a wrong colour is only warned of.
---@param name string
---@param given any
function M.color_metric(name, given)
  if given == nil then return end
  local color = colors.css(given)
  intrinsics.warn_if(not color, ("metric '%s': %s is not a colour"):format(name, describe(given)))
  if not color then return end
  M.settings.metrics = M.settings.metrics or {}
  M.settings.metrics[name] = color
end

return M
