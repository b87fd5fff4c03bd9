-- The sorts of object of the engine's that hold state and that a model can reach, and how each is saved and restored.
-- docs/recording-format.md lists their parts, which later releases must go on reading.
local M = {
  sorts = {}, ---@type table<string, Sort>
  by_metatable = {}, ---@type table<table, Sort>
  ---The metatable of parts.
  Parts = {},
}

---@class Sort
---@field name string
---@field save fun(object: any, inside: table): table  gives its parts; it changes nothing that a model can see
---@field make fun(): any  gives a blank one
---@field fill fun(object: any, parts: table)  makes one as it was; other objects among the parts may still be blank

---Marks a record or a list as being no object of its own. The thread of a part called `stack` is saved as its frames.
---@generic T: table
---@param parts T
---@return T
function M.parts(parts) return setmetatable(parts, M.Parts) end

---A copy of a list as parts, or nil if it is missing or empty.
---@param items any[]|false?
---@return any[]?
function M.list(items)
  if not items or items[1] == nil then return nil end
  return M.parts(table.move(items, 1, #items, 1, {}))
end

---@param sort Sort
---@param meta table?  of its objects; or, where those are functions, of a table that they have captured
function M.define(sort, meta)
  M.sorts[sort.name] = sort
  if meta then M.by_metatable[meta] = sort end
end

---For a function of the engine's: the table that it has captured and that holds its state, if it has one.
---@param f function
---@return table?
function M.inside_of(f)
  for number = 1, debug.getinfo(f, "u").nups do
    local _, value = debug.getupvalue(f, number)
    if type(value) == "table" and M.by_metatable[getmetatable(value)] then return value end
  end
  return nil
end

return M
