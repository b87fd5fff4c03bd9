-- The names by which a save knows those of the engine's functions and tables that a model can get hold of.
-- Saves hold them, so a name that has been given stays.
local M = {
  of = {}, ---@type table<any, string>
  objects = {}, ---@type table<string, any>  the latest to have each name
  open = {}, ---@type table<any, true>  the tables whose contents are saved too, since a model may add to them
}

---An object keeps its first name, but can be found by all.
---@generic T
---@param name string
---@param object T
---@return T
function M.give(name, object)
  M.of[object] = M.of[object] or name
  M.objects[name] = object
  return object
end

---Names a table, and each function in it as "name.key".
---@param name string
---@param holder table
function M.give_all(name, holder)
  M.give(name, holder)
  local keys = {}
  for key, value in pairs(holder) do
    if type(value) == "function" then keys[#keys + 1] = key end
  end
  table.sort(keys) -- One function may be under two.
  for _, key in ipairs(keys) do M.give(name .. "." .. key, holder[key]) end
end

---The same for one that is open, and its metatable.
---@param name string
---@param holder table
function M.give_open(name, holder)
  M.give_all(name, holder)
  M.open[holder] = true
  if getmetatable(holder) then M.give_all(name .. " meta", getmetatable(holder)) end
end

return M
