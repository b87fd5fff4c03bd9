-- The chain of command: `sk.leader` and `members`.
local effects = require "skein.private.world.effects"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"

local M = {}
local C, worker, load, fail = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.fail

local MOST_NAMED = 8

---@param kind string|table
---@return table
function M.leader(kind)
  model.must_be_loading("sk.leader")
  local type = types.ref(kind)
  model.inner[type].leads = true
  return type
end

local function name_of(kind, row) return ("%s/%d"):format(kind.name, rows.id(kind, row)) end

---Calls `visit` for an agent, by its slot, and each above it, until that gives true.
local function climb(kind, slot, visit)
  while slot >= 0 do
    local row = load(kind.row_of_slot, slot)
    if not rows.is_alive(kind, row) then return false end
    if visit(kind, row) then return true end
    if not kind.leader then return false end
    kind, slot = kind.leader.target, load(kind.leader.columns[1].now, row)
  end
  return false
end

-- Modules' changes are checked when they end, by src/minds/chain.h.
local function before_mind_writes(field, row, slot)
  C.rerank(worker, 1)
  local function is_follower(kind, at) return kind == field.kind and at == row end
  if not (field.kind.led and climb(field.target, slot, is_follower)) then return end
  local names = { name_of(field.kind, row) }
  climb(field.target, slot, function(kind, at)
    if #names <= MOST_NAMED and not is_follower(kind, at) then
      names[#names + 1] = #names < MOST_NAMED and name_of(kind, at) or "..."
    end
    return is_follower(kind, at)
  end)
  names[#names + 1] = names[1]
  fail("a circle of leaders: " .. table.concat(names, " -> ") .. "\nSomebody in it must have no leader.")
end

---Called as a leader field is declared.
---@param field Field
function M.add(field)
  local kind = field.kind
  if field.length or kind.role == "log" or kind.role == "globals" then
    fail(field.label .. " cannot be a leader\nOnly an agent has one, and only one. Use sk.ref.")
  end
  if kind.leader then
    fail(("%s has two leaders, '%s' and '%s'\nUse sk.ref for one."):format(kind.name, kind.leader.name, field.name))
  end
  kind.leader, field.before_mind_writes = field, before_mind_writes
  table.insert(model.finishers, function()
    local led = field.target.led or {}
    field.target.led, led[#led + 1] = led, field
    table.sort(led, function(a, b) return a.kind.index < b.kind.index end)
    C.add_leader(worker, field.resource)
  end)
end

local function next_member(walk)
  while walk.at < #walk do
    local member = walk[walk.at + 1](walk[walk.at + 2])
    if member then return member end
    walk.at = walk.at + 2
  end
end

local function compiled_members(led, leader)
  return intrinsics.sequence(function(body)
    -- All the lists are made before the body can change any.
    local lists = {}
    intrinsics.each(led, function(i, field) lists[i] = loops.with(field.kind, field.name, leader) end)
    intrinsics.each(led, function(i)
      for member in lists[i] do body(member) end
    end)
  end)
end

---@param leader Agent
function M.members(leader)
  local kind = effects.meta_of_agent(leader, "members").kind
  local led = kind.led
  if not led then
    intrinsics.refuse("nobody can be led by " .. kind.metas.held.description
      .. "\nGive a kind the field leader = sk.leader \"" .. kind.name .. "\".")
  end
  if not led[2] then return loops.with(led[1].kind, led[1].name, leader) end
  if intrinsics.compiling() then return compiled_members(led, leader) end
  local walk = { at = 0 }
  for i = 1, #led do walk[2 * i - 1], walk[2 * i] = loops.with(led[i].kind, led[i].name, leader) end
  return next_member, walk
end

return M
