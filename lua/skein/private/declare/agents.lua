-- The metatables that make a record an agent.
local accessors = require "skein.private.world.accessors"
local cells = require "skein.private.queries.cells"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local records = require "skein.private.core.records"
local rows = require "skein.private.world.rows"
local vector = require "skein.private.values.vector"

local M = {}
local refuse = intrinsics.refuse
local ID = records.ID
local type = type

-- world/rows.lua describes them. `__parts` is how many numbers compiled code takes of a record that it captures, and
-- it can capture only a `held` agent.
local ROLES = {
  held = { held = true, __parts = 2 },
  seen = { held = true, is_seen = true, __parts = 2 },
  row = {},
  own = { own = true, mine = true },
  self = { mine = true },
  newborn = { newborn = true },
  unborn = { newborn = true, unborn = true },
}

-- `__get` and `__set` say what an index does. The compiler calls them, and LuaJIT does when it has no shortcut.
local function new_meta(kind, role)
  local meta = { kind = kind, __parts = 0, description = "an agent of kind '" .. kind.name .. "'", __eq = rows.equal }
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
    if kind.role == "globals" then return "globals" end
    if meta.unborn then return kind.name .. "/unborn" end
    return ("%s/%d"):format(kind.name, agent[ID])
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
