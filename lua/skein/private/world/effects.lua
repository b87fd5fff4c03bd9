-- Changes to others, and deaths: at once where agents take turns, and put off where they act all at once.
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, touch, current = intrinsics.C, intrinsics.worker, intrinsics.touch, intrinsics.current
local fail, refuse, describe = intrinsics.fail, intrinsics.refuse, messages.describe

-- world::Effect::Op
local ADD, KEEP_MIN, KEEP_MAX, CLAIM, KILL = 0, 1, 2, 3, 4

---Set by minds/turns.lua.
---@type fun(kind: Kind, row: integer)
M.before_death_by_mind = nil

---@param agent any
---@param call string
---@return table meta
function M.meta_of_agent(agent, call)
  local meta = intrinsics.meta_of(agent)
  if not (meta and meta.kind) then fail(call .. " needs an agent, not " .. describe(agent)) end
  return meta
end

-- Finding the line is slow in LuaJIT, and matters only for a sum that may not fit.
local function site_for(owner)
  if owner.element ~= nil and owner.element ~= "f64" and owner.element ~= "ref" then return intrinsics.site() end
  return -1
end

local function put_off(op, owner, component, row, value)
  if C.effect(worker, op, owner.resource, component, row, value, current().id, site_for(owner)) == 0 then
    fail("too many effects in one module\nIs this in a loop that never ends?")
  end
end

local function combined(op, held, value)
  if op == ADD then return held + value end
  if op == KEEP_MIN then return value < held and value or held end
  return value > held and value or held
end

local function change(op, call, target, name, value)
  local meta = M.meta_of_agent(target, call)
  local field = fields.named(meta.kind, name)
  fields.must_not_be_pure()
  if field.length or not types.NUMBERS[field.element] then
    refuse(call .. " needs a number or a vector field, not " .. field.label)
  end
  fields.must_not_be_read_only(field)
  local components = field.components
  if (vector.dimensions_of(value) or type(value) == "number" and 1) ~= components then
    types.misfit(field, value, components == 1 and "a number" or components == 2 and "a vec2" or "a vec3")
  end
  if current().deferred and not meta.unborn then
    local row = rows.of(meta, target)
    touch(field, intrinsics.EFFECT)
    for i = 1, components do
      local part = components == 1 and value or value[i]
      if field.space and part - part ~= 0 then
        fail(field.label .. " is a position, which cannot be NaN or infinite")
      end
      put_off(op, field, i - 1, row, part)
    end
    return
  end
  local held = fields.get(field, meta, target)
  if components == 1 then return fields.set(field, meta, target, combined(op, held, value)) end
  local z = components == 3 and combined(op, held[3], value[3])
  fields.set(field, meta, target, vector.make(components, combined(op, held[1], value[1]),
    combined(op, held[2], value[2]), z))
end

---@param target Agent
---@param name string
---@param value number|Vector
function M.add(target, name, value) change(ADD, "sk.add", target, name, value) end

---@param target Agent
---@param name string
---@param value number|Vector
function M.keep_min(target, name, value) change(KEEP_MIN, "sk.keep_min", target, name, value) end

---@param target Agent
---@param name string
---@param value number|Vector
function M.keep_max(target, name, value) change(KEEP_MAX, "sk.keep_max", target, name, value) end

---@param target Agent
---@param name string
function M.claim(target, name)
  local meta, now = M.meta_of_agent(target, "sk.claim"), current()
  local field = fields.named(meta.kind, name)
  fields.must_not_be_pure()
  if field.length or field.element ~= "ref" then refuse("sk.claim needs a ref field, not " .. field.label) end
  if not now.me then refuse("sk.claim needs a claimant: call it from a module with 'each'") end
  if not now.deferred or meta.unborn then return fields.set(field, meta, target, now.me) end
  touch(field, intrinsics.EFFECT)
  put_off(CLAIM, field, 0, rows.of(meta, target), fields.encode(field, now.me))
end

---@param agent Agent
function M.die(agent)
  local meta, now = M.meta_of_agent(agent, "die"), current()
  local kind = meta.kind
  fields.must_not_be_pure()
  if kind.fixed_count then refuse("the members of '" .. kind.name .. "' are fixed, and cannot die") end
  local row = rows.find(meta, agent)
  touch(kind, intrinsics.DEATH)
  if meta.held and row < 0 then return end
  if not intrinsics.compiling() and now.mind and rows.is_alive(kind, row) then M.before_death_by_mind(kind, row) end
  if not now.deferred then return C.kill(worker, kind.index, row) end
  if meta.own then now.died = true end
  put_off(KILL, kind, 0, row, 0)
end

---@param agent Agent
---@return boolean
function M.alive(agent)
  local meta = M.meta_of_agent(agent, "alive")
  if meta.unborn then return true end
  if meta.own then return not current().died end
  local row = rows.find(meta, agent)
  return (not meta.held or row >= 0) and rows.is_alive(meta.kind, row)
end

return M
