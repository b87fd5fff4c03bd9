-- Changes to others, and deaths: at once where agents take turns, and put off where they act all at once.
local abi = require "skein.private.core.abi"
local fields = require "skein.private.world.fields"
local fitting = require "skein.private.world.fitting"
local intrinsics = require "skein.private.core.intrinsics"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, touch, current = intrinsics.C, intrinsics.worker, intrinsics.touch, intrinsics.current
local fail, refuse = intrinsics.fail, intrinsics.refuse
local ADD, KEEP_MIN, KEEP_MAX = abi.effect.ADD, abi.effect.KEEP_MIN, abi.effect.KEEP_MAX
local CLAIM, KILL, NO_SITE = abi.effect.CLAIM, abi.effect.KILL, abi.effect.NO_SITE
local EFFECT, DEATH = abi.touch.EFFECT, abi.touch.DEATH

-- Finding the line is slow in LuaJIT, and matters only for a sum that may not fit.
local function site_for(owner)
  if owner.element ~= nil and owner.element ~= "f64" and owner.element ~= "ref" then return intrinsics.site() end
  return NO_SITE
end

---Logs an effect under the running agent's id, by which the engine orders them all as the rule ends.
---@param op integer
---@param owner Field|Kind  the kind, for a death
---@param component integer  from 0
---@param row integer
---@param value number
local function put_off(op, owner, component, row, value)
  local log = intrinsics.compiling() and C.effects or C.effect -- A kernel makes one call for all its lanes.
  local logged = log(worker, op, owner.resource, component, row, value, current().id, site_for(owner))
  if logged == 0 then fail("too many effects in one module\nIs this in a loop that never ends?") end
end

local function combined(op, held, value)
  if op == ADD then return held + value end
  if op == KEEP_MIN then return value < held and value or held end
  return value > held and value or held
end

local function change(op, call, target, name, value)
  local meta = rows.meta_of_agent(target, call)
  local field = fields.named(meta.kind, name)
  fields.must_not_be_pure()
  if field.length or not types.NUMBERS[field.element] then
    refuse(call .. " needs a number or a vector field, not " .. field.label)
  end
  fitting.must_not_be_read_only(field)
  local components = field.components
  local given = type(value) == "number" and 1 or vector.dimensions_of(value)
  if given ~= components then fitting.misfit(field, value, fitting.SHAPES[components]) end

  -- Nobody else can see one that is not yet born, so it is changed at once.
  if current().deferred and not meta.unborn then
    local row = rows.of(meta, target)
    touch(field, EFFECT)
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
  local x = combined(op, held[1], value[1])
  local y = combined(op, held[2], value[2])
  local z = components == 3 and combined(op, held[3], value[3])
  fields.set(field, meta, target, vector.make(components, x, y, z))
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
  local now = current()
  local meta = rows.meta_of_agent(target, "sk.claim")
  local field = fields.named(meta.kind, name)
  fields.must_not_be_pure()
  if field.length or field.element ~= "ref" then refuse("sk.claim needs a ref field, not " .. field.label) end
  if not now.me then refuse("sk.claim needs a claimant: call it from a module with 'each'") end

  if not now.deferred or meta.unborn then return fields.set(field, meta, target, now.me) end
  touch(field, EFFECT)
  put_off(CLAIM, field, 0, rows.of(meta, target), fitting.encode(field, now.me))
end

---@param agent Agent
---@param before_mind_kills fun(kind: Kind, row: integer)  called if a mind kills it, while it still lives
function M.kill(agent, before_mind_kills)
  local now = current()
  local meta = rows.meta_of_agent(agent, "die")
  local kind = meta.kind
  fields.must_not_be_pure()
  if kind.fixed_count then refuse("the members of '" .. kind.name .. "' are fixed, and cannot die") end
  local row = rows.find(meta, agent)
  touch(kind, DEATH)
  if meta.held and row < 0 then return end

  if now.mind and rows.is_alive(kind, row) then before_mind_kills(kind, row) end
  if not now.deferred then return C.kill(worker, kind.index, row) end
  if meta.own then now.died = true end
  put_off(KILL, kind, 0, row, 0)
end

---@param agent Agent
---@return boolean
function M.alive(agent)
  local meta = rows.meta_of_agent(agent, "alive")
  if meta.unborn then return true end
  if meta.own then return not current().died end
  local row = rows.find(meta, agent)
  return (not meta.held or row >= 0) and rows.is_alive(meta.kind, row)
end

---Ends the run after this tick.
function M.stop()
  if current().depth > 0 then fields.must_not_be_pure() end
  C.stop(worker)
end

return M
