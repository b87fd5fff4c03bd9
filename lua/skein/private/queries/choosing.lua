-- What a model does with the members of any loop: picks the best, lists them, shuffles the list.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local maths = require "skein.private.values.maths"
local messages = require "skein.private.core.messages"
local seals = require "skein.private.values.seals"
local tables = require "skein.private.values.tables"

local M = {}
local fail, compiling = intrinsics.fail, intrinsics.compiling
local meta_of, captured = intrinsics.meta_of, intrinsics.captured
local unit, describe = maths.unit, messages.describe
local floor, type = math.floor, type

---Calls `visit(state, member, ...)` with the values of each turn of a loop, or with each item of a list.
---@param loop function|any[]
---@param call string
local function go_through(loop, call, visit, state)
  if type(loop) ~= "function" then
    messages.list(loop, call .. " needs a loop, such as Kind:near(me, 3), or a list")
    halting.poll_if_long(tables.length(loop))
    for _, item in tables.ipairs(loop) do visit(state, item) end
    return
  end

  intrinsics.poll()
  for member, second, third in loop do
    -- The compiler's forms of `ipairs` and `pairs` are one value, and LuaJIT's are not.
    if compiling() and not meta_of(member) then intrinsics.interpret("it gives " .. call .. " a loop of its own") end
    visit(state, member, second, third)
  end
end

local STEPS_OF_TABLES = {
  [tables.ipairs {}] = true,
  [tables.pairs {}] = true,
  [tables.next] = true,
}

local function refuse_steps_of_tables(loop, call)
  if not compiling() and STEPS_OF_TABLES[loop] then fail(call .. " takes a list itself, without ipairs or pairs") end
end

---@class Contest
---@field score function
---@field best any
---@field most number    its score
---@field ties integer   how many have had that score; 0 at first

-- The nth to tie takes the lead with a chance of 1 / n, so all end up as likely.
---@param contest Contest
local function consider(contest, member, second, third)
  local score = contest.score(member, second, third)
  if type(score) ~= "number" then fail("the score of sk.best must be a number, not " .. describe(score)) end
  local most = contest.most
  local is_nan, leader_is_nan = score ~= score, most ~= most
  if score > most or (leader_is_nan and not is_nan) then
    contest.ties = 1
  elseif score == most or (leader_is_nan and is_nan) then
    contest.ties = contest.ties + 1
    if unit() * contest.ties >= 1 then return end
  else
    return
  end
  contest.best = member
  contest.most = score
end

---@param loop function|any[]
---@param score fun(member: any, ...): number
---@return any best
---@return number? score
function M.best(loop, score)
  refuse_steps_of_tables(loop, "sk.best")
  if type(score) ~= "function" then fail("sk.best needs a function that gives a score, not " .. describe(score)) end
  if intrinsics.current().depth > 0 then
    intrinsics.refuse("sk.best settles ties at random, so a test or a reduced function may not call it")
  end
  local contest = { score = score, best = nil, most = 0 / 0, ties = 0 }
  go_through(loop, "sk.best", consider, contest)
  if contest.ties == 0 then return nil end
  return contest.best, contest.most
end

local function append(list, member) list[#list + 1] = member end

---@param loop function|any[]
---@return any[]
function M.collect(loop)
  refuse_steps_of_tables(loop, "sk.collect")
  local list = {}
  go_through(loop, "sk.collect", append, list)
  return list
end

local function swap(list, meta, i, j)
  if meta then
    local held = meta.__index(list, i)
    meta.put(list, i, meta.__index(list, j))
    meta.put(list, j, held)
  else
    list[i], list[j] = captured(list, j), captured(list, i)
  end
end

---Fisher and Yates's shuffle.
---@generic T: table
---@param list T
---@return T
function M.shuffle(list)
  messages.list(list, "sk.shuffle needs a list")
  local meta, count = meta_of(list), tables.length(list)
  if meta and meta.holds_arrays then fail("sk.shuffle cannot reorder the arrays in " .. meta.field.label) end
  halting.poll_if_long(count)
  if not compiling() then seals.stored(list) end
  for left = count, 2, -1 do swap(list, meta, left, floor(unit() * left) + 1) end
  return list
end

return M
