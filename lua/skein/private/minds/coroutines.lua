-- A model's `pcall`, `xpcall` and own coroutines. A mind may pause inside any of them.
--
-- state/stacks.lua saves a function of these that is paused by the values that wait in its call, as `depth` and `who`
-- do in `caught(depth, who, pcall(...))`. They must stay the last before the call that pauses.
local changes = require "skein.private.core.changes"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local native = require "skein.native"
local waits = require "skein.private.minds.waits"

local M = {}
local current, interpret = intrinsics.current, intrinsics.interpret
local pcall, xpcall, resume, own_yield = pcall, xpcall, coroutine.resume, coroutine.yield
local PAUSED = waits.PAUSED

local function pass(...) return ... end

-- A trace that ends at Lua's own leaves slots of LuaJIT's in the caller's frame, so no frame that is saved calls that.
local function yield(...) return pass(own_yield(...)) end
M.yield = yield

-- Code that has been restored has lines of its own, which no model may see.
local function unmasked(raised) return type(raised) == "string" and native.unmask(raised) or raised end

-- An error may leave a test or an initialiser half way.
local function caught(depth, who, ok, ...)
  if ok then return ok, ... end
  intrinsics.poll()
  local now = current()
  now.depth, now.who = depth, who
  return ok, unmasked((...))
end
M.caught = caught

---The same, in a call that keeps an `xpcall`'s handler in sight.
function M.handled(_, depth, who, ...) return caught(depth, who, ...) end

---@param handler any
---@return any  what to give Lua's own `xpcall` in its place
function M.unmasking(handler)
  if type(handler) ~= "function" then return handler end
  return function(raised) return handler(unmasked(raised)) end
end

function M.pcall(...)
  interpret("it calls pcall")
  return caught(current().depth, current().who, pcall(...))
end

function M.xpcall(f, handler, ...)
  interpret("it calls xpcall")
  return M.handled(handler, current().depth, current().who, xpcall(f, M.unmasking(handler), ...))
end

local function resume_own(thread, ...)
  changes.note(thread)
  return resume(thread, ...)
end

---Takes what resuming a model's own coroutine gave. A wait inside it pauses the whole mind.
---@param thread thread
---@param ok boolean
local function pass_on(thread, ok, ...)
  if not rawequal((...), PAUSED) then
    if select("#", ...) == 0 then return ok, nil end
    return ok, ...
  end
  return pass_on(thread, resume_own(thread, yield(PAUSED)))
end
M.pass_on = pass_on

local function resume_and_pass_on(thread, ...) return pass_on(thread, resume_own(thread, ...)) end

function M.resume(...)
  interpret("it uses a coroutine")
  return caught(current().depth, current().who, resume_and_pass_on(...))
end

function M.unwrap(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

---The metatable of what a function from `wrap` holds.
M.Wrapped = {}

---@param wrapped { thread: thread }
function M.resume_wrapped(wrapped, ...) return M.unwrap(M.resume(wrapped.thread, ...)) end

---@param thread thread?
---@return function
function M.wrapping(thread)
  local wrapped = setmetatable({ thread = thread }, M.Wrapped)
  return function(...) return M.resume_wrapped(wrapped, ...) end
end

---@param f function
---@return function
function M.wrap(f)
  interpret("it uses a coroutine")
  if type(f) ~= "function" then intrinsics.fail("coroutine.wrap needs a function, not " .. messages.describe(f)) end
  return M.wrapping(coroutine.create(f))
end

---By coroutine, where the model last asked for it. That of a mind cannot be saved, and the error names this line.
M.asked_at = setmetatable({}, { __mode = "k" })

function M.running()
  interpret("it uses a coroutine")
  local thread = coroutine.running()
  if thread then M.asked_at[thread] = native.place() end
  return coroutine.running()
end

return M
