-- Keeps LuaJIT's traces away from what they get wrong.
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

return M
