-- The globals that a model sees: Lua's, less whatever could make two runs differ.
local intrinsics = require "skein.private.core.intrinsics"
local maths = require "skein.private.values.maths"
local messages = require "skein.private.core.messages"
local native = require "skein.native"
local tables = require "skein.private.values.tables"
local waits = require "skein.private.minds.waits"

local M = {}
local fail, meta_of, current = intrinsics.fail, intrinsics.meta_of, intrinsics.current
local type = type

local TURNS_BETWEEN_POLLS = 4096
local NEGATIVE_NAN = -math.abs(0 / 0)

local function poll()
  intrinsics.poll()
  return TURNS_BETWEEN_POLLS
end

-- The start or the step of a `for`, on whose sign LuaJIT's interpreter and traces would differ: -0 becomes 0, and every
-- NaN the same one.
local function start(from)
  if from ~= from then return NEGATIVE_NAN end
  return type(from) == "number" and from + 0 or from
end

---What src/syntax/rewrite.h calls for.
M.helpers = {
  poll = poll,
  power = maths.power,
  key = tables.key,
  length = tables.length,
  start = start,
  pass = function(...) return ... end,
}

local function copy(library)
  local new = {}
  for name, f in pairs(library) do new[name] = f end
  return new
end

local env = {
  _VERSION = _VERSION, assert = assert, error = error, select = select, tonumber = tonumber, type = type,
  ipairs = tables.ipairs, pairs = tables.pairs, next = tables.next, unpack = tables.unpack,
  math = copy(maths.math), bit = copy(bit), table = copy(table), string = string, coroutine = copy(coroutine),
}
env._G = env
env.table.foreach = nil -- It walks a table in no set order.
M.globals = env

-- Every string's methods are Lua's own `string` table, so a model cannot be given a copy. It is changed in place:
-- here, and for `format` below.
string.dump = nil -- luacheck: ignore 122

-- An address differs from run to run.
local function text_of(value)
  if value == native.null then return "null" end
  local is, meta = type(value), getmetatable(value)
  local addressed = is == "table" or is == "function" or is == "thread" or is == "userdata"
  local has_own_text = type(meta) == "table" and rawget(meta, "__tostring")
  if addressed and not has_own_text then return is end
  return (tostring(value))
end

function env.tostring(value)
  if intrinsics.compiling() and (type(value) == "number" or type(value) == "string") then return "" .. value end
  intrinsics.interpret("it calls tostring")
  return text_of(value)
end

function env.print(...)
  intrinsics.interpret("it prints")
  local words = {}
  for i = 1, select("#", ...) do words[i] = text_of((select(i, ...))) end
  native.print(table.concat(words, "\t") .. "\n")
end

local format = string.format
function string.format(pattern, ...) -- luacheck: ignore 122
  intrinsics.interpret("it calls string.format")
  local values, count = { ... }, select("#", ...)
  for i = 1, count do
    if type(values[i]) ~= "number" and values[i] ~= nil then values[i] = text_of(values[i]) end
  end
  if type(pattern) == "string" and pattern:gsub("%%%%", ""):find("%%[-%d]*p") then
    fail("'%p' would differ from run to run")
  end
  return format(pattern, unpack(values, 1, count))
end

function env.setmetatable(table, meta)
  intrinsics.interpret("it sets a metatable")
  if meta_of(table) then fail("the metatable of " .. messages.describe(table) .. " cannot be changed") end
  if type(meta) == "table" and rawget(meta, "__mode") then
    fail("a model has no weak tables, since they empty at no set time")
  end
  return setmetatable(table, meta)
end

function env.getmetatable(value)
  intrinsics.interpret("it asks for a metatable")
  return not meta_of(value) and getmetatable(value) or nil
end

function env.rawget(table, key) return rawget(table, tables.key(key)) end
function env.rawset(table, key, value) return rawset(table, tables.key(key), value) end
function env.rawequal(a, b) return rawequal(tables.key(a), tables.key(b)) end

-- An error may leave a test or an initialiser half way.
local function caught(depth, who, ok, ...)
  if not ok then
    intrinsics.poll()
    local now = current()
    now.depth, now.who = depth, who
  end
  return ok, ...
end

local function catching(name, call)
  return function(...)
    intrinsics.interpret(name)
    return caught(current().depth, current().who, call(...))
  end
end

env.pcall = catching("it calls pcall", pcall)
env.xpcall = catching("it calls xpcall", xpcall)
env.coroutine.resume = catching("it uses a coroutine", function(thread, ...)
  return waits.pass_on(thread, coroutine.resume(thread, ...))
end)

local function unwrap(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

function env.coroutine.wrap(f)
  intrinsics.interpret("it uses a coroutine")
  if type(f) ~= "function" then fail("coroutine.wrap needs a function, not " .. messages.describe(f)) end
  local thread = coroutine.create(f)
  return function(...) return unwrap(env.coroutine.resume(thread, ...)) end
end

function env.loadstring(source, name)
  intrinsics.interpret("it loads code")
  return native.load_text(source, name or "a string")
end
env.load = env.loadstring

local loaded = { bit = env.bit, math = env.math, table = env.table, string = string }
local LOADING = {}

-- What the public library shares with the private one.
local SHARED = { skein = true, ["skein.private.host.placement"] = true, ["skein.private.host.standing"] = true }

function env.require(name)
  intrinsics.interpret("it calls require")
  if type(name) ~= "string" then fail("require needs a name, not " .. messages.describe(name)) end
  if SHARED[name] then return require(name) end
  if loaded[name] == LOADING then fail(("'%s' requires itself, directly or through other files"):format(name)) end
  if loaded[name] == nil then
    local chunk = native.load_module(name)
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

return M
