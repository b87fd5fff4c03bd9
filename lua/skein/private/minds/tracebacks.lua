-- Says where a mind is, for errors and for the viewer.
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"
local native = require "skein.native"

local M = {}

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

---@param thread thread?  the running one, if nil
---@param raised any     the error that ended it
---@return string
function M.text(thread, raised)
  local frames = native.frames(thread)
  for _, frame in ipairs(frames) do frame.line = line_of(frame, raised) end
  return native.traceback(frames)
end

---Fails with a traceback, which an error in a mind gets anyway.
---@param message string
function M.fail(message)
  if intrinsics.compiling() or intrinsics.current().mind then intrinsics.fail(message) end
  intrinsics.fail(message .. "\n" .. M.text())
end

return M
