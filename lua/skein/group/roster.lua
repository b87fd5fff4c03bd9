-- Who is in a group, and who of them is in its hands.
local placement = require "skein.private.host.placement"
local sk = require "skein"
local standing = require "skein.private.host.standing"

local M = {}

local GROUP = standing.PRIORITIES.group
local ERRAND = 15 -- A priority above the group's, and below a player's.

---Spawns a leader, and has the units join it.
---@param Kind table
---@param units Agent[]
---@param fields table<string, any>?
---@return Agent
function M.form(Kind, units, fields)
  if not placement.shape_of(Kind) or type(units) ~= "table" then
    placement.fail("group.form needs the leader's kind and a list of units")
  end
  local leader = Kind:spawn(fields) or placement.fail("a group cannot be formed while agents act all at once")
  for _, unit in ipairs(units) do
    if sk.alive(unit) then unit[standing.leader_key(unit)] = leader end
  end
  return leader
end

---Ends a leader. Its members keep their orders.
---@param leader Agent
---@return Agent[]  who they were
function M.disband(leader)
  local members = {}
  if not sk.alive(leader) then return members end
  for member in sk.members(leader) do members[#members + 1] = member end
  sk.die(leader)
  return members
end

---The members that have no order above the group's: not on an errand, nor a player's order.
---@param leader Agent
---@return Agent[]
function M.at_hand(leader)
  local members = {}
  for member in sk.members(leader) do
    if standing.urgency(member) <= GROUP then members[#members + 1] = member end
  end
  return members
end

---@param leader Agent
---@return boolean
function M.has_members(leader)
  for _ in sk.members(leader) do return true end -- luacheck: ignore 512
  return false
end

---Sends a unit on an errand. It is out of its group's hands until that ends, and then back in them.
---@param unit Agent
---@param order string
---@param argument any
---@return Ticket
function M.send(unit, order, argument) return sk.order(unit, order, argument, { priority = ERRAND }) end

return M
