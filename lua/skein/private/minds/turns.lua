-- Runs minds: each one's turn, and its end.
--
-- The agenda (src/minds/agenda.h) names the minds that are awake one by one: by their rank in the chain of command,
-- then by kind, then by id. Nothing else decides the order, and each turn runs to its end on one thread, so a tick's
-- turns are the same in every run. In its turn a mind does the first of these that applies, over and over:
--   it has no coroutine           it starts its first order, or else idle, or else sleeps
--   what it runs must give way    it drops the coroutine, and calls what that deferred
--   its wait is over              it goes on from where it paused
--   its wait is not over          it sleeps
-- Those who die in a turn stay readable until it ends, and their minds are then ended in the order of their deaths.
local abi = require "skein.private.core.abi"
local births = require "skein.private.world.births"
local changes = require "skein.private.core.changes"
local effects = require "skein.private.world.effects"
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local memory = require "skein.private.core.memory"
local model = require "skein.private.core.model"
local native = require "skein.native"
local queue = require "skein.private.minds.queue"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"
local tracebacks = require "skein.private.minds.tracebacks"
local waits = require "skein.private.minds.waits"

local M = {}
local C, worker, load = intrinsics.C, intrinsics.worker, intrinsics.load
local resume, yield = coroutine.resume, coroutine.yield
local PAUSED, outcome = waits.PAUSED, waits.outcome
local SLOT, ID = records.SLOT, records.ID
local NO_TURN, ONLY_DEATH = abi.minds.NO_TURN, abi.minds.ONLY_DEATH
local KIND_RADIX = abi.kinds.RADIX
local UNREADABLE = abi.life.UNREADABLE
local DYING = abi.state.DYING
local BIRTH = abi.touch.BIRTH
local now = intrinsics.current()

-- What a coroutine yields when its function has returned.
local DONE, FAILED = {}, {}
-- For `C.rerank`: only who is alive has changed, and not who leads whom.
local SAME_GROUPS = 0

local spare = {} ---@type thread[]
-- Those who died in this turn, in two lists side by side.
local dying_kinds = {} ---@type Kind[]
local dying_rows = {} ---@type integer[]
local ending ---@type Ticket|false|nil  while deferred functions run: their order, or false for idle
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

-- The places at which the minds that survive errors have been warned of one.
local warned_at = {}

-- One command may reach many agents, and one slip may trip them all, so each is warned of once.
local function warn_of_failure(ticket, origin, thread, raised)
  local cause, where = native.split_error(raised)
  where = where or tracebacks.place(thread, raised)
  local line = where and where.file .. ":" .. where.line or cause
  if origin and origin.has_warned or not origin and warned_at[line] then return end
  if origin then origin.has_warned = true else warned_at[line] = true end

  local what = (ticket and ("order '%s'"):format(ticket._name) or "idle") .. (ending ~= nil and " (deferred)" or "")
  local failure = ("%s of %s failed in tick %d: %s"):format(what, tostring(now.me), now.tick, cause)
  local reason = origin and ("The order '%s' came from outside, so the run goes on."):format(origin.name)
    or "Its mind has on_error = \"fail\", so the run goes on. Later errors at this line are not shown."
  native.warn(failure .. "\n" .. reason, where)
end

-- A birth that failed half way may have left an agent with no position, which is then NaN. No search could bear that.
local function kill_the_unplaced()
  for _, kind in ipairs(model.kinds) do
    local may_have_one = kind.position and kind.role == "agents" and intrinsics.touched(kind, BIRTH)
    for row = 0, (may_have_one and rows.count(kind) or 0) - 1 do
      local x = load(kind.position.columns[1].now, row)
      if x ~= x then effects.kill(rows.agent(kind, row), M.note_death) end
    end
  end
end

-- A mistake ends the run, unless it is in an order that came from outside, or the mind survives errors. Running out of
-- time or memory always does, since a replay might not.
local function take_mistake(thread, raised, ticket)
  if raised == memory.RAN_OUT then memory.free_reserve() end
  local origin = queue.origin_of(ticket)
  local kind = getmetatable(now.me).kind
  if not (origin or kind.brain.survives_errors) or halting.is_halted() or memory.is_to_blame(raised) then
    traceback = tracebacks.text(thread, raised)
    place = tracebacks.place(thread, raised)
    error(raised, 0)
  end

  -- It may have left a test or an initialiser half way.
  now.depth = 0
  now.who = births.stream(kind, now.id)
  kill_the_unplaced()
  warn_of_failure(ticket, origin, thread, raised)
end

---Takes what a coroutine gave, other than a pause.
---@param ticket Ticket|false  of the order that it ran for
local function check_return(thread, ticket, ok, signal)
  if ok and (signal == DONE or signal == FAILED) then
    spare[#spare + 1] = thread
  elseif ok then
    take_mistake(thread, "a mind pauses with sk.wait, not with coroutine.yield", ticket)
  else
    take_mistake(thread, signal, ticket)
  end
end

---Drops a mind's coroutine and calls what it deferred, the last first. None of those may pause.
local function unwind(mind)
  local deferred = mind.deferred
  local pausing = now.pausing
  waits.stop(mind)
  ending = mind.running
  mind.thread, mind.running = false, false
  now.pausing = false

  while deferred and deferred[1] do
    local thread = free_thread()
    check_return(thread, ending, resume(thread, table.remove(deferred)))
  end

  ending = nil
  now.pausing = pausing
end

local function end_function(mind, ok, signal)
  check_return(mind.thread, mind.running, ok, signal)
  if mind.running then queue.finish(mind.running, signal == DONE and "done" or "failed") end
  if mind.deferred then unwind(mind) else mind.thread, mind.running = false, false end
end

---Resumes a mind's coroutine: a free one with a function to start, or a paused one with what its wait returns.
local function run(mind, f_or_answer, me, argument)
  local ok, signal = resume(mind.thread, f_or_answer, me, argument)
  if signal ~= PAUSED then end_function(mind, ok, signal) end
end

local function act_as(mind, kind)
  local me = mind.agent
  local id = me[ID]
  local who = births.stream(kind, id)
  changes.note(mind)
  now.mind = mind
  now.me = me
  now.id = id
  now.who = who
  now.pausing = who
  now.draws = 0
  now.births = 0
end

---Goes on until the mind sleeps or dies. Idle runs once a turn at most.
local function go_on(mind, kind, idled)
  local brain = kind.brain
  local me = mind.agent
  while not dying_kinds[1] or rows.is_alive(kind, load(kind.row_of_slot, me[SLOT])) do
    local first, running = mind.first, mind.running
    if not mind.thread then
      if first then
        mind.thread = free_thread()
        queue.start_first(mind)
        run(mind, brain.handlers[first._name], me, first._argument)
      elseif not brain.idle then
        return
      elseif idled then
        C.set_alarm(worker, kind.index, me[SLOT], now.tick + 1)
        return
      else
        mind.thread = free_thread()
        idled = true
        run(mind, brain.idle, me)
      end
    elseif (running and not running._mind) or (first and not running) then
      -- Its order has been cancelled, or it was idling and has been given one.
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

-- Most turns are of a mind with no order, from one timer to the next. LuaJIT traces those best with no loop in them,
-- so they are taken here, just as `go_on` would take them.
local function take_turn(mind, kind)
  local idle = kind.brain.idle
  local me = mind.agent
  local idled = false
  if idle and not (mind.first or mind.running or mind.wait) and (not mind.thread or mind.wake_at <= now.tick) then
    mind.thread = mind.thread or free_thread()
    idled = true
    run(mind, idle, me) -- A paused `sk.wait` ignores what it is resumed with.
    if not (mind.first or mind.wait or dying_kinds[1]) then
      C.set_alarm(worker, kind.index, me[SLOT], mind.thread and mind.wake_at or now.tick + 1)
      return
    end
  end
  go_on(mind, kind, idled)
end

---Wakes those who wait on an agent that is dying, and fails its orders. Its mind is ended later, by `bury`.
---@param kind Kind
---@param row integer
function M.note_death(kind, row)
  local slot = load(kind.slots, row)
  local count = #dying_kinds + 1
  dying_kinds[count], dying_rows[count] = kind, row
  C.rerank(worker, SAME_GROUPS)
  C.wake_watchers(worker, kind.index, slot, ONLY_DEATH)

  local mind = queue.existing_mind(kind, slot)
  if not mind then return end
  -- An order that kills its own agent may still return, and be done.
  if mind.running and mind ~= now.mind then queue.finish(mind.running, "failed") end
  local failed = 0
  while mind.first do
    queue.finish(mind.first, "failed")
    failed = failed + 1
    halting.poll_now_and_then(failed)
  end
end

---Ends the minds of the dying. What they deferred may kill more, so the lists may grow meanwhile.
local function bury(key)
  local turn_key = now.key
  now.key = key
  local at = 1
  while dying_kinds[at] do
    local kind = dying_kinds[at]
    local slot = load(kind.slots, dying_rows[at])
    local mind = queue.existing_mind(kind, slot)
    if mind then
      act_as(mind, kind)
      if mind.running then queue.finish(mind.running, "failed") end
      unwind(mind)
      queue.forget_mind(kind, slot)
    end
    at = at + 1
    halting.poll_now_and_then(at)
  end
  now.key = turn_key
end

local function hide_the_dead()
  for at = 1, #dying_kinds do intrinsics.store(dying_kinds[at].dead, dying_rows[at], UNREADABLE) end
end

-- Only `dying_kinds` says how many there are, so `dying_rows` is simply written over.
local function forget_the_dead() dying_kinds = {} end

---@param burial_key number  of the random streams of what the dead deferred
function M.take_turns(burial_key)
  now.tick = model.tick()
  local kinds = model.kinds
  while true do
    local turn = C.next_turn(worker)
    if turn == NO_TURN then break end
    local index = turn % KIND_RADIX
    local slot = (turn - index) / KIND_RADIX
    local kind = kinds[index + 1]
    local mind = queue.mind_at(kind, slot)

    act_as(mind, kind)
    take_turn(mind, kind)
    if dying_kinds[1] then
      bury(burial_key)
      hide_the_dead()
      forget_the_dead()
    end
  end
  now.mind, now.me = nil, nil
end

---Ends the minds of those whom a module killed, by kind and then by id.
---@param burial_key number
function M.bury_the_killed(burial_key)
  now.tick = model.tick()
  for _, kind in ipairs(model.kinds) do
    if kind.brain and load(kind.state, DYING) > 0 then
      local list = C.dying_rows(worker, intrinsics.scratch(), kind.index)
      for i = 1, list[0] do M.note_death(kind, list[i]) end
    end
  end
  bury(burial_key)
  forget_the_dead()
  now.mind, now.me = nil, nil
end

---Forgets the turn that a fault has cut short.
function M.drop_turn()
  forget_the_dead()
  ending, traceback, place = nil, nil, nil
  now.mind, now.me = nil, nil
end

---Adds to the report of an error what the running mind, if any, was doing.
---@param culprit table
function M.blame(culprit)
  local mind = now.mind
  if not mind then return end
  local ticket = mind.running or ending
  culprit.rule = ticket and ("order '%s'"):format(ticket._name) or "idle"
  if ending ~= nil then culprit.rule = culprit.rule .. " (deferred)" end
  culprit.traceback = traceback
  culprit.place = place
end

return M
