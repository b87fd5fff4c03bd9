-- A kind's minds by their agents' ids, which is how a snapshot finds them. They stand in small groups, so that a birth
-- or a death leaves little to be read again. There is no roll until the first snapshot.
local changes = require "skein.private.core.changes"
local records = require "skein.private.core.records"

local M = {}
local SLOT, ID = records.SLOT, records.ID

local GROUP = 32

---@alias Roll table<integer, table<integer, Mind>>  by the id divided by GROUP, and then by the id; no group is empty

---@param roll Roll
---@param id integer
---@param mind Mind?  nil for one that has ended
function M.set(roll, id, mind)
  local number = math.floor(id / GROUP)
  local group = roll[number] or {}
  group[id] = mind
  changes.note(group)
  if next(group) == nil then group = nil end
  if roll[number] ~= group then changes.note(roll) end
  roll[number] = group
end

---@param brain Brain
function M.start(brain)
  brain.roll = {}
  for _, mind in pairs(brain.minds) do
    if mind then M.set(brain.roll, mind.agent[ID], mind) end
  end
end

---Makes the minds of a kind those of its roll, once that has been restored.
---@param brain Brain
function M.follow(brain)
  local minds = brain.minds
  for place in pairs(minds) do minds[place] = false end
  for _, group in pairs(brain.roll) do
    for _, mind in pairs(group) do minds[mind.agent[SLOT] + 1] = mind end
  end
end

return M
