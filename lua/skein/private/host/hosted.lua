-- `sk.host`: functions of the program that hosts the run. Arguments and answers pass as JSON, which is also how a
-- recording keeps the answers.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local native = require "skein.native"
local plain = require "skein.private.host.plain"
local values = require "skein.private.queries.values"

local M = {}
local fail = intrinsics.fail

local DEEPEST = 32
-- JSON has no numbers for these, so they pass as { number = "inf" }.
local ODD_NUMBERS = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

---@param value any
---@param depth integer
---@return any
local function to_host(value, depth)
  local sort = type(value)
  if value == nil then return values.null end
  if sort == "number" and value ~= value then return { number = "nan" } end
  if sort == "number" and math.abs(value) == math.huge then return { number = value > 0 and "inf" or "-inf" } end
  if sort == "function" or sort == "thread" then fail("a " .. sort .. " cannot be given to the host") end
  if sort ~= "table" then return value end

  if depth > DEEPEST then fail("a table for the host nests too deep, or holds itself") end
  local meta = intrinsics.meta_of(value)
  if meta and meta.kind then return plain.from_lua(value) end
  local copy = {}
  for key, item in pairs(values.detached(value)) do copy[key] = to_host(item, depth + 1) end
  return copy
end

---@param value any  fresh from JSON
---@return any
local function with_odd_numbers(value)
  if type(value) ~= "table" then return value end
  local odd = ODD_NUMBERS[value.number]
  if odd and next(value, next(value)) == nil then return odd end
  for key, item in pairs(value) do value[key] = with_odd_numbers(item) end
  return value
end

---@param name string
local function check_caller(name)
  local now = intrinsics.current()
  local what = "the host's '" .. name .. "'"
  if now.deferred then
    intrinsics.refuse("this module calls " .. what .. "\nAgents act all at once here, so the order of the calls would"
      .. " be left to chance. Give the module turns = \"id\".")
  end
  if now.pure or now.depth > 0 then intrinsics.refuse("a metric, a test or a reduced function cannot call " .. what) end
  intrinsics.interpret("it calls " .. what)
  model.must_have_loaded(what .. " cannot be called")
end

---@param name string
---@return fun(...: any): any
function M.declare(name)
  model.must_be_loading("sk.host")
  if type(name) ~= "string" or name == "" or name:find("%c") then
    fail("sk.host needs the name of a function, not " .. messages.describe(name))
  end

  local title = "sk.host " .. name
  return names.objects[title] or names.give(title, function(...)
    check_caller(name)
    local arguments = { ... }
    for i = 1, select("#", ...) do arguments[i] = to_host(arguments[i], 1) end
    local answer = native.ask_host(name, arguments)
    return plain.to_lua(with_odd_numbers(answer), {})
  end)
end

return M
