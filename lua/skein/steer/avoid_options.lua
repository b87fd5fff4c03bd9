-- Checks what steer.avoid is given.
local placement = require "skein.private.host.placement"

---@class AvoidOptions
---@field radius number|string  or the name of a field that holds each unit's own
---@field max_radius number?    with such a field, the most that it holds
---@field max_speed number      the longest step in a tick
---@field map table?            from sk.map
---@field goal string?          the name of a field that holds where each unit is bound
---@field exit string?          the name of a field that holds where a link is to take it, or zero

---@class Crowd
---@field kinds table[]
---@field radius number  the greatest
---@field radius_field string?
---@field goal_field string?
---@field exit_field string?
---@field max_speed number
---@field map table?

local OPTIONS = {
  radius = "number|string", max_radius = "number", max_speed = "number", map = "any", goal = "string", exit = "string",
}

local function must(holds, complaint)
  if not holds then placement.fail("steer.avoid: " .. complaint) end
end

local function positive(options, name)
  local value = options[name]
  must(value and value > 0 and value < math.huge, name .. " must be a number above 0, not " .. tostring(value))
  return value
end

local function kinds_of(given)
  local is_list = type(given) == "table" and not placement.shape_of(given)
  local kinds, is_listed = {}, {}
  for i, Unit in ipairs(is_list and given or { given }) do
    local shape = placement.shape_of(Unit)
    local which = is_list and ("item %d of the first argument"):format(i) or "the first argument"
    must(shape and shape.dimensions == 2, which .. " must be a kind with a position in a 2D space")
    must(not is_listed[Unit], ("kind '%s' is listed twice"):format(Unit.name))
    kinds[i], is_listed[Unit] = Unit, true
    must(placement.share_a_space(Unit, kinds[1]),
      ("kinds '%s' and '%s' are in different spaces"):format(kinds[1].name, Unit.name))
  end
  must(#kinds > 0, "the first argument must be a kind with a position in a 2D space, or a list of such kinds")
  for key in pairs(is_list and given or {}) do
    must(kinds[key], "the first argument must be a plain list of kinds, with no nil in it and no names")
  end
  return kinds
end

local function must_have(Unit, name, components)
  local complaint = components == 2 and "kind '%s' needs a vec2 field '%s'" or "kind '%s' has no number field '%s'"
  must(placement.shape_of(Unit).components[name] == components, complaint:format(Unit.name, name))
end

---@param given table a kind, or a list of them
---@param options AvoidOptions
---@return Crowd
return function(given, options)
  local kinds = kinds_of(given)
  placement.check_options("steer.avoid", options, OPTIONS)
  local field = type(options.radius) == "string" and options.radius or nil
  for _, Unit in ipairs(kinds) do
    must_have(Unit, "want", 2)
    must_have(Unit, "vel", 2)
    if field then must_have(Unit, field, 1) end
    if options.goal then must_have(Unit, options.goal, 2) end
    if options.exit then must_have(Unit, options.exit, 2) end
  end
  must(field or not options.max_radius, "max_radius is only for a radius that names a field")
  must(options.map == nil or (placement.shape_of(options.map) or {}).is_map, "map must come from sk.map")

  return {
    kinds = kinds,
    radius = positive(options, field and "max_radius" or "radius"),
    radius_field = field,
    goal_field = options.goal,
    exit_field = options.exit,
    max_speed = positive(options, "max_speed"),
    map = options.map,
  }
end
