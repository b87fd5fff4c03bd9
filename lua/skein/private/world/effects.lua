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
-- The log holds an effect's place in its column in 32 bits.
local LAST_PLACE = 2 ^ 31 - 1

-- Finding the line is slow in LuaJIT, and matters only for a sum that may not fit.
local function site_for(owner)
  if owner.element ~= nil and owner.element ~= "f64" and owner.element ~= "ref" then return intrinsics.site() end
  return NO_SITE
end

---Logs an effect under the running agent's id, by which the engine orders them all as the rule ends.
---@param op integer
---@param owner Field|Kind  the kind, for a death
---@param component integer  from 0
---@param row integer  or for an array, the place of an item in its column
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

-- It recurses so that each level is a constant to the compiler.
local function elements_from(field, indexes, level)
  if not field.sides[level] then return 0 end
  local here = fields.elements_before(field, level, intrinsics.captured(indexes, level))
  return here + elements_from(field, indexes, level + 1)
end

---@param index any  a number, or for an array of arrays a list with one for each level
---@return integer
local function element_at(field, index, call)
  local depth = #field.sides
  if depth == 1 then return fields.elements_before(field, 1, index) end
  if type(index) ~= "table" or intrinsics.meta_of(index) or #index ~= depth then
    fail(call .. " needs a list of " .. depth .. " indexes for " .. field.label .. ", an array of arrays")
  end
  return elements_from(field, index, 1)
end

local function check_value(field, value)
  local components = field.components
  local given = type(value) == "number" and 1 or vector.dimensions_of(value)
  if given ~= components then fitting.misfit(field, value, fitting.SHAPES[components]) end
end

local function change_later(op, field, row, element, value)
  local at = field.length and row * field.length + element or row
  if field.length and at > LAST_PLACE then
    fail("an effect cannot reach so far into " .. field.label .. ": its agents have over 2^31 items in all")
  end
  touch(field, EFFECT)
  for i = 1, field.components do
    local part = field.components == 1 and value or value[i]
    if field.space and part - part ~= 0 then
      fail(field.label .. " is a position, which cannot be NaN or infinite")
    end
    put_off(op, field, i - 1, at, part)
  end
end

local function change_element(op, field, meta, target, element, value)
  check_value(field, value)
  -- Nobody else can see one that is not yet born, so it is changed at once.
  if current().deferred and not meta.unborn then
    return change_later(op, field, rows.of(meta, target), element, value)
  end

  local components = field.components
  local held = fields.get_element(field, meta, target, element)
  if components == 1 then return fields.set_element(field, meta, target, element, combined(op, held, value)) end
  local x = combined(op, held[1], value[1])
  local y = combined(op, held[2], value[2])
  local z = components == 3 and combined(op, held[3], value[3])
  fields.set_element(field, meta, target, element, vector.make(components, x, y, z))
end

---After the name comes the value, or for an array an index and then the value.
local function change(op, call, target, name, third, fourth)
  local meta = rows.meta_of_agent(target, call)
  local field = fields.named(meta.kind, name)
  fields.must_not_be_pure()
  if not types.NUMBERS[field.element] then refuse(call .. " needs a number or a vector field, not " .. field.label) end
  fitting.must_not_be_read_only(field)
  if not field.length then return change_element(op, field, meta, target, 0, third) end

  if field.varies then
    refuse(call .. " cannot reach into " .. field.label .. ", whose length varies\nUse an sk.array.")
  end
  if fourth == nil then fail(call .. " needs an index and then a value for " .. field.label .. ", an array") end
  change_element(op, field, meta, target, element_at(field, third, call), fourth)
end

---Whether an effect on this field takes an index.
---@param target any
---@param name any
---@return boolean
function M.takes_index(target, name)
  local meta = intrinsics.meta_of(target)
  local field = meta and meta.kind and type(name) == "string" and meta.kind.fields[name]
  return field and field.length ~= nil or false
end

---@alias Effect fun(target: Agent, name: string, index_or_value: any, value: number|Vector?)

---@type Effect
function M.add(target, name, third, fourth) change(ADD, "sk.add", target, name, third, fourth) end

---@type Effect
function M.keep_min(target, name, third, fourth) change(KEEP_MIN, "sk.keep_min", target, name, third, fourth) end

---@type Effect
function M.keep_max(target, name, third, fourth) change(KEEP_MAX, "sk.keep_max", target, name, third, fourth) end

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
function M.kill(agent)
  local now = current()
  local meta = rows.meta_of_agent(agent, "die")
  local kind = meta.kind
  fields.must_not_be_pure()
  if kind.fixed_count then refuse("the members of '" .. kind.name .. "' are fixed, and cannot die") end
  local row = rows.find(meta, agent)
  touch(kind, DEATH)
  if meta.held and row < 0 then return end

  if not now.deferred then
    if now.mind and rows.is_alive(kind, row) then C.note_death(worker, kind.index, intrinsics.load(kind.slots, row)) end
    return C.kill(worker, kind.index, row)
  end
  if meta.own or rows.is_apart(meta, agent) then now.died = true end
  put_off(KILL, kind, 0, row, 0)
end

---@param agent Agent
---@return boolean
function M.alive(agent)
  local meta = rows.meta_of_agent(agent, "alive")
  if meta.unborn then return true end
  if meta.own then return not current().died end
  if not rows.lives(agent) then return false end
  return not (rows.is_apart(meta, agent) and current().died)
end

---Ends the run after this tick.
function M.stop()
  if current().depth > 0 then fields.must_not_be_pure() end
  C.stop(worker)
end

return M
