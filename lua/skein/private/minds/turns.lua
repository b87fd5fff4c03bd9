-- Runs minds: each one's turn, and its end. src/minds/agenda.h says whose turn it is.
local births = require "skein.private.world.births"
local effects = require "skein.private.world.effects"
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"
local native = require "skein.native"
local queue = require "skein.private.minds.queue"
local report = require "skein.private.minds.report"
local rows = require "skein.private.world.rows"
local waits = require "skein.private.minds.waits"

local M = {}
local C, worker, load, now = intrinsics.C, intrinsics.worker, intrinsics.load, intrinsics.current()
local resume, yield, PAUSED, outcome = coroutine.resume, coroutine.yield, waits.PAUSED, waits.outcome

local tick = intrinsics.view(native.tick, intrinsics.F64, 0)
local KINDS, ONLY_DEATH, UNREADABLE = 1024, -1, 2
local DONE, FAILED = {}, {}

local spare = {} ---@type thread[]
local dying = {} ---@type (Kind|integer)[]  a kind and a row for each who died in this turn
local ending ---@type Ticket|false|nil  while deferred functions run: their order, or false for idle
local traceback, place -- Of an error.

-- A coroutine is dear to make, so each runs one function after another.
local function serve(f, me, argument)
  while true do f, me, argument = yield(f(me, argument) == false and FAILED or DONE) end
end

local function free_thread()
  local count = #spare
  local thread = spare[count] or coroutine.create(serve)
  if count > 0 then spare[count] = nil end
  return thread
end

---Takes what a coroutine gave, other than a pause.
local function check_return(thread, ok, signal)
  if ok and (signal == DONE or signal == FAILED) then
    spare[#spare + 1] = thread
    return
  end
  traceback, place = report.traceback(thread, signal), report.place(thread)
  error(ok and "a mind pauses with sk.wait, not with coroutine.yield" or signal, 0)
end

---Drops a mind's coroutine and calls what it deferred, the last first.
local function unwind(mind)
  local deferred, pausing = mind.deferred, now.pausing
  waits.stop(mind)
  ending, mind.thread, mind.running, now.pausing = mind.running, false, false, false
  while deferred and deferred[1] do
    local thread = free_thread()
    check_return(thread, resume(thread, table.remove(deferred)))
  end
  ending, now.pausing = nil, pausing
end

local function end_function(mind, ok, signal)
  check_return(mind.thread, ok, signal)
  if mind.running then queue.finish(mind.running, signal == DONE and "done" or "failed") end
  if mind.deferred then unwind(mind) else mind.thread, mind.running = false, false end
end

local function run(mind, f, me, argument)
  local ok, signal = resume(mind.thread, f, me, argument)
  if signal ~= PAUSED then end_function(mind, ok, signal) end
end

local function act_as(mind, kind)
  local me = mind.agent
  local who = births.stream(kind, me[2])
  now.mind, now.me, now.id, now.who, now.pausing, now.draws, now.births = mind, me, me[2], who, who, 0, 0
end

---Goes on until the mind sleeps or dies. Idle runs once a turn at most.
local function go_on(mind, kind, idled)
  local brain, me = kind.brain, mind.agent
  while not dying[1] or rows.is_alive(kind, load(kind.row_of_slot, me[1])) do
    local first, running = mind.first, mind.running
    if not mind.thread then
      if first then
        mind.thread = free_thread()
        run(mind, brain.handlers[queue.start_first(mind)._name], me, first._argument)
      elseif not brain.idle then
        return
      elseif idled then
        C.set_alarm(worker, kind.index, me[1], now.tick + 1)
        return
      else
        mind.thread, idled = free_thread(), true
        run(mind, brain.idle, me)
      end
    elseif running and not running._mind or first and not running then
      unwind(mind)
    elseif first and first._priority > running._priority then
      queue.interrupt(mind)
      unwind(mind)
    else
      local answer = outcome(mind)
      if answer == nil then
        waits.sleep(mind, kind)
        return
      end
      idled = not running
      run(mind, answer)
    end
  end
end

-- Most turns are of a mind with no order, from one timer to the next. LuaJIT traces those best with no loop in them.
local function take_turn(mind, kind)
  local idle, me, idled = kind.brain.idle, mind.agent, false
  if idle and not (mind.first or mind.running or mind.wait) and (not mind.thread or mind.wake_at <= now.tick) then
    mind.thread, idled = mind.thread or free_thread(), true
    run(mind, idle, me)
    if not (mind.first or mind.wait or dying[1]) then
      C.set_alarm(worker, kind.index, me[1], mind.thread and mind.wake_at or now.tick + 1)
      return
    end
  end
  go_on(mind, kind, idled)
end

local function note_death(kind, row)
  local slot = load(kind.slots, row)
  dying[#dying + 1] = kind
  dying[#dying + 1] = row
  C.rerank(worker, 0)
  C.wake_watchers(worker, kind.index, slot, ONLY_DEATH)
  local mind = kind.brain and kind.brain.minds[slot + 1]
  if not mind then return end
  -- An order that kills its own agent may still return, and be done.
  if mind.running and mind ~= now.mind then queue.finish(mind.running, "failed") end
  while mind.first do queue.finish(mind.first, "failed") end
end
effects.before_death_by_mind = note_death

---Ends the minds of the dying. What they deferred may kill more.
local function bury(key)
  local at, turn_key = 1, now.key
  now.key = key
  while dying[at] do
    local kind = dying[at]
    local slot = load(kind.slots, dying[at + 1])
    local mind = kind.brain and kind.brain.minds[slot + 1]
    if mind then
      act_as(mind, kind)
      if mind.running then queue.finish(mind.running, "failed") end
      unwind(mind)
      kind.brain.minds[slot + 1] = false
    end
    at = at + 2
  end
  now.key = turn_key
end

local function hide_the_dead()
  for at = 1, #dying, 2 do intrinsics.store(dying[at].dead, dying[at + 1], UNREADABLE) end
  dying = {}
end

---@param burial_key number  of the random streams of what the dead deferred
function M.take_turns(burial_key)
  now.tick = load(tick, 0)
  local kinds = model.kinds
  while true do
    local turn = C.next_turn(worker)
    if turn < 0 then break end
    local index = turn % KINDS
    local kind = kinds[index + 1]
    local mind = queue.mind_at(kind, (turn - index) / KINDS)
    act_as(mind, kind)
    take_turn(mind, kind)
    if dying[1] then
      bury(burial_key)
      hide_the_dead()
    end
  end
  now.mind, now.me = nil, nil
end

---Ends the minds of those whom a module killed.
---@param burial_key number
function M.bury_the_killed(burial_key)
  now.tick = load(tick, 0)
  for _, kind in ipairs(model.kinds) do
    if kind.brain and load(kind.state, rows.DYING) > 0 then
      local list = C.dying_rows(worker, 0, kind.index)
      for i = 1, list[0] do note_death(kind, list[i]) end
    end
  end
  bury(burial_key)
  dying, now.mind, now.me = {}, nil, nil
end

---Adds to the report of an error what the running mind, if any, was doing.
---@param culprit table
function M.blame(culprit)
  local mind = now.mind
  if not mind then return end
  local ticket = mind.running or ending
  culprit.rule = (ticket and ("order '%s'"):format(ticket._name) or "idle") .. (ending ~= nil and " (deferred)" or "")
  culprit.traceback, culprit.place = traceback, place
end

return M
