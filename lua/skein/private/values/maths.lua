-- `math`, `^` and random numbers, with the same bits interpreted, traced and compiled.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"

local M = {}
local portable, fail, refuse, current = intrinsics.portable, intrinsics.fail, intrinsics.refuse, intrinsics.current
local draw, is_whole = intrinsics.draw, intrinsics.is_whole
local floor, ceil, sqrt, abs, PI, HUGE = math.floor, math.ceil, math.sqrt, math.abs, math.pi, math.huge
local describe = messages.describe
local type = type

-- Twice the exponents of the least and the greatest power of two that a double holds.
local LEAST_SCALE, MOST_SCALE = 2 * -1074, 2 * 1023

---The `math` of a model. Its functions take and give what Lua's own do.
local lib = { floor = floor, sqrt = sqrt, abs = abs, pi = PI, huge = HUGE }
M.math = lib

-- An argument as Lua's own functions take it, and refused in their words.
local function number(value, name, position)
  if type(value) == "number" then return value end
  if type(value) == "string" and tonumber(value) then return tonumber(value) end
  fail("bad argument #" .. position .. " to '" .. name .. "' (number expected, got " .. type(value) .. ")")
end

for _, name in ipairs { "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log10" } do
  local f = portable[name]
  lib[name] = function(x) return f(number(x, name, 1)) end
end

-- LuaJIT's interpreter rounds -0.7 up to 0, and its traces to -0.
function lib.ceil(x) return -floor(-number(x, "ceil", 1)) end

function lib.atan2(y, x) return portable.atan2(number(y, "atan2", 1), number(x, "atan2", 2)) end
function lib.deg(x) return number(x, "deg", 1) * (180 / PI) end
function lib.rad(x) return number(x, "rad", 1) * (PI / 180) end

function lib.log(x, base)
  x = number(x, "log", 1)
  if base == nil then return portable.log(x) end
  if base == 10 then return portable.log10(x) end
  return portable.log2(x) / portable.log2(number(base, "log", 2))
end

---@param x number
---@param y number
local function raise(x, y)
  if y == 2 then return x * x end
  if y == 0.5 and x > 0 then return sqrt(x) end
  return portable.pow(x, y)
end

function lib.pow(x, y) return raise(number(x, "pow", 1), number(y, "pow", 2)) end

-- In two steps, since 2 ^ e alone may be out of range.
function lib.ldexp(x, e)
  x = number(x, "ldexp", 1)
  e = floor(number(e, "ldexp", 2))
  if e > MOST_SCALE then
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

---The `^` of a model.
---@param x any
---@param y any
---@return any
function M.power(x, y)
  if type(x) == "number" and type(y) == "number" then return raise(x, y) end
  if type(x) == "table" or type(y) == "table" or type(x) == "string" or type(y) == "string" then
    intrinsics.interpret("it raises something other than a number to a power")
    if tonumber(x) and tonumber(y) then return raise(tonumber(x), tonumber(y)) end
    local meta = type(x) == "table" and getmetatable(x) or getmetatable(y)
    if meta and meta.__pow then return meta.__pow(x, y) end
  end
  local culprit = type(x) == "number" and y or x
  fail("attempt to perform arithmetic on a " .. type(culprit) .. " value")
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

-- Of two that are equal, or where one is NaN, the first stays.
function lib.max(a, b, ...)
  a = number(a, "max", 1)
  if b == nil then return a end
  b = number(b, "max", 2)
  if ... == nil then return b > a and b or a end
  return lib.max(b > a and b or a, ...)
end

function lib.min(a, b, ...)
  a = number(a, "min", 1)
  if b == nil then return a end
  b = number(b, "min", 2)
  if ... == nil then return b < a and b or a end
  return lib.min(b < a and b or a, ...)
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

function lib.random(low, high)
  if low == nil then return unit() end
  low = number(low, "random", 1)
  if high == nil then
    high = low
    low = 1
  else
    high = number(high, "random", 2)
  end
  if not (is_whole(floor(low)) and is_whole(floor(high)) and low <= high) then
    fail("math.random has no whole number from " .. describe(low) .. " to " .. describe(high))
  end
  return floor(unit() * (high - low + 1)) + low
end

function lib.randomseed() refuse("a model does not seed itself\nGive the run a seed instead, with --seed.") end

---Box and Muller's method, which takes two draws whatever they are.
---@param mean number?
---@param sd number?
---@return number
function M.normal(mean, sd)
  mean = messages.number(mean or 0, "the mean")
  sd = messages.number(sd or 1, "the standard deviation")
  local distance = sqrt(-2 * portable.log(1 - unit()))
  return mean + sd * (distance * portable.cos(2 * PI * unit()))
end

return M
