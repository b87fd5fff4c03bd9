-- The metatables that make a record an agent.
local accessors = require "skein.private.world.accessors"
local cells = require "skein.private.queries.cells"
local effects = require "skein.private.world.effects"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local rows = require "skein.private.world.rows"
local vector = require "skein.private.values.vector"

local M = {}
local meta_of, refuse, type = intrinsics.meta_of, intrinsics.refuse, type

---What every agent can do; each is also `sk.NAME(agent, ...)`.
---@type table<string, function>
M.methods = { die = effects.die, alive = effects.alive }

-- See rows.lua. Only a `held` agent can be captured by compiled code, so the rest have no `__parts` to capture.
local ROLES = {
  held = { held = true, __parts = 2 },
  row = {},
  own = { own = true, mine = true },
  self = { mine = true },
  newborn = { newborn = true },
  unborn = { newborn = true, unborn = true },
}

local function equal(a, b)
  local first, second = meta_of(a), meta_of(b)
  if first.kind ~= second.kind or first.unborn ~= second.unborn then return false end
  if intrinsics.compiling() and (first.held or second.held) then
    return rows.id_of(first, a) == rows.id_of(second, b)
  end
  return a[1] == b[1] and (intrinsics.compiling() or first.unborn or a[2] == b[2])
end

local function new_meta(kind, role)
  local meta = { kind = kind, __parts = 0, description = "an agent of kind '" .. kind.name .. "'", __eq = equal }
  for name, value in pairs(role) do meta[name] = value end
  local known, methods = kind.fields, kind.agent_methods

  function meta.position_of(agent)
    if kind.position then return fields.get(kind.position, meta, agent) end
    if kind.role ~= "cells" then intrinsics.fail("an agent of kind '" .. kind.name .. "' has no position") end
    return vector.make(kind.space.dimensions, cells.centre(kind, rows.of(meta, agent)))
  end

  function meta.__get(agent, key)
    local field = type(key) == "string" and known[key]
    if field then return fields.get(field, meta, agent) end
    if key == "id" then return rows.id_of(meta, agent) end
    if key == "pos" and kind.role == "cells" then return meta.position_of(agent) end
    return type(key) == "string" and methods[key] or fields.named(kind, key)
  end

  function meta.__set(agent, key, value)
    if key == "id" or (key == "pos" and kind.role == "cells") then
      refuse("the " .. key .. " of " .. meta.description .. " cannot change")
    end
    fields.set(fields.named(kind, key), meta, agent, value)
  end

  function meta.__tostring(agent)
    return kind.role == "globals" and "globals" or kind.name .. "/"
      .. (meta.unborn and "unborn" or ("%d"):format(agent[2]))
  end
  accessors.install(meta)
  return meta
end

---@param kind Kind
---@return table<string, table>  by role
function M.metas(kind)
  local metas = {}
  for name, role in pairs(ROLES) do metas[name] = new_meta(kind, role) end
  return metas
end

return M
