-- Where the compiler starts on a mind's handler. src/lower/minds.cpp says how it goes on.
local abi = require "skein.private.core.abi"
local arguments = require "skein.private.minds.arguments"
local context = require "skein.private.minds.context"
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"

local M = {}
local captured, recall = intrinsics.captured, intrinsics.recall
local BOOLEAN, NUMBER, VEC2, VEC3 = abi.argument.BOOLEAN, abi.argument.NUMBER, abi.argument.VEC2, abi.argument.VEC3
local AGENT, KEPT, OF_LUA = abi.argument.AGENT, abi.argument.KEPT, abi.argument.OF_LUA
local SORT, PARTS, ENDING = abi.turn.SORT, abi.turn.PARTS, abi.turn.ENDING
local FAILED = abi.ending.FAILED

-- An argument that may be any plain thing, for looking through a handler before it has been given one.
local function anything()
  local found
  intrinsics.each({ BOOLEAN, NUMBER, VEC2, VEC3 }, function(_, sort)
    if recall(SORT) == sort then found = arguments.decode(sort) end
  end)
  intrinsics.each(model.kinds, function(_, kind)
    local may_be_given = kind.role == "agents" or kind.role == "cells"
    if may_be_given and recall(PARTS) == kind.index then found = arguments.decode(AGENT, kind.index) end
  end)
  return found
end

local function argument_of(sort, detail)
  if sort == KEPT then return detail end
  if sort == OF_LUA then return anything() end
  return arguments.decode(sort, detail)
end

---@param kind Kind
---@param name string?  of the order; nil for idle
---@param slot integer
---@param id number
---@param sort integer  of the argument; OF_LUA, which no kernel is ever given, stands for any
---@param detail any    see `arguments.decode`; for a kept table, the table
function M.handler(kind, name, slot, id, sort, detail)
  local brain = kind.brain
  if brain.compiled == false then
    intrinsics.interpret("it gives a table to a mind of " .. kind.name .. ", which says compiled = false")
  end
  local me = intrinsics.record(kind.metas.held, slot, id)
  intrinsics.current().mind = true
  context.set_manner(brain.at_once)
  context.begin_compiled_step(kind, me)

  if name == nil then
    captured(brain, "idle")(me, nil)
  elseif captured(brain.handlers, name)(me, argument_of(sort, detail)) == false then
    intrinsics.note(ENDING, FAILED)
  end
end

return M
