-- The pace of Lua's collector.
--
-- A LuaJIT from before November 2023 has this fault. A trace that stores into a variable of an outer function, and was
-- made while that function still ran, does not tell the collector of its stores even after the function has returned.
-- If the collector is part of the way through marking, it may then free what the variable holds. So once a model has
-- stored an object into such a variable, each collection is done at one go.
--
-- The engine's own code is not watched. Its closures that store objects so must run either only while their outer
-- function does, or only afterwards.
local M = {}
local type = type

-- Speeds, as percentages of the speed of allocation. Lua's own is 200.
local GENTLY, AT_ONE_GO = 40, 0

-- A release is numbered by its time. Forks take some months to catch up, so this is the start of 2025.
local FIRST_SOUND_RELEASE = 1735689600
local release = tonumber(jit.version:match("2%.1%.(%d+)")) or 0
local may_lose_objects = jit.status() and release < FIRST_SOUND_RELEASE
local is_at_one_go = false

---At its usual pace the collector sweeps all the minds' garbage within a few ticks, and makes each of them late.
function M.go_gently()
  if not is_at_one_go then collectgarbage("setstepmul", GENTLY) end
end

---For src/syntax/rewrite.h.
---@param value any  that has just been stored in a variable of an outer function
function M.assigned(value)
  if not may_lose_objects or not value or value == true or type(value) == "number" then return end
  may_lose_objects, is_at_one_go = false, true
  collectgarbage("setstepmul", AT_ONE_GO)
  collectgarbage() -- One may be under way.
end

return M
