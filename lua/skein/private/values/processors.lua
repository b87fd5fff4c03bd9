-- Where LuaJIT on Arm would give other numbers than on x86-64, this has it give the same.
local ffi = require "ffi"
local intrinsics = require "skein.private.core.intrinsics"
local traces = require "skein.private.core.traces"

local M = {}
local type, select, unpack = type, select, unpack
local IS_X86 = jit.arch == "x64"

-- One whose `%` is fused also fuses in its traces, and cannot be told not to.
local function is_fused()
  local dividend, divisor = tonumber("1e18"), tonumber("3.3")
  return dividend % divisor ~= dividend - math.floor(dividend / divisor) * divisor
end
if is_fused() then
  error("this LuaJIT fuses multiplications and additions, so its results would differ from other machines'\n"
    .. "Install one from 2023 or later: on Debian 12 that is libluajit2-5.1-2.", 0)
end

-- These three are for src/syntax/rewrite.h. Only a division is sure to give a double.

---@param value any
---@return number?
function M.double_or_nil(value) return type(value) == "number" and value / 1 or nil end

---@param value any
---@return any
function M.double(value) return type(value) == "number" and value / 1 or value end

local holder = {}

---@param value any
---@param name string
---@return table  has it under that name, until the next call
function M.with_double(value, name)
  holder[name] = M.double(value)
  return holder
end

local LEAST_INT32, LEAST_INT64 = -2 ^ 31, -2 ^ 63

-- x86-64 turns NaN, and whatever an integer cannot hold, into the least integer. Arm takes the nearest.
local function as_position(value)
  if type(value) ~= "number" or (value >= LEAST_INT32 and value < -LEAST_INT32) then return value end
  return LEAST_INT32
end

-- `gsub` goes by way of 64 bits, and takes the low half.
local function as_count(value)
  if type(value) ~= "number" or (value >= LEAST_INT64 and value < -LEAST_INT64) then return value end
  return 0
end

-- The word of `bit` is the low half of the number's sum with this, which rounds it. Arm's interpreter truncates.
local SHIFT = 2 ^ 52 + 2 ^ 51
local halves = ffi.new("union { double whole; int32_t low; }")

local function as_word(value)
  local number = tonumber(value)
  if not number then return value end
  halves.whole = number + SHIFT
  return halves.low
end

-- Has the function convert its arguments from `first` to `last`, or to the end.
local function converting(original, convert, first, last)
  local function ours(...)
    local count, fits = select("#", ...), true
    local stop = last and last < count and last or count
    for place = first, stop do
      local value = select(place, ...)
      fits = fits and convert(value) == value
    end
    if fits then return original(...) end

    local values = { traces.spread(...) }
    for place = first, stop do values[place] = convert(values[place]) end
    return original(unpack(values, 1, count))
  end
  intrinsics.stand_in(ours, original)
  return ours
end

local POSITIONS = {
  string = { byte = { 2, 3 }, char = { 1 }, find = { 3, 3 }, match = { 3, 3 }, rep = { 2, 2 }, sub = { 2, 3 } },
  table = { concat = { 3, 4 } },
}

---Replaces those of a model's functions that turn a number into an integer.
---@param globals table
function M.convert_alike(globals)
  if IS_X86 then return end
  for name, original in pairs(globals.bit) do globals.bit[name] = converting(original, as_word, 1) end
  globals.string.gsub = converting(globals.string.gsub, as_count, 4, 4)
  for library, functions in pairs(POSITIONS) do
    for name, places in pairs(functions) do
      globals[library][name] = converting(globals[library][name], as_position, places[1], places[2])
    end
  end
end

-- By the letter of a conversion, the least number that it cannot hold.
local PAST_MOST = { d = 2 ^ 63, i = 2 ^ 63, o = 3 * 2 ^ 63, u = 3 * 2 ^ 63, x = 3 * 2 ^ 63, X = 3 * 2 ^ 63 }
local gmatch = string.gmatch

---The same for the values of `string.format`, in place.
---@param pattern any
---@param values any[]
function M.convert_for_format(pattern, values)
  if IS_X86 or type(pattern) ~= "string" then return end
  local place = 0
  for letter in gmatch(pattern, "%%[-+ #%d.]*(.)") do
    if letter ~= "%" then place = place + 1 end
    local value, past_most = values[place], PAST_MOST[letter]
    if letter == "c" then values[place] = as_position(value) end
    if past_most and type(value) == "number" and not (value >= LEAST_INT64 and value < past_most) then
      values[place] = LEAST_INT64
    end
  end
end

return M
