-- Finds a line to blame when Lua runs out of memory. LuaJIT then calls no handler, and forgets where the innermost
-- function was. So while the heap is large, the running line is noted now and then, and the last note stands in.
local ffi = require "ffi"
local intrinsics = require "skein.private.core.intrinsics"
local native = require "skein.native"

local M = {}
local now = intrinsics.current()

---All that LuaJIT says.
M.RAN_OUT = "not enough memory"

local LARGE_BYTES = 8 * 1024 * 1024
local RESERVE_BYTES = 1024 * 1024

ffi.cdef "void* malloc(size_t); void free(void*);"
local free = ffi.C.free
-- Room for making the report. It is never written, so it takes only addresses.
local reserve = ffi.gc(ffi.C.malloc(RESERVE_BYTES), free)

---Notes the running line, if that many bytes are enough to matter.
---@param bytes number?  what is about to be asked for; the whole heap unless given
function M.note_line(bytes)
  if (bytes or collectgarbage("count") * 1024) < LARGE_BYTES then return end
  now.memory_note = { place = native.place(), run = now.run, me = now.me }
end

---Whether an error says that memory ran out, in LuaJIT or in the engine.
---@param raised any
---@return boolean
function M.is_to_blame(raised) return type(raised) == "string" and raised:find(M.RAN_OUT, 1, true) ~= nil end

---Call this first once memory has run out.
function M.free_reserve()
  if not reserve then return end
  free(ffi.gc(reserve, nil))
  reserve = nil
end

---The last line that was noted in the stretch of code that is running.
---@return { file: string, line: integer }?
---@return boolean? is_own  whether it was noted in this agent's turn
function M.noted_line()
  local note = now.memory_note
  if not note or note.run ~= now.run or note.place.line == 0 then return nil end
  return note.place, rawequal(note.me, now.me)
end

return M
