-- `tostring`, and the `string` library of a model: they show no addresses, and they poll before long work.
local changes = require "skein.private.core.changes"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"
local native = require "skein.native"
local processors = require "skein.private.values.processors"
local traces = require "skein.private.core.traces"

local M = {}
local fail, poll = intrinsics.fail, intrinsics.poll
local find, format, gmatch, gsub, rep = string.find, string.format, string.gmatch, string.gsub, string.rep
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
  processors.convert_for_format(pattern, values)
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

---@class Matching  How far a `gmatch` has got. Lua's own does not tell, so its calls are counted.
---@field subject string
---@field pattern string
---@field matches integer
---@field next function
---@field matcher function?  its iterator, once that has been saved
M.Matching = {}

---@param matching Matching
---@param subject string
---@param pattern string
---@param matches integer  to pass over
function M.start_matching(matching, subject, pattern, matches)
  matching.subject, matching.pattern, matching.matches = subject, pattern, matches
  matching.next = gmatch(subject, pattern)
  for _ = 1, math.min(matches, #tostring(subject) + 1) do matching.next() end
end

---@param subject string
---@param pattern string
---@return function
function M.matcher(subject, pattern)
  local matching = setmetatable({}, M.Matching)
  M.start_matching(matching, subject, pattern, 0)
  return function()
    changes.note(matching.matcher)
    matching.matches = matching.matches + 1
    return matching.next()
  end
end

local TEXTS = { string = true, number = true }

function changed.gmatch(...)
  local subject, pattern = ...
  if not (TEXTS[type(subject)] and TEXTS[type(pattern)]) then return gmatch(...) end
  if type(subject) == "string" and #subject > SHORT then poll() end
  return M.matcher(subject, pattern)
end
intrinsics.stand_in(changed.gmatch, gmatch)

-- The others take little time, or none but to copy what they give.
for _, name in ipairs { "find", "gsub", "lower", "match", "reverse", "upper" } do
  local original = string[name]
  changed[name] = function(...)
    local subject = ...
    if type(subject) == "string" and #subject > SHORT then poll() end
    return original(...)
  end
  intrinsics.stand_in(changed[name], original)
end

return M
