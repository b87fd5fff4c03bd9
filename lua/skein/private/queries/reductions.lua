-- Counts, sums, means, least and greatest over a kind.
-- A field is added up in C, in a way that no order can change. A function's values are added by id, and so
-- are a field's under a test, which C cannot ask.
local abi = require "skein.private.core.abi"
local births = require "skein.private.world.births"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local sharing = require "skein.private.queries.sharing"
local types = require "skein.private.world.types"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, current = intrinsics.C, intrinsics.worker, intrinsics.current
local real, fail, compiling, poll = intrinsics.real, intrinsics.fail, intrinsics.compiling, intrinsics.poll
local describe = messages.describe
local HUGE = math.huge
local READ = abi.touch.READ

local SUM, MIN, MAX = abi.reduction.SUM, abi.reduction.MIN, abi.reduction.MAX
-- Of those that pass a test. C knows nothing of it.
local COUNT = math.max(SUM, MIN, MAX) + 1
local SHARED, KNOWN = abi.total.SHARED, abi.total.KNOWN
local OF_NOBODY = { [SUM] = 0, [MIN] = HUGE, [MAX] = -HUGE, [COUNT] = 0 }

-- By components. Names, because the compiler follows which strings a variable may hold, and not which numbers.
local SHAPES = { "number", "vec2", "vec3" }
-- How many agents a compiled count asks between two looks at whether the run must stop.
local STRETCH = 2048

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
  poll()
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

---Adds a value to a sum, and what rounding took from that addition to `lost`. This is Knuth's two-sum.
---@return number sum, number lost
local function add_with_care(sum, lost, value)
  local new_sum = sum + value
  local added = new_sum - sum
  return new_sum, lost + ((sum - (new_sum - added)) + (value - added))
end

-- What an infinite sum has lost is NaN.
local function with_lost(sum, lost) return lost == lost and sum + lost or sum end

local function count_rows(kind, test, from, before)
  local count = intrinsics.int(0)
  for row = from, before - 1 do
    if loops.passes(kind, row, test) then count = count + 1 end
  end
  return count
end

---For compiled code. With an integer for its count, and no poll within a stretch, the loop can be made into vectors.
---@param kind Kind
---@param test function
---@return integer
local function count_in_stretches(kind, test)
  local all = rows.count(kind)
  local from = intrinsics.int(0)
  local count = intrinsics.int(0)
  while from < all do
    local before = from + STRETCH < all and from + STRETCH or all
    count = count + count_rows(kind, test, from, before)
    poll()
    from = before
  end
  return real(count)
end

---@param shape string?
---@return integer
local function components_of(shape)
  if shape == "vec2" then return 2 end
  if shape == "vec3" then return 3 end
  return shape and 1 or 0
end

---Goes through the agents one by one. A least or greatest is NaN if any value is, and never -0, so it is the same in
---any order. A field is summed to twice a double's precision and rounded once, so that it comes out as C's sum would.
---@param kind Kind
---@param how integer
---@param what function|Field
---@param test function?
---@param rank integer  the first
---@param step integer
---@param is_share boolean  whether it is one of a GPU's threads, which share the total
---@return string? shape  nil for a count, or if nobody lives and passes
---@return number x, number y, number z
---@return integer passed  0 if there is no test
local function of_ranks(kind, how, what, test, rank, step, is_share)
  local is_field = type(what) == "table"
  local first
  local x, y, z = OF_NOBODY[how], 0, 0
  local lost_x, lost_y, lost_z = 0, 0, 0
  local passed = 0
  local count = rows.count(kind)
  poll()
  while rank < count do
    if compiling() then poll() end -- In LuaJIT a model's functions poll as they are called.
    if is_share then C.note_rank(worker, rank) end
    -- Only a sum depends on the order.
    local row = how == SUM and rows.by_id(kind, rank) or rank
    if rows.is_alive(kind, row) and (not test or loops.ask(test, rows.agent(kind, row))) then
      local agent = rows.agent(kind, row)
      local value
      if is_field then value = rows.as_it_stood(agent)[what.name] else value = loops.ask(what, agent) end
      if test then passed = passed + 1 end

      if how == COUNT then
        x = x + (value and 1 or 0)
      else
        local shape, vx, vy, vz = parts_of(value, how)
        if first and first ~= shape then fail("a reduced function must give the same type for everyone") end
        first = shape
        if is_share then C.note_term(worker, vx, vy, vz) end
        if how == SUM and is_field then
          x, lost_x = add_with_care(x, lost_x, vx)
          y, lost_y = add_with_care(y, lost_y, vy)
          z, lost_z = add_with_care(z, lost_z, vz)
        elseif how == SUM then
          x, y, z = x + vx, y + vy, z + vz
        elseif vx ~= vx or (how == MIN and vx < x) or (how == MAX and vx > x) then
          x = vx + 0
        end
      end
    end
    rank = rank + step
  end
  if is_field then return first, with_lost(x, lost_x), with_lost(y, lost_y), with_lost(z, lost_z), passed end
  return first, x, y, z, passed
end

---On a GPU a thread takes a total alone, or takes a share of it and ends there, or finds it known.
---A known total still goes through one agent that had a value, for its shape. So the compiler has no more shapes to
---allow for than on the CPU.
local function of_agents_on_gpu(kind, how, what, test)
  local way = C.begin_total(worker, how, rows.count(kind), type(what) == "table" and 1 or 0)
  local first_rank, step = C.first_rank(worker), C.rank_step(worker)
  local known_x, known_y, known_z, known_passed = 0, 0, 0, 0
  if way == KNOWN then
    known_x, known_y, known_z = C.known_total(worker, 0), C.known_total(worker, 1), C.known_total(worker, 2)
    known_passed = C.known_total(worker, 3)
  end

  local shape, x, y, z, passed = of_ranks(kind, how, what, test, first_rank, step, way == SHARED)
  if way == SHARED then C.end_share(worker, components_of(shape), x, y, z, passed) end
  if way == KNOWN then return shape, known_x, known_y, known_z, known_passed end
  return shape, x, y, z, passed
end

---Gives what `of_ranks` does, for everyone.
local function of_agents(kind, how, what, test)
  if intrinsics.on_gpu() then return of_agents_on_gpu(kind, how, what, test) end
  if compiling() and how == COUNT then return nil, count_in_stretches(kind, what), 0, 0, 0 end
  return of_ranks(kind, how, what, test, intrinsics.int(0), intrinsics.int(1), false)
end

---The body of a kernel that `run` asks for. It hands its results to the engine, with the shape as a number.
---@param kind Kind
---@param how integer
---@param what function|Field
---@param test function?
function M.give_of_agents(kind, how, what, test)
  local shape, x, y, z, passed = of_agents(kind, how, what, test)
  C.give(worker, components_of(shape))
  C.give(worker, x)
  C.give(worker, y)
  C.give(worker, z)
  C.give(worker, passed)
end

---@param compute function  `of_field` or `of_agents`
local function run(compute, kind, how, what, test)
  local now = current()
  if compiling() or now.deferred then return sharing.run("total", compute, kind, how, what, test) end
  if compute == of_agents and births.is_worth_compiling(rows.count(kind)) then
    local ran, dimensions, x, y, z, passed = native.run_compiled("reduce", now.key, kind, how, what, test, now.frozen)
    if ran then return SHAPES[dimensions], x, y, z, passed end
  end
  return compute(kind, how, what, test)
end

local function id_of(agent) return agent.id end
local function centre_of(agent) return agent.pos end

local function reduce_function(kind, how, f, test, zero)
  local shape, x, y, z, passed = run(of_agents, kind, how, f, test)
  if zero and not shape then return zero, passed end
  if shape == "vec2" then return vector.make(2, x, y), passed end
  if shape == "vec3" then return vector.make(3, x, y, z), passed end
  return x, passed
end

---How many a reduction went over.
---@param passed integer?  what it gave
local function counted(kind, test, passed)
  if test then return passed end
  return real(rows.living(kind))
end

local function reduce_field(kind, how, name, test, zero, call)
  if type(name) ~= "string" then fail(call .. " needs a field's name or a function, not " .. describe(name)) end
  local field = fields.named(kind, name)
  local numeric = types.NUMBERS[field.element] or (how == SUM and field.element == "bool")
  if field.length or not numeric or (how ~= SUM and field.components > 1) then
    intrinsics.refuse("cannot take the " .. call .. " of " .. field.label)
  end

  intrinsics.touch(field, READ)
  local _, x, y, z, passed = run(test and of_agents or of_field, kind, how, field, test)
  if zero and counted(kind, test, passed) == 0 then return zero, passed end
  return field.components == 1 and x or vector.make(field.components, x, y, z), passed
end

---@param test function?
---@param zero number|Vector?  the total of nobody
---@return number|Vector total
---@return integer? passed  only under a test
local function reduce(kind, how, what, test, zero, call)
  if what == "pos" and kind.role == "cells" then what = centre_of end
  if what == "id" then what = id_of end
  if type(what) == "function" then return reduce_function(kind, how, what, test, zero) end
  return reduce_field(kind, how, what, test, zero, call)
end

---The total and how many are in it. Anything but a function is no test, and host/public.lua warns of it.
local function total_and_count(kind, how, what, test, call)
  if type(test) == "function" then return reduce(kind, how, what, test, nil, call) end
  local total = reduce(kind, how, what, nil, nil, call)
  return total, real(rows.living(kind))
end

---@param kind Kind
---@param test function?
---@return integer
function M.count(kind, test)
  loops.check_test(test)
  if test then return (reduce_function(kind, COUNT, test)) end
  return real(rows.living(kind))
end

---@param value any
---@return boolean
function M.is_summable(value) return type(value) == "number" or vector.dimensions_of(value) ~= nil end

---@param kind Kind
---@param what string|function
---@param test function?
---@param zero number|Vector?
---@return number|Vector
function M.sum(kind, what, test, zero)
  local of_nobody = zero ~= nil and M.is_summable(zero) and zero or nil
  if type(test) == "function" then return (reduce(kind, SUM, what, test, of_nobody, "sum")) end
  return (reduce(kind, SUM, what, nil, of_nobody, "sum"))
end

---@param kind Kind
---@param what string|function
---@param test function?
---@return (number|Vector)?
function M.mean(kind, what, test)
  local sum, count = total_and_count(kind, SUM, what, test, "mean")
  return count > 0 and sum / count or nil
end

---@param kind Kind
---@param what string|function
---@param test function?
---@return number?
function M.min(kind, what, test)
  local least, count = total_and_count(kind, MIN, what, test, "min")
  return count > 0 and least or nil
end

---@param kind Kind
---@param what string|function
---@param test function?
---@return number?
function M.max(kind, what, test)
  local greatest, count = total_and_count(kind, MAX, what, test, "max")
  return count > 0 and greatest or nil
end

return M
