-- `tostring`, and the `string` library of a model: they show no addresses, and they poll before long work.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"
local native = require "skein.native"
local traces = require "skein.private.core.traces"

local M = {}
local fail, poll = intrinsics.fail, intrinsics.poll
local find, format, gsub, rep = string.find, string.format, string.gsub, string.rep
local type, select, unpack, raw_metatable = type, select, unpack, debug.getmetatable
local SHORT = halting.SHORT

local ADDRESSED = { table = true, ["function"] = true, thread = true, userdata = true }

---As Lua's `tostring`, but for addresses, which differ from run to run.
---@param value any
---@return string
function M.of(value)
  if value == native.null then return "null" end
  if ADDRESSED[type(value)] then
    local meta = raw_metatable(value)
    if not (meta and rawget(meta, "__tostring")) then return type(value) end
  end
  return (tostring(value))
end

---What takes the place of Lua's own functions. Each ends in a tail call, so that a fault names the model's line.
---@type table<string, function>
local changed = {}
M.changed = changed

function changed.format(pattern, ...)
  intrinsics.interpret("it calls string.format")
  local values, count = { traces.spread(...) }, select("#", ...)
  for i = 1, count do
    if ADDRESSED[type(values[i])] then values[i] = M.of(values[i]) end
  end
  if type(pattern) == "string" and find(gsub(pattern, "%%%%", ""), "%%[-+ #%d.]*p") then
    fail("'%p' would differ from run to run")
  end
  return format(pattern, unpack(values, 1, count))
end

function changed.rep(...)
  local piece, count = ...
  if type(count) == "number" and type(piece) == "string" and count * #piece > SHORT then
    poll()
    memory.note_line(count * #piece)
  end
  return rep(...)
end
intrinsics.stand_in(changed.rep, rep)

-- The others take little time, or none but to copy what they give.
for _, name in ipairs { "find", "gmatch", "gsub", "lower", "match", "reverse", "upper" } do
  local original = string[name]
  changed[name] = function(...)
    local subject = ...
    if type(subject) == "string" and #subject > SHORT then poll() end
    return original(...)
  end
  intrinsics.stand_in(changed[name], original)
end

return M
