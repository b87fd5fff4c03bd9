-- Looks in on a model's code while LuaJIT runs it: to stop it when the run must stop, and to note where it is in case
-- memory runs out. It gets its chances from the model's countdown, and from the collector.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"

local M = {}
local poll = intrinsics.poll
local now = intrinsics.current()
local STEPS = halting.STEPS

-- A note ends a trace, so few polls make one.
local POLLS_BETWEEN_NOTES = 64
now.polls = 0

---What a model's loops and calls count down to.
---@return integer  how many until the next
function M.poll()
  poll()
  now.polls = now.polls + 1
  if now.polls % POLLS_BETWEEN_NOTES == 0 then memory.note_line() end
  return STEPS
end

local HOOKED_LEVEL = 2

-- A hook for each instruction. The library is also called after a halt, to report it, so this waits for a function
-- that has a model's globals and not ours.
local function stop_in_model()
  if getfenv(HOOKED_LEVEL) == _G then return end
  debug.sethook()
  poll()
end

-- An operator can be slow too: `..` on long strings. It cannot poll, but what it allocates drives the collector, which
-- leaves any trace to call this once in each cycle. A finaliser may not fail, so it leaves that to a hook.
local function after_collection(token)
  newproxy(token) -- Garbage for the next cycle.
  if halting.is_halted() then debug.sethook(stop_in_model, "", 1) end
  memory.note_line()
end

local first_token = newproxy(true)
getmetatable(first_token).__gc = after_collection

return M
