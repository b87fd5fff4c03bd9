-- The chain of command: `sk.leader` and `members`.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local iterators = require "skein.private.queries.iterators"
local loops = require "skein.private.queries.loops"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local types = require "skein.private.world.types"

local M = {}
local C, worker, load, fail = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.fail

-- In the message about a circle.
local MOST_NAMED = 8
-- For `C.rerank`: who leads whom has changed, and not only who is alive.
local REGROUPS = 1

---@param kind string|table
---@return table
function M.leader(kind)
  model.must_be_loading("sk.leader")
  local ref = types.ref(kind)
  model.inner[ref].leads = true
  return ref
end

local function name_of(kind, row) return ("%s/%d"):format(kind.name, rows.id(kind, row)) end

---Calls `visit` for an agent, by its slot, and each above it, until that gives true.
local function climb(kind, slot, visit)
  local height = 0
  while slot >= 0 do
    height = height + 1
    halting.poll_if_long(height)
    local row = load(kind.row_of_slot, slot)
    if not rows.is_alive(kind, row) then return false end
    if visit(kind, row) then return true end
    if not kind.leader then return false end
    slot = load(kind.leader.columns[1].now, row)
    kind = kind.leader.target
  end
  return false
end

-- Refuses a leader that would close a circle. Modules' changes are checked when they end, by src/minds/chain.h.
local function before_mind_writes(field, row, slot)
  C.rerank(worker, REGROUPS)
  local function is_follower(kind, at) return kind == field.kind and at == row end
  if not (field.kind.led and climb(field.target, slot, is_follower)) then return end

  local names = { name_of(field.kind, row) }
  climb(field.target, slot, function(kind, at)
    if is_follower(kind, at) then return true end
    if #names < MOST_NAMED then
      table.insert(names, name_of(kind, at))
    elseif #names == MOST_NAMED then
      table.insert(names, "...")
    end
    return false
  end)
  table.insert(names, names[1])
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

  kind.leader = field
  field.before_mind_writes = before_mind_writes
  model.when_loaded(function()
    local led = field.target.led or {}
    field.target.led = led
    table.insert(led, field)
    table.sort(led, function(a, b) return a.kind.index < b.kind.index end)
    C.add_leader(worker, field.resource)
  end)
end

---@param cursor Cursor  its list holds an iterator for each kind that is led, and `at` of those are used up
local function next_member(cursor)
  while cursor.at < #cursor.list do
    local member = cursor.list[cursor.at + 1]()
    if member then return member end
    cursor.at = cursor.at + 1
  end
  return nil
end
M.next_member = next_member

-- All the lists are made before the body can change any.
local function compiled_members(led, leader)
  local lists = {}
  intrinsics.each(led, function(i, field) lists[i] = loops.with(field.kind, field.name, leader) end)
  return intrinsics.sequence(function(body)
    intrinsics.each(led, function(i)
      for member in lists[i] do body(member) end
    end)
  end)
end

---An iterator over those whom an agent leads, by kind and then by id.
---@param leader Agent
function M.members(leader)
  local kind = rows.meta_of_agent(leader, "members").kind
  local led = kind.led
  if not led then
    intrinsics.refuse("nobody can be led by " .. kind.metas.held.description
      .. "\nGive a kind the field leader = sk.leader \"" .. kind.name .. "\".")
  end

  if not led[2] then return loops.with(led[1].kind, led[1].name, leader) end
  if intrinsics.compiling() then return compiled_members(led, leader) end
  local cursor, iterator = iterators.new(next_member)
  cursor.list = {}
  for i = 1, #led do cursor.list[i] = loops.with(led[i].kind, led[i].name, leader) end
  return iterator
end

return M
