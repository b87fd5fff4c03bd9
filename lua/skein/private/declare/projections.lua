-- Which space a file of a real place is for, and whether it fits there. docs/places.md gives the rules.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"

local M = {}
local fail = intrinsics.fail

---@class Projection
---@field crs string    the same for all that are equal and have a code
---@field title string

---@class Source  A file, whose coordinates were left as they are.
---@field path string
---@field projection Projection?
---@field low Vector?  nil if it has no points
---@field high Vector?

---The first that had a projection, among those for no space that has one. It decides only what is refused.
---@type Source?
local first_source

---@param call string
---@param given any  the option `space`
---@return Space?  nil if the model has no real place, or the file is for none
function M.space_for(call, given)
  if given == false then return nil end
  if given == nil then
    if #model.places > 1 then
      fail(call .. " needs { space = ... }, since the model has several spaces with an origin or a projection")
    end
    return model.places[1]
  end
  local space = model.inner[given]
  if not (space and space.is_space) then
    fail(("'space' of %s must be a space or false, not %s"):format(call, messages.describe(given)))
  end
  return space
end

---@param low Vector|number[]
---@param high Vector|number[]
local function span_in_words(low, high)
  return ("(%.10g, %.10g) to (%.10g, %.10g)"):format(low[1], low[2], high[1], high[2])
end

---Why a file that lies outside a space is refused.
---@param source Source
---@param space Space
---@return string
function M.lies_elsewhere(source, space)
  local named = source.projection and "is in " .. source.projection.title or "names no projection"
  local way_out = "Check the space's origin and size."
  if source.projection and not space.crs then
    way_out = "Give the space a projection, such as crs = \"EPSG:32632\", and files are brought into it."
  elseif space.crs and not source.projection then
    way_out = "Say what the file is in, as in { crs = \"EPSG:4326\" }."
  end
  local space_span = span_in_words({ space[1].origin, space[2].origin }, { space[1].stop, space[2].stop })
  return ("%s %s, and lies outside the space\nIt spans %s, and the space %s.\n%s")
    :format(source.path, named, span_in_words(source.low, source.high), space_span, way_out)
end

---@param source Source
---@param space Space
local function is_outside(source, space)
  if not source.low then return false end
  for axis = 1, 2 do
    if source.high[axis] < space[axis].origin or source.low[axis] > space[axis].stop then return true end
  end
  return false
end

---@param source Source
---@param blame fun(message: string)
local function check_like_the_others(source, blame)
  first_source = first_source or source
  if first_source.projection.crs == source.projection.crs then return end
  local message = "%s is in %s, but %s is in %s\nDeclare a space with a `crs` first, and both are brought into that."
  blame(message:format(source.path, source.projection.title, first_source.path, first_source.projection.title))
end

---Refuses a file that was not brought into its space's projection, unless it seems to be in it.
---@param source Source
---@param space Space?
---@param blame fun(message: string)
function M.check_fits(source, space, blame)
  if source.projection and space and space.crs then
    local wanted = native.name_projection(space.crs)
    if wanted.crs == source.projection.crs then return end
    blame(("%s is in %s, but the space is in %s\nRead the file after the space is declared, and it is brought into "
      .. "that."):format(source.path, source.projection.title, wanted.title))
  end
  if source.projection then check_like_the_others(source, blame) end
  if space and space.is_place and is_outside(source, space) then blame(M.lies_elsewhere(source, space)) end
end

return M
