-- Checks what steer.avoid is given.
local placement = require "skein.private.host.placement"

---@class AvoidOptions
---@field radius number|string  or the name of a field that holds each unit's own
---@field max_radius number?    with such a field, the most that it holds
---@field max_speed number      the longest step in a tick
---@field map table?            from sk.map

---@class Crowd
---@field Unit table
---@field radius number  the greatest
---@field radius_field string?
---@field max_speed number
---@field map table?

local OPTIONS = { radius = "number|string", max_radius = "number", max_speed = "number", map = "any" }

local function must(holds, complaint)
  if not holds then placement.fail("steer.avoid: " .. complaint) end
end

local function positive(options, name)
  local value = options[name]
  must(value and value > 0 and value < math.huge, name .. " must be a number above 0, not " .. tostring(value))
  return value
end

---@param Unit table
---@param options AvoidOptions
---@return Crowd
return function(Unit, options)
  local shape = placement.shape_of(Unit)
  must(shape and shape.dimensions == 2, "the first argument must be a kind with a position in a 2D space")
  placement.check_options("steer.avoid", options, OPTIONS)
  for _, name in ipairs { "want", "vel" } do
    must(shape.components[name] == 2, ("kind '%s' needs a vec2 field '%s'"):format(Unit.name, name))
  end

  local field = type(options.radius) == "string" and options.radius or nil
  if field then must(shape.components[field] == 1, ("kind '%s' has no number field '%s'"):format(Unit.name, field)) end
  must(field or not options.max_radius, "max_radius is only for a radius that names a field")
  must(options.map == nil or (placement.shape_of(options.map) or {}).is_map, "map must come from sk.map")

  return {
    Unit = Unit,
    radius = positive(options, field and "max_radius" or "radius"),
    radius_field = field,
    max_speed = positive(options, "max_speed"),
    map = options.map,
  }
end
