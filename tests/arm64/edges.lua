-- Where processors are apt to differ: the sign of a zero, and numbers that no integer holds. Each line that it prints
-- has one function's results.
local sk = require "skein"

local VALUES = { 0, 1, -1, 3, -3, 0.5, -0.5, 1.5, 2.5, -2.5, 2147483647, -2147483648, 2 ^ 31, 2 ^ 32 + 5, 2 ^ 53,
                 2 ^ 63, 1e19, 1e300, 1e18, 3.3, math.huge, -math.huge, 0 / 0, tonumber("-0") }
local box = {}

local FUNCTIONS = {
  negate = function(a) return -a end,
  multiply = function(a, b) return a * b end,
  multiply_field = function(a, b)
    box.b = b
    return a * box.b
  end,
  constants = function(a) return a == 0 and 0 * -1 or a == 1 and -0 or a * -1 end,
  modulo = function(a, b) return a % b end,
  power = function(a, b) return a ^ b end,
  sum_of_product = function(a, b) return a * b + 0.3 end,
  vector = function(a, b) return (-sk.vec2(a, 1) * b).x end,
  dot = function(a, b) return sk.vec2(a, a):dot(sk.vec2(b, b)) end,
  sub = function(a, b) return ("abcdef"):sub(a, b) end,
  byte = function(a) return ("abcdef"):byte(a) end,
  find = function(a) return ("abcdef"):find("c", a) end,
  gsub = function(a) return (("aaa"):gsub("a", "b", a)) end,
  char = function(a) return string.char(a):byte() end,
  format = function(a) return ("%d %% %5x %i %g"):format(a, a, a, a) end,
  concat = function(a, b) return table.concat({ "a", "b", "c" }, "", a, b) end,
  tohex = function(a) return bit.tohex(a) end,
  loop = function(a, b)
    for i = a, 4, b do return i end -- luacheck: ignore 512
  end,
  nil_local = function(a)
    local missing = box.missing
    return a * missing
  end,
  nil_field = function() return -box.missing end,
}
for _, name in ipairs { "abs", "ceil", "floor", "fmod", "frexp", "ldexp", "max", "min", "modf", "sqrt", "atan2" } do
  FUNCTIONS[name] = math[name]
end
for _, name in ipairs { "tobit", "band", "lshift", "ror" } do FUNCTIONS[name] = bit[name] end

local function shown(_, value) return type(value) == "number" and ("%a"):format(value) or tostring(value) end

for name, f in pairs(FUNCTIONS) do
  local results = {}
  for _, a in ipairs(VALUES) do
    for _, b in ipairs(VALUES) do results[#results + 1] = shown(pcall(f, a, b)) end
  end
  print(name, table.concat(results, "|"))
end
