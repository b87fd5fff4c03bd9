-- The chain of command: `sk.leader` and `members`.
local intrinsics = require "skein.private.core.intrinsics"
local iterators = require "skein.private.queries.iterators"
local loops = require "skein.private.queries.loops"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local saved_forms = require "skein.private.core.saved_forms"
local types = require "skein.private.world.types"

local M = {}
local C, worker, load, fail = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.fail

---@param kind string|table
---@return table
function M.leader(kind)
  model.must_be_loading("sk.leader")
  local ref = types.ref(kind)
  model.inner[ref].leads = true
  return ref
end

-- Refuses a leader that would close a circle. Modules' changes are checked when they end, by src/minds/chain.h.
local function before_mind_writes(field, row, slot)
  C.regroup(worker)
  if not field.kind.led or slot < 0 then return end
  local follower = load(field.kind.slots, row)
  local objection = C.objection_to_leader(worker, field.kind.index, follower, field.target.index, slot)
  if objection ~= 0 then fail(intrinsics.string_of(objection)) end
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

local function stepwise_members(led, lists)
  local steps, forms = {}, {}
  intrinsics.each(led, function(i)
    local step, _, _, saved_form = intrinsics.iterator_of(lists[i])
    steps[i], forms[i] = step, saved_form
  end)

  local used_up = 0
  local function step()
    local member
    intrinsics.each(led, function(i)
      if member or used_up >= i then return end
      member = steps[i]()
      if not member then used_up = i end
    end)
    return member
  end
  return iterators.stepwise(step, function()
    local each_loop = {}
    intrinsics.each(led, function(i) each_loop[i] = forms[i]() end)
    return saved_forms.thing("loop", { way = "chained", loops = saved_forms.items("parts", each_loop, used_up) })
  end)
end

-- All the lists are made before the body can change any.
local function compiled_members(led, leader)
  local lists = {}
  intrinsics.each(led, function(i, field) lists[i] = loops.with(field.kind, field.name, leader) end)
  local function go_through(body)
    intrinsics.each(led, function(i)
      for member in lists[i] do body(member) end
    end)
  end
  return intrinsics.sequence(go_through, function() return stepwise_members(led, lists) end)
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
