-- What skein.steer and skein.group need to know of any agent or kind, and a model has no need to ask.
local calls = require "skein.private.core.calls"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"

local M = { check_options = messages.check_options, fail = intrinsics.fail, dimensions_of = vector.dimensions_of }
M.offer = calls.offer

local function placed(agent)
  local meta = intrinsics.meta_of(agent)
  if not (meta and meta.kind and meta.kind.space) then
    intrinsics.fail("steering needs an agent that has a position, not " .. messages.describe(agent))
  end
  return meta
end

---@param agent Agent
---@return Vector
function M.position_of(agent) return placed(agent).position_of(agent) end

---@param agent Agent
---@param place Vector|Agent
---@return Vector
function M.offset_to(agent, place) return placed(agent).kind.space.public:offset(agent, place) end

---@param agent Agent
---@param position Vector
function M.move_to(agent, position)
  local meta = placed(agent)
  fields.set(meta.kind.position, meta, agent, position)
end

---The length of an axis of the agent's space, or nil if it wraps, and where the axis starts.
---@param agent Agent
---@param axis integer
---@return number? size
---@return number origin
function M.edge(agent, axis)
  local along = placed(agent).kind.space[axis]
  return not along.wraps and along.size or nil, along.origin
end

---Refuses a table of options that has an unknown key. It costs nothing compiled.
---@param owner string
---@param given table
---@param known table<string, boolean>
function M.check_keys(owner, given, known)
  if type(given) ~= "table" then intrinsics.fail(owner .. " needs options, not " .. messages.describe(given)) end
  local function check(name)
    if known[name] ~= nil then return end
    intrinsics.refuse(intrinsics.at_compile_time(messages.unknown, owner, "option", name, known))
  end
  if intrinsics.compiling() then return intrinsics.each(given, check) end
  for name in pairs(given) do check(name) end
end

---@class Shape  Of a kind.
---@field dimensions integer?  nil unless it has a position of its own
---@field is_map boolean
---@field components table<string, integer>  of each field that holds numbers

---@param public any
---@return Shape?  nil for anything but a kind
function M.shape_of(public)
  local kind = model.inner[public]
  if not (kind and kind.role) then return nil end
  local components = {}
  for name, field in pairs(kind.fields) do
    if types.NUMBERS[field.element] and not field.length then components[name] = field.components end
  end
  return {
    dimensions = kind.position and kind.space.dimensions, is_map = kind.map_index ~= nil, components = components,
  }
end

---@param Kind table
---@param Other table
---@return boolean
function M.share_a_space(Kind, Other) return model.inner[Kind].space == model.inner[Other].space end

---@param agent Agent
---@param Kind table
---@return boolean
function M.is_of(agent, Kind) return intrinsics.meta_of(agent).kind.public == Kind end

names.give_all("placement", M)
return M
