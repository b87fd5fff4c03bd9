-- Says where a mind is, for errors and for the viewer.
local intrinsics = require "skein.private.core.intrinsics"
local native = require "skein.native"

local M = {}

local MOST_FRAMES = 16

---The innermost line of the model in a coroutine, or else of a library.
---@param thread thread
---@return { file: string, line: integer }?
function M.place(thread)
  local frames = native.frames(thread)
  local found = frames[1]
  for i = #frames, 1, -1 do
    if frames[i].author == "model" then found = frames[i] end
  end
  return found and { file = found.file, line = found.line }
end

---@param thread thread?  the running one, if nil
---@param raised any     the error that ended it
---@return string
function M.traceback(thread, raised)
  local frames, lines = native.frames(thread), { "stack traceback:" }
  for i = 1, math.min(#frames, MOST_FRAMES) do
    local frame = frames[i]
    -- A coroutine forgets the line at which Lua itself raised an error, but the message has it.
    if frame.line < 0 then frame.line = type(raised) == "string" and raised:match(":(%d+): ") or frame.defined end
    -- The outermost has only the name that our own code called it by.
    local name = i < #frames and frame.name and ("'%s'"):format(frame.name)
    lines[i + 1] = ("  %s:%s: in %s"):format(frame.file, frame.line,
      frame.defined == 0 and "the main chunk" or "function " .. (name or ("<%s:%d>"):format(frame.file, frame.defined)))
  end
  if #frames > MOST_FRAMES then lines[#lines + 1] = "  ..." end
  return #frames > 0 and table.concat(lines, "\n") or ""
end

---Fails with a traceback, which an error in a mind gets anyway.
---@param message string
function M.fail(message)
  if intrinsics.compiling() or intrinsics.current().mind then intrinsics.fail(message) end
  intrinsics.fail(message .. "\n" .. M.traceback())
end

return M
