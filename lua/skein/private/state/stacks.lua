-- Makes a paused coroutine again from its saved frames.
--
-- src/script/stack_reader.cpp reads the frames of a model's functions, and for each gives back a function that goes on
-- from where it paused (src/syntax/excerpt.h). The engine's own frames are of a few sorts, which are known here by
-- their functions. The frames call one another, from the outermost in, until the innermost yields as it did.
local coroutines = require "skein.private.minds.coroutines"
local steps = require "skein.private.minds.steps"
local waits = require "skein.private.minds.waits"

local M = {}
local caught, yield, PAUSED = coroutines.caught, coroutines.yield, waits.PAUSED

---@class SavedFrame  One of the engine's has its sort's values, and one of a model's has its slots, by number.
---@field ["(engine)"] string?  its sort
---@field run function?
---@field varargs { n: integer }?
---@field inner SavedFrame?

---@type table<string, fun(frame: SavedFrame): ...>
local ways_in = {}

local function go_in(outer)
  local frame = outer.inner
  if not frame then return yield() end
  if not frame.run then return ways_in[frame["(engine)"]](frame) end
  if not frame.varargs then return frame.run() end
  return frame.run(unpack(frame.varargs, 1, frame.varargs.n))
end

local function call(f, ...) return f(...) end

function ways_in.wait() yield(PAUSED) end
function ways_in.answer() return (yield(PAUSED)) end
function ways_in.start(frame) return call(frame.body, yield()) end
function ways_in.pcall(frame) return caught(frame.depth, frame.who, pcall(go_in, frame)) end
function ways_in.resume(frame) return caught(frame.depth, frame.who, go_in(frame)) end
function ways_in.wrap(frame) return coroutines.unwrap(go_in(frame)) end
function ways_in.inside(frame) return coroutines.pass_on(frame.coroutine, true, PAUSED) end

function ways_in.xpcall(frame)
  local handler = frame.handler
  return coroutines.handled(handler, frame.depth, frame.who, xpcall(go_in, coroutines.unmasking(handler), frame))
end

---By function: its sort, and the names of the last values that wait in it. False for one that need not be saved.
---@type table<function, string[]|false>
M.sorts = { [pcall] = false, [xpcall] = false, [yield] = false, [coroutine.yield] = false, [steps.serve] = false }

for f, sort in pairs {
  [waits.wait] = { "wait" },
  [waits.pause_for] = { "answer" },
  [ways_in.start] = { "start", "body" },
  [coroutines.pcall] = { "pcall", "depth", "who" },
  [coroutines.xpcall] = { "xpcall", "handler", "depth", "who" },
  [coroutines.resume] = { "resume", "depth", "who" },
  [coroutines.resume_wrapped] = { "wrap" },
  [coroutines.pass_on] = { "inside", "coroutine" },
} do
  M.sorts[f] = sort
  M.sorts[ways_in[sort[1]]] = sort
end

local NO_KEY = {}

local function nth_key(table, n)
  local key = next(table)
  for _ = 2, n do
    if key ~= nil then key = next(table, key) end
  end
  if key == nil then return NO_KEY end
  return key
end

---@param thread thread  that has yet to start, and will call its first argument with its second
---@param frames SavedFrame[]  the outermost first
function M.enter(thread, frames)
  for i = 1, #frames do
    local frame = frames[i]
    frame.inner = frames[i + 1]
    frame.go_in = go_in
    frame.key = nth_key
  end
  assert(coroutine.resume(thread, go_in, { inner = frames[1] }))
end

---@return thread  for `enter`
function M.new_thread() return coroutine.create(call) end

---Whether it is one of those that the engine lends to one mind after another.
---@param thread thread
---@return boolean
function M.is_of_minds(thread)
  local outermost
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then return outermost == steps.serve end
    outermost = frame.func
  end
end

return M
