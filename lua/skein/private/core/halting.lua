-- Lets a run be stopped while LuaJIT runs it. A model's loops and calls count down to a poll, which bounds the wait
-- only if each turn is quick. So whatever in the library may be slow polls for itself, through these.
local intrinsics = require "skein.private.core.intrinsics"

local M = {}
local poll = intrinsics.poll

---How many quick steps may pass between two polls.
local STEPS = 4096
M.STEPS = STEPS

---Work on this many bytes or items is still a quick step.
local SHORT = 256
M.SHORT = SHORT

---For one piece of work whose time grows with `size`.
---@param size number
function M.poll_if_long(size)
  if size > SHORT then poll() end
end

---For each turn of a loop.
---@param step integer  goes up or down by one
function M.poll_now_and_then(step)
  if step % STEPS == 0 then poll() end
end

---Whether the run must stop.
---@return boolean
function M.is_halted() return intrinsics.C.halted(intrinsics.worker) ~= 0 end

return M
