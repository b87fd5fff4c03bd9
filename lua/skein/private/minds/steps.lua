-- Takes the steps of minds that are not compiled. src/minds/turn.h says what each is to be: to start an order or idle,
-- to go on from a pause, or to drop what was running and call what that deferred.
local abi = require "skein.private.core.abi"
local arguments = require "skein.private.minds.arguments"
local births = require "skein.private.world.births"
local changes = require "skein.private.core.changes"
local context = require "skein.private.minds.context"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"
local model = require "skein.private.core.model"
local native = require "skein.native"
local records = require "skein.private.core.records"
local roll = require "skein.private.minds.roll"
local tickets = require "skein.private.minds.tickets"
local tracebacks = require "skein.private.minds.tracebacks"
local waits = require "skein.private.minds.waits"

local M = {}
local C, worker, recall = intrinsics.C, intrinsics.worker, intrinsics.recall
local resume, yield = coroutine.resume, coroutine.yield
local PAUSED = waits.PAUSED
local NONE, START, RESUME = abi.mind_step.NONE, abi.mind_step.START, abi.mind_step.RESUME
local KIND, SLOT, ID, CODE = abi.turn.KIND, abi.turn.SLOT, abi.turn.ID, abi.turn.CODE
local TICKET, SORT, PARTS = abi.turn.TICKET, abi.turn.SORT, abi.turn.PARTS
local ANSWER, IS_CHOICE = abi.turn.ANSWER, abi.turn.IS_CHOICE
local HAS_PAUSED, IS_DONE, HAS_FAILED = abi.ending.PAUSED, abi.ending.DONE, abi.ending.FAILED
local IDLE = abi.minds.IDLE
local AGENT_ID = records.ID
local now = intrinsics.current()

---@class Mind  What LuaJIT has of one. It is made at its first step there, and passes to whoever gets the slot next.
---@field agent Agent
---@field thread thread|false  of the running order, or of idle
---@field deferred function[]|false

local Mind = {}
M.Mind = Mind

-- What a coroutine yields when its function has returned.
local DONE, FAILED = {}, {}

local spare = {} ---@type thread[]
local traceback, place -- Of an error.

-- A coroutine is dear to make, so each runs one function after another.
local function serve(f, me, argument)
  while true do
    local signal = f(me, argument) == false and FAILED or DONE
    f, me, argument = yield(signal)
  end
end
M.serve = serve

local function free_thread()
  local count = #spare
  local thread = spare[count] or coroutine.create(serve)
  if count > 0 then spare[count] = nil end
  return thread
end
M.free_thread = free_thread

---@param agent Agent|false
---@return Mind
function M.new_mind(agent)
  local mind = { agent = agent, thread = false, deferred = false }
  setmetatable(mind, Mind)
  return mind
end

---@return Mind
local function mind_of_turn(kind)
  local slot, id = recall(SLOT), recall(ID)
  local mind = roll.get(kind.brain.minds, slot)
  if not mind then
    mind = M.new_mind(false)
    roll.set(kind.brain.minds, slot, mind)
  end
  if not mind.agent or mind.agent[AGENT_ID] ~= id then mind.agent = intrinsics.record(kind.metas.held, slot, id) end
  return mind
end

-- A mistake ends the run, unless it is in an order that came from outside, or the mind survives errors. Running out of
-- time or memory always does, since a replay might not.
local function take_mistake(thread, raised)
  if raised == memory.RAN_OUT then memory.free_reserve() end
  local _, survives = native.culprit_of_turn()
  if not survives or halting.is_halted() or memory.is_to_blame(raised) then
    traceback = tracebacks.text(thread, raised)
    place = tracebacks.place(thread, raised)
    error(raised, 0)
  end

  -- It may have left a test or an initialiser half way.
  now.depth = 0
  now.who = births.stream(now.kind, now.id)
  local cause, where = native.split_error(raised)
  native.survive(cause, where or tracebacks.place(thread, raised))
end

---Takes what a coroutine gave, other than a pause.
local function check_return(thread, ok, signal)
  if ok and (signal == DONE or signal == FAILED) then
    spare[#spare + 1] = thread
  elseif ok then
    take_mistake(thread, "a mind pauses with sk.wait, not with coroutine.yield")
  else
    take_mistake(thread, signal)
  end
end

---Calls what a mind has deferred, the last first. None of those may pause.
local function call_deferred(deferred)
  now.pausing = false
  while deferred[1] do
    local thread = free_thread()
    check_return(thread, resume(thread, table.remove(deferred)))
  end
end

local function drop_function(mind)
  mind.thread = false
  if mind.deferred then call_deferred(mind.deferred) end
end

---Resumes a mind's coroutine: a free one with a function to start, or a paused one with what its wait returns.
local function run(mind, f_or_answer, me, argument)
  local ok, signal = resume(mind.thread, f_or_answer, me, argument)
  if signal == PAUSED then
    C.end_step(worker, HAS_PAUSED)
    return
  end
  check_return(mind.thread, ok, signal)
  C.end_step(worker, signal == DONE and IS_DONE or HAS_FAILED)
  drop_function(mind)
end

local function argument_of_turn()
  local ticket = roll.get(tickets.held, recall(TICKET))
  if ticket then return rawget(ticket, "_argument") end
  return arguments.decode(recall(SORT), recall(PARTS))
end

local function start(mind, brain)
  local code = recall(CODE)
  mind.thread = free_thread()
  if code == IDLE then
    run(mind, brain.idle, mind.agent)
  else
    run(mind, brain.handlers[brain.doing.names[code + 1]], mind.agent, argument_of_turn())
  end
end

local function answer_of_turn()
  local answer = recall(ANSWER)
  if answer == 0 then return false end
  return recall(IS_CHOICE) == 0 or answer
end

---Goes on for as long as the next step is one for LuaJIT.
---@param is_apart boolean  whether they are of a wave
function M.take_steps(is_apart)
  context.set_manner(is_apart)
  local kinds = model.kinds
  while true do
    local what = C.next_step(worker)
    if what == NONE then break end
    local kind = kinds[recall(KIND) + 1]
    local mind = mind_of_turn(kind)
    changes.note(mind)
    now.mind = mind
    context.begin_step(kind, mind.agent)
    if what == RESUME then
      run(mind, answer_of_turn())
    elseif what == START then
      start(mind, kind.brain)
    else
      drop_function(mind)
    end
    context.end_step()
  end
  now.mind, now.me = nil, nil
end

---Forgets the turn that a fault has cut short.
function M.drop_turn()
  traceback, place = nil, nil
  now.mind, now.me = nil, nil
end

---Adds to the report of an error what the running mind, if any, was doing.
---@param culprit table
function M.blame(culprit)
  if not now.mind then return end
  culprit.rule = native.culprit_of_turn()
  culprit.traceback = traceback
  culprit.place = place
end

return M
