-- Counts, sums, means, least and greatest over a kind.
-- A field is added up in C, in a way that no order can change. A function's values are added by id.
local abi = require "skein.private.core.abi"
local births = require "skein.private.world.births"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, current = intrinsics.C, intrinsics.worker, intrinsics.current
local real, fail = intrinsics.real, intrinsics.fail
local describe = messages.describe
local HUGE = math.huge
local READ = abi.touch.READ

local SUM, MIN, MAX = abi.reduction.SUM, abi.reduction.MIN, abi.reduction.MAX
-- Of those that pass a test. C knows nothing of it.
local COUNT = math.max(SUM, MIN, MAX) + 1
local OF_NOBODY = { [SUM] = 0, [MIN] = HUGE, [MAX] = -HUGE, [COUNT] = 0 }

-- By components. Names, because the compiler follows which strings a variable may hold, and not which numbers.
local SHAPES = { "number", "vec2", "vec3" }
-- A reduction gives its shape, and then x, y and z.
local RESULTS = 4

local function of_column(field, component, how)
  local raw = C.reduce(worker, field.resource, component - 1, how)
  return field.element == "q16" and field.decode(field, raw) or raw
end

---@return string shape
---@return number x, number y, number z
local function of_field(_, how, field)
  local components = field.components
  local x = of_column(field, 1, how)
  local y = components > 1 and of_column(field, 2, how) or 0
  local z = components > 2 and of_column(field, 3, how) or 0
  return SHAPES[components], x, y, z
end

local function parts_of(value, how)
  if type(value) == "number" then return "number", value, 0, 0 end
  if how == SUM and type(value) == "boolean" then return "number", value and 1 or 0, 0, 0 end
  local dimensions = how == SUM and vector.dimensions_of(value)
  if not dimensions then
    local wanted = how == SUM and "a number, a boolean or a vector" or "a number"
    fail("a reduced function must give " .. wanted .. ", not " .. describe(value))
  end
  if dimensions == 2 then return "vec2", value[1], value[2], 0 end
  return "vec3", value[1], value[2], value[3]
end

---A least or greatest is NaN if any value is, and never -0, so it is the same in any order.
---@return string? shape  nil for a count, or if nobody lives
---@return number x, number y, number z
local function of_function(kind, how, f)
  local first
  local x, y, z = OF_NOBODY[how], 0, 0
  for rank = 0, rows.count(kind) - 1 do
    -- Only a sum depends on the order.
    local row = how == SUM and rows.by_id(kind, rank) or rank
    if rows.is_alive(kind, row) then
      local value = loops.ask(f, rows.agent(kind, row))
      if how == COUNT then
        x = x + (value and 1 or 0)
      else
        local shape, vx, vy, vz = parts_of(value, how)
        if first and first ~= shape then fail("a reduced function must give the same type for everyone") end
        first = shape
        if how == SUM then
          x, y, z = x + vx, y + vy, z + vz
        elseif vx ~= vx or (how == MIN and vx < x) or (how == MAX and vx > x) then
          x = vx + 0
        end
      end
    end
  end
  return first, x, y, z
end

---The body of a kernel that `run` asks for. It hands its results to the engine, with the shape as a number.
---@param kind Kind
---@param how integer
---@param f function
function M.give_of_function(kind, how, f)
  local shape, x, y, z = of_function(kind, how, f)
  local components = 1
  if shape == "vec2" then components = 2 end
  if shape == "vec3" then components = 3 end
  C.give(worker, components)
  C.give(worker, x)
  C.give(worker, y)
  C.give(worker, z)
end

-- Where agents act all at once, a total that does not depend on `me` is worked out once. LuaJIT cannot see that a
-- function ignores `me`, but it can see that it captured what another agent's did.

---@class Memo
---@field run integer  of the rule
---@field id number    of the agent that asked
---@field results any[]
---@field captures any[]?  the function's upvalues

---@type table<string, Memo>
local remembered = {}

local function captures_of(f)
  local captures = {}
  for i = 1, debug.getinfo(f, "u").nups do captures[i] = select(2, debug.getupvalue(f, i)) end
  return captures
end

-- Within its own turn an agent may have changed a table that it captured, or what a function would give.
local function captures_alike(f, earlier, same_turn)
  for i = 1, HUGE do
    local name, value = debug.getupvalue(f, i)
    if not name then return true end
    local meta = intrinsics.meta_of(value)
    local fixed = meta and (meta.held or meta.dimensions)
    local may_change = type(value) == "function" or (type(value) == "table" and not fixed)
    -- 0 and -0 are equal, and only their reciprocals tell them apart.
    local same = rawequal(value, earlier[i]) and (value ~= 0 or 1 / value == 1 / earlier[i])
    local alike = same and not (same_turn and may_change)
    -- What starts with "_sk_" was put there as the model's source was rewritten.
    if not alike and not name:find("^_sk_") then return false end
  end
end

local function shared(compute, kind, how, what)
  local now = current()
  local is_field = compute == of_field
  local name = kind.index .. " " .. how .. " " .. (is_field and what.name or native.definition(what))
  local memo = remembered[name]
  if memo and memo.run == now.run and (is_field or captures_alike(what, memo.captures, memo.id == now.id)) then
    return unpack(memo.results, 1, RESULTS)
  end

  memo = { run = now.run, id = now.id, results = { compute(kind, how, what) } }
  if not is_field then memo.captures = captures_of(what) end
  remembered[name] = memo
  return unpack(memo.results, 1, RESULTS)
end

---@param compute function  `of_field` or `of_function`
local function run(compute, kind, how, what)
  if intrinsics.compiling() then return intrinsics.once(compute, kind, how, what) end
  if current().deferred then return shared(compute, kind, how, what) end
  if compute == of_function and rows.count(kind) >= births.WORTH_COMPILING then
    local ran, dimensions, x, y, z = native.run_compiled("reduce", current().key, kind, how, what, current().frozen)
    if ran then return SHAPES[dimensions], x, y, z end
  end
  return compute(kind, how, what)
end

local function id_of(agent) return agent.id end
local function centre_of(agent) return agent.pos end

local function reduce(kind, how, what, call)
  if what == "pos" and kind.role == "cells" then what = centre_of end
  if what == "id" then what = id_of end
  if type(what) == "function" then
    local shape, x, y, z = run(of_function, kind, how, what)
    if shape == "vec2" then return vector.make(2, x, y) end
    if shape == "vec3" then return vector.make(3, x, y, z) end
    return x
  end

  if type(what) ~= "string" then fail(call .. " needs a field's name or a function, not " .. describe(what)) end
  local field = fields.named(kind, what)
  local numeric = types.NUMBERS[field.element] or (how == SUM and field.element == "bool")
  if field.length or not numeric or (how ~= SUM and field.components > 1) then
    intrinsics.refuse("cannot take the " .. call .. " of " .. field.label)
  end
  intrinsics.touch(field, READ)
  local _, x, y, z = run(of_field, kind, how, field)
  return field.components == 1 and x or vector.make(field.components, x, y, z)
end

---@param kind Kind
---@param test function?
---@return integer
function M.count(kind, test)
  loops.check_test(test)
  if test then return reduce(kind, COUNT, test, "count") end
  return real(rows.living(kind))
end

---@param kind Kind
---@param what string|function
---@return number|Vector
function M.sum(kind, what) return reduce(kind, SUM, what, "sum") end

---@param kind Kind
---@param what string|function
---@return (number|Vector)?
function M.mean(kind, what)
  local sum = reduce(kind, SUM, what, "mean")
  local count = real(rows.living(kind))
  return count > 0 and sum / count or nil
end

---@param kind Kind
---@param what string|function
---@return number?
function M.min(kind, what)
  local least = reduce(kind, MIN, what, "min")
  return rows.living(kind) > 0 and least or nil
end

---@param kind Kind
---@param what string|function
---@return number?
function M.max(kind, what)
  local greatest = reduce(kind, MAX, what, "max")
  return rows.living(kind) > 0 and greatest or nil
end

return M
