-- Saves and restores what a model may hold in the middle of a loop: iterators, coroutines and windows on array fields.
local chain = require "skein.private.minds.chain"
local changes = require "skein.private.core.changes"
local coroutines = require "skein.private.minds.coroutines"
local data = require "skein.private.declare.data"
local intrinsics = require "skein.private.core.intrinsics"
local iterators = require "skein.private.queries.iterators"
local loops = require "skein.private.queries.loops"
local model = require "skein.private.core.model"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"
local stacks = require "skein.private.state.stacks"
local tables = require "skein.private.values.tables"
local text = require "skein.private.values.text"
local things = require "skein.private.state.things"
local walks = require "skein.private.values.walks"

local M = {}
local parts = things.parts
local SLOT, ID, FIRST_ELEMENT = records.SLOT, records.ID, records.FIRST_ELEMENT

---@class Way  Of a loop over agents.
---@field step function
---@field save fun(cursor: Cursor): table
---@field fill fun(cursor: Cursor, saved: table)

---@type table<string, Way>
local WAYS = {
  finished = { step = iterators.finished, save = function() return {} end, fill = function() end },
  listed = {
    step = loops.hand_out,
    save = function(cursor) return { kind = cursor.list.kind.public, members = parts(loops.members_left(cursor)) } end,
    fill = function(cursor, saved) loops.set_members(cursor, model.inner[saved.kind], saved.members) end,
  },
  all = {
    step = loops.next_by_id,
    save = function(cursor) return { kind = cursor.kind.public, id = cursor.id, last_id = cursor.last_id } end,
    fill = function(cursor, saved)
      cursor.kind, cursor.id, cursor.last_id = model.inner[saved.kind], saved.id, saved.last_id
      cursor.at = saved.id > 0 and 1 or 0 -- It finds its rank again by the id.
    end,
  },
  passing = {
    step = loops.next_passing,
    save = function(cursor) return { loop = cursor.list, test = cursor.test } end,
    fill = function(cursor, saved) cursor.list, cursor.test = saved.loop, saved.test end,
  },
  chained = {
    step = chain.next_member,
    save = function(cursor) return { loops = parts { unpack(cursor.list, cursor.at + 1) } } end,
    fill = function(cursor, saved) cursor.list, cursor.at = saved.loops, 0 end,
  },
}

local WAY_OF_STEP = {}
for name, way in pairs(WAYS) do WAY_OF_STEP[way.step] = name end

-- Stands in for the step of a loop that has been saved, so that other loops need not look whether they have been.
local function tell_and_step(cursor)
  changes.note(cursor.iterator)
  cursor.step = cursor.own_step
  return cursor.step(cursor)
end

local function watch(cursor, iterator, step)
  cursor.iterator, cursor.own_step, cursor.step = iterator, step, tell_and_step
end

things.define({
  name = "loop",
  make = function() return (select(2, iterators.new(iterators.finished))) end,

  save = function(iterator, cursor)
    local step = cursor.step == tell_and_step and cursor.own_step or cursor.step
    local saved = WAYS[WAY_OF_STEP[step]].save(cursor)
    saved.way = WAY_OF_STEP[step]
    watch(cursor, iterator, step)
    return saved
  end,

  fill = function(iterator, saved)
    local cursor, way = things.inside_of(iterator), WAYS[saved.way]
    way.fill(cursor, saved)
    watch(cursor, iterator, way.step)
  end,
}, iterators.Cursor)

-- The keys of a loop over `pairs`. They never change, so they are read once however long the loop goes on.
local Keys = {}

things.define({
  name = "keys",
  make = function() return setmetatable({}, Keys) end,
  save = function(keys) return keys end,

  fill = function(keys, saved)
    for i = 1, #saved do keys[i] = tables.key(saved[i]) end
  end,
}, Keys)

things.define({
  name = "pairs",
  make = function() return setmetatable({}, walks.Pairs) end,
  save = function(walk) return { table = walk.table, keys = setmetatable(walk.keys, Keys), at = walk.at } end,
  fill = function(walk, saved) walk.table, walk.keys, walk.at = saved.table, saved.keys, saved.at end,
}, walks.Pairs)

things.define({
  name = "gmatch",
  make = function() return text.matcher("", "") end,

  save = function(matcher, matching)
    matching.matcher = matcher
    return { subject = matching.subject, pattern = matching.pattern, matches = matching.matches }
  end,

  fill = function(matcher, saved)
    local matching = things.inside_of(matcher)
    matching.matcher = matcher
    text.start_matching(matching, saved.subject, saved.pattern, saved.matches)
  end,
}, text.Matching)

things.define({
  name = "wrap",
  make = coroutines.wrapping,
  save = function(_, wrapped) return { coroutine = wrapped.thread } end,
  fill = function(f, saved) things.inside_of(f).thread = saved.coroutine end,
}, coroutines.Wrapped)

things.define({
  name = "columns",
  make = function() return data.finder {} end,
  save = function(_, columns) return { names = things.list(columns.names) } end,
  fill = function(finder, saved) data.name_columns(things.inside_of(finder), saved.names or {}) end,
}, data.Columns)

local function nothing() end

---A coroutine cannot be wound back, so a restore makes another, and `fill` is called only on one that is new.
things.define {
  name = "coroutine",
  make = stacks.new_thread,
  save = function(thread) return { stack = coroutine.status(thread) ~= "dead" and thread or nil } end,

  fill = function(thread, saved)
    if saved.stack then stacks.enter(thread, saved.stack) else coroutine.resume(thread, nothing) end
  end,
}

---@type Sort
local WINDOW = {
  name = "window",
  make = function() return {} end,

  save = function(array)
    local meta, owner = getmetatable(array), rows.owner_of(array)
    return {
      agent = intrinsics.record(meta.field.kind.metas.held, owner[SLOT], owner[ID]), field = meta.field.name,
      level = meta.level, first = meta.level > 1 and owner[FIRST_ELEMENT] or nil,
    }
  end,

  fill = function(array, saved)
    local agent = saved.agent
    local held = getmetatable(agent)
    local meta = held.kind.fields[saved.field].array_metas[held]
    for _ = 2, saved.level do meta = meta.inner end
    rawset(array, "__agent", saved.level > 1 and { agent[SLOT], agent[ID], saved.first } or agent)
    setmetatable(array, meta)
  end,
}

---Call it once, when the model has loaded.
function M.define_for_model()
  things.define(WINDOW)
  for _, kind in ipairs(model.kinds) do
    for _, field in ipairs(kind.field_list) do
      for _, meta in pairs(field.array_metas or {}) do
        while meta and not meta.unborn do
          things.by_metatable[meta] = WINDOW
          meta = meta.inner
        end
      end
    end
  end
end

return M
