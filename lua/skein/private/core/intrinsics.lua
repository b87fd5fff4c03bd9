-- The few operations on which the language is written, as LuaJIT runs them. The compiler has a form of its own for each
-- (the table in src/lower/builtins.cpp), and inlines the rest of the library, so the two cannot drift apart.
--
-- Rules for code that the compiler may reach:
--  * Tables of ours are constants once the model has loaded. Read a model's tables through `captured`.
--  * Rows and what `int` and `load` give may be integers, whose sums and products stay integers. Pass them
--    through `real` before a model sees them.
--  * A value may be of several types. An `if` on its truth, on `== nil` or on its `type` narrows a local that is never
--    assigned again; do that before it goes to `at_compile_time`.
--  * No `^`, `pairs` or `ipairs`: use `each`, which is unrolled.
--  * LuaJIT cannot trace a function that holds a closure, so one that only the compiler makes stands apart.
local ffi = require "ffi"
local native = require "skein.native"

local M = {}
local bor, band, floor = bit.bor, bit.band, math.floor
local setmetatable, getmetatable, type = setmetatable, getmetatable, type

---@class Pointer  From src/script/abi.cpp.
---@field c_type string
---@field address lightuserdata

---@class View: Pointer  One of the world's buffers. C++ also keeps its name here, for the compiler.
---@field cell ffi.cdata*  where the buffer's address is kept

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
---@field births integer    how many `me` has put off in this turn
---@field died boolean      whether `me` has put off its own death
---@field own table?        what `me` has written, by column; only a kernel of agents that act all at once has it
---@field run integer       counts the stretches of code that have begun; only LuaJIT has it
---@field mind Mind|true?   whose turn it is; compiled code has only true. The rest are for a mind.
---@field kind Kind         of `me`
---@field pausing number|false  the `who` that may pause it
---@field is_apart boolean  minds act all at once
---@field slot integer      of `me`, if they do

---@param pointer Pointer
---@return ffi.cdata*
local function cast(pointer) return ffi.cast(pointer.c_type, pointer.address) end

local touched = cast(native.touched)
local worker = cast(native.worker)
local turn = cast(native.turn)
local context = { depth = 0 }
local single = ffi.new("float[1]")
M.touches = touched
M.worker = worker

---The C functions of src/runtime. Each takes `worker` first.
---@type table<string, function>
M.C = {}
local C = M.C
local draw -- C.draw, once it is known.

---Functions that give the same bits on every machine. The model's edition replaces them, so look one up at each call.
---@type table<string, fun(x: number, y: number?): number>
M.portable = {}

---@param buffer Pointer  as C++ describes it
---@return View
function M.view(buffer)
  buffer.cell = cast(buffer)
  return buffer
end

---Raises an error at the innermost line of the model.
---@param message string
local function fail(message) error(native.where() .. message, 0) end

---Booleans, then numbers, then strings.
---@param a boolean|number|string
---@param b boolean|number|string
---@return boolean
function M.before(a, b)
  local first, second = type(a), type(b)
  if first ~= second then return first < second end
  if first == "boolean" then return b and not a end
  return a < b
end

-- The compiler knows a built-in by its function, so each needs one of its own.
local function only_compiled()
  return function() error("only compiled code calls this") end
end

---What LuaJIT runs for each built-in whose home is the library.
---@type table<string, function>
local forms = {
  compiling = function() return false end,
  -- Whether the kernel is for a GPU, where each agent has a thread and no fellows.
  on_gpu = function() return false end,
  current = function() return context end,
  fail = fail,
  -- A failure that the code itself shows, so the compiler reports it before anything runs.
  refuse = function(message) fail(message) end,
  -- Tells the author of a likely mistake at the model's line, once, and goes on. The message must be a constant.
  warn_if = function(condition, message)
    if condition then native.warn(message) end
  end,
  -- Keeps the caller from being compiled, and says why.
  interpret = function() end,
  -- The same for just the agents that come here. Only what the compiler has in memory may lead to it.
  hand_over = function() end,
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
  -- Whether compiled code may keep this table in memory, where it can grow. The next two are only for such a table.
  in_memory = function() return false end,
  -- A list of its keys in order, and their count.
  list_keys = only_compiled(),
  -- Given the table, that list and a place in it from 0, the key.
  listed_key = only_compiled(),
  -- A number as a constant, if it is one or was captured, and otherwise nil. A change then means a new kernel.
  pinned = function() return nil end,
  -- The string that a field holds by this number, and the reverse.
  string_of = function(number) return native.text(number) end,
  string_number = function(text) return native.intern(text) end,
  -- An item of a list of ours, counted from 0.
  pick = function(list, index) return list[index + 1] end,
  -- It is unrolled. With a third argument, a captured table that has more entries than that is not compiled.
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
  -- What `for` loops over: a function that is given the loop's body. A second serves where a mind pauses in that body.
  -- It gives an iterator, its state and its first control value, and perhaps a function that is given the control value
  -- and gives the three that LuaJIT would have by then.
  sequence = only_compiled(),
  -- Calls that second function.
  iterator_of = only_compiled(),
  -- A word of a mind's turn, and the reverse.
  recall = function(word) return turn[word] end,
  note = function(word, number) turn[word] = number end,
  -- From here on, whatever is stored in this member of the context is noted in that word too.
  keep_in_turn = only_compiled(),
  keep_none_in_turn = only_compiled(),
  -- Ends a mind's step, and goes on in its next. It is given the sort of the engine's frame: see state/stacks.lua.
  pause = only_compiled(),
  -- Has the second function called with the first when the mind's order ends.
  later = only_compiled(),
  -- Given a string or a table, and the kind and the name of an order: its sort and first two parts as an argument.
  as_argument = only_compiled(),
  set_metatable = only_compiled(),
  -- Fails if the run must stop. A trace would read a flag only once, but it makes every call.
  poll = function()
    if C.halted(worker) ~= 0 then fail(native.halt_cause()) end
  end,
  -- The `n`th number in [0, 1) of the stream that `who` has under `key`.
  draw = function(key, who, n) return draw(worker, key, who, n) end,
  -- Numbers the model's line, for a fault that comes later. Only the compiler can afford it for every call.
  site = function() return native.site() end,
}

---@param path string  such as "math.floor"
---@return function?
local function standard_function(path)
  local found = _G
  for name in path:gmatch("[^.]+") do found = found[name] end
  return found
end

---Finds a built-in's function, and puts it where the rest of the library looks for it.
---@param builtin { home: string, name: string }|Pointer
---@return function?
local function install(builtin)
  local home, name = builtin.home, builtin.name
  if home == "lua" then return standard_function(name) end
  if home == "library" then
    M[name] = forms[name]
    return M[name]
  end
  local holder = home == "intrinsic" and C or M.portable
  holder[name] = cast(builtin)
  return holder[name]
end

for number, builtin in ipairs(native.builtins) do
  local f = install(builtin)
  assert(f, "LuaJIT has no form of the built-in " .. builtin.name)
  native.builtin_numbers[f] = number
end
draw = C.draw
for name in pairs(forms) do assert(M[name], "the table of built-ins lacks " .. name) end

---Puts the maths functions of edition 2, such as `own_sin`, in the places of edition 1's.
function M.use_own_maths()
  for name in pairs(M.portable) do M.portable[name] = M.portable["own_" .. name] or M.portable[name] end
end

---Has the compiler take a function of ours for the one of Lua's whose place it takes.
---@param ours function
---@param original function
function M.stand_in(ours, original) native.builtin_numbers[ours] = native.builtin_numbers[original] end

---@param value any
---@return boolean
function M.is_whole(value) return type(value) == "number" and value == floor(value) and value - value == 0 end

return M
