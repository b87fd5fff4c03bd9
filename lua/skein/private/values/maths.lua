-- `math`, `^` and random numbers, with the same bits interpreted, traced and compiled.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local traces = require "skein.private.core.traces"

local M = {}
local portable, fail, refuse, current = intrinsics.portable, intrinsics.fail, intrinsics.refuse, intrinsics.current
local draw, is_whole, rarely, warn_if = intrinsics.draw, intrinsics.is_whole, intrinsics.rarely, intrinsics.warn_if
local compiling = intrinsics.compiling
local floor, ceil, sqrt, abs, PI, HUGE = math.floor, math.ceil, math.sqrt, math.abs, math.pi, math.huge
local describe = messages.describe
local type, select = type, select

-- Twice the exponents of the least and the greatest power of two that a double holds.
local LEAST_SCALE, MOST_SCALE = 2 * -1074, 2 * 1023
local FRACTION_BITS = 52

-- The doubles that are nearest to the powers of ten, as Lua reads them in source.
local LEAST_TEN, MOST_TEN = -323, 308
local POWERS_OF_TEN = {}
for exponent = LEAST_TEN, MOST_TEN do POWERS_OF_TEN[exponent - LEAST_TEN + 1] = tonumber("1e" .. exponent) end

---The `math` of a model. Its functions take and give what Lua's own do.
local lib = { sqrt = sqrt, abs = abs, pi = PI, huge = HUGE }
M.math = lib

-- An argument as Lua's own functions take it, and refused in their words.
local function number(value, name, position)
  if type(value) == "number" then return value end
  if type(value) == "string" and tonumber(value) then return tonumber(value) end
  fail("bad argument #" .. position .. " to '" .. name .. "' (number expected, got " .. type(value) .. ")")
end

for _, name in ipairs { "sin", "cos", "tan", "asin", "acos", "atan", "tanh", "log10" } do
  lib[name] = function(x) return portable[name](number(x, name, 1)) end
end

-- Edition 1's functions overflow a little too soon. Where they do, the result is made from its square root.
for name, scale in pairs { exp = 1, sinh = 0.5, cosh = 0.5 } do
  lib[name] = function(given)
    local x = number(given, name, 1)
    local result = portable[name](x)
    if model.edition == 1 and rarely(abs(result) == HUGE) then
      local root = portable.exp(abs(x) / 2)
      return (result < 0 and -root or root) * scale * root
    end
    return result
  end
end

-- Given no argument, LuaJIT's own would round whatever was left on its stack.
function lib.floor(x) return floor(number(x, "floor", 1)) end

-- LuaJIT's interpreter rounds -0.7 up to 0, and its traces to -0.
function lib.ceil(x) return -floor(-number(x, "ceil", 1)) end

function lib.atan2(y, x) return portable.atan2(number(y, "atan2", 1), number(x, "atan2", 2)) end
function lib.deg(x) return number(x, "deg", 1) * (180 / PI) end
function lib.rad(x) return number(x, "rad", 1) * (PI / 180) end

function lib.log(given, ...)
  local x = number(given, "log", 1)
  local base = ...
  if base == nil then
    warn_if(select("#", ...) > 0, "the base of math.log is nil, and is left out\nLua would raise an error.")
    return portable.log(x)
  end
  if base == 10 then return portable.log10(x) end
  return portable.log2(x) / portable.log2(number(base, "log", 2))
end

---@param x number
---@param y number
local function raise(x, y)
  if y == 2 then return x * x end
  if y == 0.5 and x > 0 then return sqrt(x) end
  if model.edition >= 2 and x == 10 and y >= LEAST_TEN and y <= MOST_TEN and y == floor(y) then
    return intrinsics.pick(POWERS_OF_TEN, y - LEAST_TEN)
  end

  local result = portable.pow(x, y)
  if model.edition == 1 and rarely(abs(result) == HUGE) then
    if x == 0 or abs(x) == HUGE then return result end
    if y == 1 then return x end
    local root = portable.pow(abs(x), y / 2)
    return (result < 0 and -root or root) * root
  end
  return result
end

function lib.pow(x, y) return raise(number(x, "pow", 1), number(y, "pow", 2)) end

-- In two steps, since 2 ^ e alone may be out of range.
function lib.ldexp(x, e)
  x = number(x, "ldexp", 1)
  e = number(e, "ldexp", 2)
  e = e < 0 and -floor(-e) or floor(e)
  if rarely(e > MOST_SCALE) then
    -- Only the very least numbers can bear this, and they need a third step.
    x = x * portable.pow(2, e > MOST_SCALE + FRACTION_BITS and FRACTION_BITS or e - MOST_SCALE)
    e = MOST_SCALE
  elseif e < LEAST_SCALE then
    e = LEAST_SCALE
  end
  return x * portable.pow(2, floor(e / 2)) * portable.pow(2, ceil(e / 2))
end

function lib.frexp(x)
  x = number(x, "frexp", 1)
  local finite = x - x == 0
  if x == 0 or not finite then return x, 0 end
  -- Just below a power of two the logarithm may round up, so the fraction decides.
  local e = floor(portable.log2(abs(x)))
  local fraction = lib.ldexp(x, -e)
  if abs(fraction) < 1 then return fraction, e end
  return fraction / 2, e + 1
end

local function power_method(value)
  local meta = type(value) == "table" and debug.getmetatable(value)
  return meta and rawget(meta, "__pow")
end

---The `^` of a model.
---@param x any
---@param y any
---@return any
function M.power(x, y)
  if type(x) == "number" and type(y) == "number" then return raise(x, y) end
  if type(x) == "table" or type(y) == "table" or type(x) == "string" or type(y) == "string" then
    intrinsics.interpret("it raises something other than a number to a power")
    if tonumber(x) and tonumber(y) then return raise(tonumber(x), tonumber(y)) end
    local method = power_method(x) or power_method(y)
    if method then return method(x, y) end
    if tonumber(x) then fail("attempt to perform arithmetic on a " .. type(y) .. " value") end
  end
  fail("attempt to perform arithmetic on a " .. (type(x) == "number" and type(y) or type(x)) .. " value")
end

function lib.modf(x)
  x = number(x, "modf", 1)
  local whole = x < 0 and -floor(-x) or floor(x)
  return whole, abs(x) == HUGE and 0 or x - whole
end

-- Long division in binary, in which every step is exact.
function lib.fmod(x, y)
  x = number(x, "fmod", 1)
  y = abs(number(y, "fmod", 2))
  local rest = abs(x)
  if rest - rest ~= 0 or y ~= y or y == 0 then return 0 / 0 end
  if rest < y then return x end

  local part = y
  while part * 2 <= rest do part = part * 2 end
  while part >= y do
    if rest >= part then rest = rest - part end
    if part == y then break end
    part = part / 2
  end
  return x < 0 and -rest or rest
end

-- Goes through the arguments from `position` to `count`. Compiled, the count may be known only as it runs; the
-- recursion ends all the same, at the nil that stands after the last.
local function fold(name, better, best, position, count, value, ...)
  if position > count then return best end
  return fold(name, better, better(best, number(value, name, position)), position + 1, count, ...)
end

-- The same for LuaJIT, to which passing on a long list again and again would cost its square.
local function fold_list(name, better, count, values)
  local best = number(values[1], name, 1)
  for position = 2, count do best = better(best, number(values[position], name, position)) end
  return best
end

local FEW_ARGUMENTS = 8

local function best_of(name, better, count, ...)
  if count == 0 then fail("bad argument #1 to '" .. name .. "' (number expected, got no value)") end
  if not compiling() and count > FEW_ARGUMENTS then
    return fold_list(name, better, count, { traces.spread(...) })
  end
  return fold(name, better, number((...), name, 1), 2, count, select(2, ...))
end

-- Of two that are equal, or where one is NaN, the first stays.
local function greater(a, b) return b > a and b or a end
local function lesser(a, b) return b < a and b or a end

-- Two numbers are the usual case, and LuaJIT's interpreter pays for each call.
function lib.max(...)
  local count = select("#", ...)
  local a, b = ...
  if not compiling() and count == 2 and type(a) == "number" and type(b) == "number" then return b > a and b or a end
  return best_of("max", greater, count, ...)
end

function lib.min(...)
  local count = select("#", ...)
  local a, b = ...
  if not compiling() and count == 2 and type(a) == "number" and type(b) == "number" then return b < a and b or a end
  return best_of("min", lesser, count, ...)
end

---The running agent's next number in [0, 1).
---@return number
local function unit()
  local now = current()
  if now.depth > 0 then refuse("a test or a reduced function may not draw random numbers") end
  now.draws = now.draws + 1
  return draw(now.key, now.who, now.draws)
end
M.unit = unit

local NIL_BOUND = "a bound of math.random is nil, and is left out\nLua would raise an error."

local function whole_between(low, high)
  if rarely(not (is_whole(low) and is_whole(high) and low <= high)) then
    if not (is_whole(floor(low)) and is_whole(floor(high)) and low <= high) then
      fail("math.random has no whole number from " .. describe(low) .. " to " .. describe(high))
    end
    warn_if(true, "a bound of math.random is not whole, so the result may lie outside the bounds\n"
      .. "For any number from a to b, write a + (b - a) * math.random().")
  end
  return floor(unit() * (high - low + 1)) + low
end

function lib.random(...)
  local count = select("#", ...)
  local first, second = ...
  if first == nil then
    if count > 0 then warn_if(true, NIL_BOUND) end
    return unit()
  end
  if second == nil then
    if count > 1 then warn_if(true, NIL_BOUND) end
    return whole_between(1, number(first, "random", 1))
  end
  return whole_between(number(first, "random", 1), number(second, "random", 2))
end

function lib.randomseed() refuse("a model does not seed itself\nGive the run a seed instead, with --seed.") end

---Box and Muller's method, which takes two draws whatever they are.
---@param mean number?
---@param sd number?
---@return number
function M.normal(mean, sd)
  mean = messages.number(mean or 0, "the mean")
  sd = messages.number(sd or 1, "the standard deviation")
  warn_if(sd < 0, "the standard deviation of sk.normal is negative\nIt is called as sk.normal(mean, deviation).")
  local distance = sqrt(-2 * portable.log(1 - unit()))
  return mean + sd * (distance * portable.cos(2 * PI * unit()))
end

return M
