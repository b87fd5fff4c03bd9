-- What rewritten source passes several values through, for LuaJIT's sake.
local M = {}
local select = select

-- A trace that comes here is given up.
local function stay_in_interpreter() end
jit.off(stay_in_interpreter)

---For the last item of a table constructor, where that may be several values. If they outgrow the table, the trace
---that LuaJIT makes fails its own check every time. So does each that it makes to carry on from there, and a call
---ends up passing through hundreds of them.
---@return any ...  its arguments
function M.spread(...)
  if select("#", ...) > 1 then stay_in_interpreter() end
  return ...
end

---For a call that could not otherwise be told from another on its line: see src/syntax/call_sites.h.
---@return any ...  its arguments after the first
function M.marked(_, ...) return ... end

return M
