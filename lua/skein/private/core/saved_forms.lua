-- A compiled mind has no iterators of LuaJIT's, but its save must. So where it pauses in a loop, it makes tables in
-- these two forms, which src/script/thaw.cpp turns into what state/values.lua would have saved.
local M = {}

---@param sort string  of a thing, or "parts"
---@param parts table
---@return table
function M.thing(sort, parts)
  parts["(sort)"] = sort
  return parts
end

---One whose items are those of a list, less the first few.
---@param sort string
---@param list any[]
---@param skipped integer
---@return table
function M.items(sort, list, skipped) return M.thing(sort, { ["(items)"] = list, ["(skipped)"] = skipped }) end

return M
