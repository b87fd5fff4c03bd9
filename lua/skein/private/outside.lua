-- What `Simulation::call` can call. Arguments come from JSON and results go to it; `keys.null` is JSON's null.
local intrinsics = require "skein.private.intrinsics"
local keys = require "skein.private.keys"

local M = {}

---A vector becomes a list, and an agent { agent = "bird/17" }.
---@param value any
---@return any
local function to_plain(value)
  if type(value) ~= "table" then return value end
  local meta = intrinsics.meta_of(value)
  if meta and meta.kind then return { agent = tostring(value) } end
  local copy = {}
  for key, item in pairs(value) do copy[key] = to_plain(item) end
  return copy
end

---@param key string
---@return any
function M.get(key) return to_plain(keys.get(key)) end

return M
