-- Says where a mind is, for errors and for the viewer.
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"
local native = require "skein.native"

local M = {}

local MOST_FRAMES = 16

local function line_of(frame, raised)
  if frame.line >= 0 then return frame.line end
  -- A coroutine forgets the line at which Lua itself raised an error, but the message has it.
  local in_message = type(raised) == "string" and native.unmask(raised):match(":(%d+): ")
  if in_message then return tonumber(in_message) end

  local noted, is_own = memory.noted_line()
  local is_noted = raised == memory.RAN_OUT and is_own and noted.file == frame.file and noted.line >= frame.defined
  return is_noted and noted.line or frame.defined
end

---The innermost line of the model in a coroutine, or else of a library.
---@param thread thread
---@param raised any  the error that ended it
---@return { file: string, line: integer }?
---@return string? source  the name of that file from the model's folder
function M.place(thread, raised)
  local frames = native.frames(thread)
  local found = frames[1]
  for i = #frames, 1, -1 do
    if frames[i].author == "model" then found = frames[i] end
  end
  return found and { file = found.file, line = line_of(found, raised) }, found and found.source
end

local function function_of(frame, is_outermost)
  if frame.defined == 0 then return "the main chunk" end
  -- The outermost has only the name that our own code called it by.
  if frame.name and not is_outermost then return ("function '%s'"):format(frame.name) end
  return ("function <%s:%d>"):format(frame.file, frame.defined)
end

---@param thread thread?  the running one, if nil
---@param raised any     the error that ended it
---@return string
function M.text(thread, raised)
  local frames = native.frames(thread)
  if #frames == 0 then return "" end

  local lines = { "stack traceback:" }
  for i = 1, math.min(#frames, MOST_FRAMES) do
    local frame = frames[i]
    table.insert(lines, ("  %s:%s: in %s"):format(frame.file, line_of(frame, raised), function_of(frame, i == #frames)))
  end
  if #frames > MOST_FRAMES then table.insert(lines, "  ...") end
  return table.concat(lines, "\n")
end

---Fails with a traceback, which an error in a mind gets anyway.
---@param message string
function M.fail(message)
  if intrinsics.compiling() or intrinsics.current().mind then intrinsics.fail(message) end
  intrinsics.fail(message .. "\n" .. M.text())
end

return M
