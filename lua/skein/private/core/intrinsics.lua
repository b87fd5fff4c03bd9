-- The few operations on which the language is written, as LuaJIT runs them. The compiler knows each by name
-- (src/ir/builtins.cpp), and inlines everything else in this folder, so the two cannot drift apart.
--
-- Rules for code that the compiler may reach:
--  * Tables of ours are constants once the model has loaded. Read a model's tables through `captured`.
--  * Rows and what `int` and `load` give may be integers, whose sums and products stay integers. Pass them
--    through `real` before a model sees them.
--  * A value may be of several types. An `if` on its truth, on `== nil` or on its `type` narrows a local that is never
--    assigned again; do that before it goes to `at_compile_time`.
--  * No `^`, `pairs` or `ipairs`: use `each`, which is unrolled.
--  * LuaJIT cannot trace a function that holds a closure, so one that only the compiler makes stands apart.
local abi = require "skein.private.core.abi"
local ffi = require "ffi"
local native = require "skein.native"

local M = {}
local bor, band, floor = bit.bor, bit.band, math.floor
local setmetatable, getmetatable, type = setmetatable, getmetatable, type

-- What a rule does to a field or a kind: READ, WRITE and the rest.
for name, how in pairs(abi.touch) do M[name] = how end

---@class View  Where a buffer's address is kept.
---@field cell ffi.cdata*

---@class Context  What is running.
---@field frozen boolean    nobody moves, is born or dies until it ends
---@field deferred boolean  agents act all at once
---@field pure boolean      nothing may be written
---@field depth integer     how many tests are running, one inside another
---@field key number        with `who` and `draws`, picks the next random number
---@field who number
---@field draws integer
---@field me Agent?
---@field id number         of `me`, or 0
---@field mind Mind?        whose turn it is; only LuaJIT has this and the next two
---@field pausing number|false  the `who` that may pause it
---@field tick integer

local builtins = native.builtins
local touched = ffi.cast("uint16_t*", native.touched)
local context = { depth = 0 }
local single = ffi.new("float[1]")
local POINTERS = { [0] = "double**", "float**", "int32_t**", "uint8_t**" }
M.touches = touched
M.F64, M.I32, M.U8 = 0, 2, 3

---Views with different tags never overlap.
---@param address number
---@param memory integer
---@param tag integer
---@return View
function M.view(address, memory, tag)
  return { address = address, memory = memory, tag = tag, cell = ffi.cast(POINTERS[memory], address) }
end

---Raises an error at the innermost line of the model.
---@param message string
local function fail(message) error(native.where() .. message, 0) end

---Booleans, then numbers, then strings.
---@param a boolean|number|string
---@param b boolean|number|string
function M.before(a, b)
  local first, second = type(a), type(b)
  if first ~= second then return first < second end
  if first == "boolean" then return b and not a end
  return a < b
end

---@type table<string, function>
local known = {
  compiling = function() return false end,
  current = function() return context end,
  fail = fail,
  -- A failure that the code itself shows, so the compiler reports it before anything runs.
  refuse = function(message) fail(message) end,
  -- Keeps the caller from being compiled, and says why.
  interpret = function() end,
  -- Calls a function whose arguments are constants.
  at_compile_time = function(f, ...) return f(...) end,
  load = function(view, index) return view.cell[0][index] end,
  store = function(view, index, value) view.cell[0][index] = value end,
  item = function(list, index) return list[index] end,
  -- Numbers a list for each agent, or one for all that run together.
  scratch = function() return context.depth end,
  shared_scratch = function() return context.depth end,
  touch = function(owner, how) touched[owner.resource] = bor(touched[owner.resource], how) end,
  touched = function(owner, how) return band(touched[owner.resource], how) ~= 0 end,
  -- An immutable tuple of as many numbers as `meta.__parts`.
  record = function(meta, a, b, c)
    local made = setmetatable({ a, b, c }, meta) -- As a tail call it would end a trace.
    return made
  end,
  meta_of = function(value)
    local meta = type(value) == "table" and getmetatable(value)
    return type(meta) == "table" and rawget(meta, "__parts") and meta or nil
  end,
  captured = function(table, key) return table[key] end,
  -- Whether this is a table that compiled code made. If so, that code may not change it or give it away again.
  give_away = function() return false end,
  -- A number as a constant, if it is one or was captured, and otherwise nil. A change then means a new kernel.
  pinned = function() return nil end,
  -- An item of a list of ours, counted from 0.
  pick = function(list, index) return list[index + 1] end,
  each = function(table, visit)
    local keys = {}
    for key in pairs(table) do keys[#keys + 1] = key end
    _G.table.sort(keys, M.before)
    for i = 1, #keys do visit(keys[i], table[keys[i]]) end
  end,
  -- At least the length of a table.
  extent = function(table) return #table end,
  -- Keeps the caller from being compiled if a local table's extent has changed.
  must_end_at = function() end,
  int = function(whole) return whole end,
  real = function(number) return number end,
  to_f32 = function(number)
    single[0] = number
    return single[0]
  end,
  rarely = function(condition) return condition end,
  -- True only if true for all that run together; what follows must give the same result either way.
  everyone = function(condition) return condition end,
  in_lanes = function() return true end,
  -- A call that agents acting all at once may share.
  once = function(f, ...) return f(...) end,
  -- What `for` loops over: a function that is given the loop's body. Only the compiler has it.
  sequence = function() error("sequences are only for compiled code") end,
  -- Numbers the model's line, for a fault that comes later. Only the compiler can afford it for every call.
  site = function() return native.site() end,
}

local C_TYPES = { v = "void", i = "int32_t", d = "double", p = "const double*" }

---The C functions of src/runtime/intrinsics.h. Each takes `worker` first.
M.C = {}
M.worker = ffi.cast("void*", native.worker)
for _, intrinsic in ipairs(native.intrinsics) do
  local mark, result, arguments = intrinsic.signature:match("^([=*]?)(.):(.*)$")
  local parameters = arguments:gsub(".", function(letter) return ", " .. C_TYPES[letter] end)
  -- One that takes all lanes at once is only for compiled code.
  local declaration = mark == "*" and "void*" or ("%s (*)(void*%s)"):format(C_TYPES[result], parameters)
  M.C[intrinsic.name] = ffi.cast(declaration, intrinsic.address)
  builtins[M.C[intrinsic.name]] = intrinsic
end

local draw, worker = M.C.draw, M.worker
known.draw = function(key, who, n) return draw(worker, key, who, n) end

---Functions that give the same bits on every machine.
M.portable = {}
for _, portable in ipairs(native.maths) do
  local f = ffi.cast(portable.arguments == 1 and "double (*)(double)" or "double (*)(double, double)", portable.address)
  M.portable[portable.name], builtins[f] = f, { name = portable.name }
end

for name, f in pairs(known) do M[name], builtins[f] = f, { name = name } end
for name, f in pairs(bit) do builtins[f] = { name = name == "tohex" and "tohex" or "bit." .. name } end
for name, f in pairs(table) do builtins[f] = { name = "table." .. name } end
for name, f in pairs(string) do builtins[f] = { name = "string." .. name } end
for _, name in ipairs { "type", "select", "assert", "error", "unpack", "tonumber", "setmetatable" } do
  builtins[_G[name]] = { name = name }
end
for _, name in ipairs { "floor", "ceil", "sqrt", "abs" } do builtins[math[name]] = { name = name } end

---@param value any
---@return boolean
function M.is_whole(value) return type(value) == "number" and value == floor(value) and value - value == 0 end

return M
