-- What is running, in a step of a mind. A turn may have several steps, some compiled and some not, so what goes on from
-- one to the next is in the words of the turn: see src/minds/turn.h.
local abi = require "skein.private.core.abi"
local births = require "skein.private.world.births"
local intrinsics = require "skein.private.core.intrinsics"
local records = require "skein.private.core.records"

local M = {}
local current, recall, note = intrinsics.current, intrinsics.recall, intrinsics.note
local SLOT, ID = records.SLOT, records.ID
local KEY, DRAWS, BIRTHS, DIED = abi.turn.KEY, abi.turn.DRAWS, abi.turn.BIRTHS, abi.turn.DIED

---@param is_apart boolean  whether minds act all at once
function M.set_manner(is_apart)
  local now = current()
  now.is_apart = is_apart
  now.frozen = is_apart
  now.deferred = is_apart
  now.pure = false
  now.depth = 0
end

---@param kind Kind
---@param me Agent
function M.begin_step(kind, me)
  local now = current()
  local who = births.stream(kind, me[ID])
  now.kind = kind
  now.me = me
  now.id = me[ID]
  now.who = who
  now.pausing = who
  now.key = recall(KEY)
  now.draws = intrinsics.int(recall(DRAWS))
  if not now.is_apart then return end
  now.slot = me[SLOT]
  now.births = recall(BIRTHS)
  now.died = recall(DIED) ~= 0
end

---For LuaJIT.
function M.end_step()
  local now = current()
  note(DRAWS, now.draws)
  if not now.is_apart then return end
  note(BIRTHS, now.births)
  note(DIED, now.died and 1 or 0)
end

---A compiled step may end at any failure, so it notes each change as it makes it.
---@param kind Kind
---@param me Agent
function M.begin_compiled_step(kind, me)
  intrinsics.keep_none_in_turn()
  M.begin_step(kind, me)
  intrinsics.keep_in_turn("draws", DRAWS)
  intrinsics.keep_in_turn("births", BIRTHS)
  intrinsics.keep_in_turn("died", DIED)
end

return M
