-- The globals that a model sees: Lua's, less whatever could make two runs differ.
local changes = require "skein.private.core.changes"
local collector = require "skein.private.core.collector"
local compiled_tables = require "skein.private.values.compiled_tables"
local coroutines = require "skein.private.minds.coroutines"
local intrinsics = require "skein.private.core.intrinsics"
local lists = require "skein.private.values.lists"
local maths = require "skein.private.values.maths"
local memory = require "skein.private.core.memory"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local native = require "skein.native"
local processors = require "skein.private.values.processors"
local rows = require "skein.private.world.rows"
local seals = require "skein.private.values.seals"
local tables = require "skein.private.values.tables"
local text = require "skein.private.values.text"
local traces = require "skein.private.core.traces"
local walks = require "skein.private.values.walks"
local watch = require "skein.private.host.watch"

local M = {}
local fail, meta_of = intrinsics.fail, intrinsics.meta_of
local type = type

local NEGATIVE_NAN = -math.abs(0 / 0)

-- The start or the step of a `for`, on whose sign LuaJIT's interpreter and traces would differ: -0 becomes 0, and every
-- NaN the same one.
local function start(from)
  if from ~= from then return NEGATIVE_NAN end
  return type(from) == "number" and from + 0 or from
end

---An agent as the key of a table that a kernel has made.
---@return integer kind, table held, integer slot, number id
local function key_parts(key)
  local meta = meta_of(key)
  if not meta.kind or meta.unborn then intrinsics.interpret("it keys a table by " .. meta.description) end
  return meta.kind.index, meta.kind.metas.held, rows.slot_and_id(meta, key)
end

---What src/syntax/rewrite.h and the compiler call for, and `blame_memory` for src/script/script.cpp.
M.helpers = {
  blame_memory = function()
    memory.free_reserve()
    return (memory.noted_line())
  end,
  notes = {
    poll = watch.poll, stored = seals.stored, peek = seals.peek, spread = traces.spread,
    storing = seals.storing, stored_somewhere = seals.stored_somewhere, marked = traces.marked,
    assigned = collector.assigned,
    double = processors.double, double_or_nil = processors.double_or_nil, with_double = processors.with_double,
  },
  power = maths.power,
  key = tables.key,
  length = tables.length,
  start = start,
  pass = function(...) return ... end,
  key_parts = key_parts,
  insert = compiled_tables.insert,
  remove = compiled_tables.remove,
  sort = compiled_tables.sort,
  insert_field = lists.insert_field,
  remove_field = lists.remove_field,
  sort_field = lists.sort_field,
}

local function copy(library)
  local new = {}
  for name, f in pairs(library) do new[name] = f end
  return new
end

local env = {
  _VERSION = _VERSION, assert = assert, error = error, select = select, tonumber = tonumber, type = type,
  ipairs = tables.ipairs, pairs = tables.pairs, next = tables.next, unpack = tables.unpack,
  rawget = lists.rawget, rawset = lists.rawset,
  math = copy(maths.math), bit = copy(bit), table = copy(lists.table), string = string, coroutine = copy(coroutine),
}
env._G = env
M.globals = env
seals.never_seal(env)

-- Every string's methods are Lua's own `string` table, so a model cannot be given a copy. It is changed in place.
string.dump = nil -- luacheck: ignore 122
for name, f in pairs(text.changed) do string[name] = f end -- luacheck: ignore 122
processors.convert_alike(env)

function env.tostring(value)
  if type(value) == "string" then return value end
  if intrinsics.compiling() and type(value) == "number" then return "" .. value end
  intrinsics.interpret("it calls tostring")
  return text.of(value)
end

function env.print(...)
  intrinsics.interpret("it prints")
  local words = {}
  for i = 1, select("#", ...) do words[i] = text.of((select(i, ...))) end
  native.print(table.concat(words, "\t") .. "\n")
end

function env.setmetatable(table, meta)
  if intrinsics.compiling() and intrinsics.current().mind then return intrinsics.set_metatable(table, meta) end
  intrinsics.interpret("it sets a metatable")
  if meta_of(table) then fail("the metatable of " .. messages.describe(table) .. " cannot be changed") end
  if type(meta) == "table" and rawget(meta, "__mode") then
    fail("a model has no weak tables, since they empty at no set time")
  end
  walks.stop_watching(table)
  seals.stored(table)
  return setmetatable(table, meta)
end

function env.getmetatable(value)
  intrinsics.interpret("it asks for a metatable")
  if meta_of(value) or walks.is_watched(value) then return nil end
  return (getmetatable(value))
end

function env.rawequal(a, b) return rawequal(tables.key(a), tables.key(b)) end

env.pcall = coroutines.pcall
env.xpcall = coroutines.xpcall
env.coroutine.resume = coroutines.resume
env.coroutine.yield = coroutines.yield
env.coroutine.wrap = coroutines.wrap
env.coroutine.running = coroutines.running

local function read_pieces(reader)
  local pieces = {}
  while true do
    intrinsics.poll()
    local piece = reader()
    if piece == nil or piece == "" then return table.concat(pieces) end
    if type(piece) ~= "string" and type(piece) ~= "number" then fail("reader function must return a string") end
    pieces[#pieces + 1] = piece
  end
end

---@param source string|fun(): string?
---@param name string?
---@param mode string?    must allow text
---@param globals table?  the model's own unless given
---@return function? chunk
---@return string? why_not
function env.load(source, name, mode, globals)
  intrinsics.interpret("it loads code")
  intrinsics.poll()
  if type(source) == "function" then
    local ok, read = env.pcall(read_pieces, source)
    if not ok then return nil, read end
    source = read
  end
  if type(mode) == "string" and not mode:find("t") then return nil, "attempt to load chunk with wrong mode" end

  local chunk, why_not = native.load_text(source, name or "a string")
  if not chunk then return nil, why_not end
  if type(globals) == "table" then
    seals.never_seal(globals)
    setfenv(chunk, globals)
  end
  return chunk
end
env.loadstring = env.load

local loaded = model.required
for _, name in ipairs { "bit", "math", "string", "table" } do loaded[name] = env[name] end
local LOADING = names.give("loading", {})

-- What the public library shares with the private one.
local SHARED = { skein = true, ["skein.private.host.placement"] = true, ["skein.private.host.standing"] = true }

function env.require(name)
  intrinsics.interpret("it calls require")
  if type(name) ~= "string" then fail("require needs a name, not " .. messages.describe(name)) end
  if SHARED[name] then return require(name) end
  if loaded[name] == LOADING then fail(("'%s' requires itself, directly or through other files"):format(name)) end
  if loaded[name] == nil then
    local chunk = native.load_module(name)
    changes.note(loaded)
    loaded[name] = LOADING
    local result = chunk(name)
    loaded[name] = result == nil or result
  end
  return loaded[name]
end

-- A model's tail call of one of these must keep its line on the stack, for the error to name.
for _, library in ipairs { env, env.math, env.bit } do
  for name in pairs(library) do native.may_fail(name) end
end

for _, name in ipairs { "bit", "coroutine", "math", "string", "table" } do names.give_open(name, env[name]) end
names.give_open("_G", env)
names.give_open("string meta", getmetatable(""))

return M
