-- Ways round the faults and limits of LuaJIT's traces.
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

local FENCE = 0.5
local fences = { [FENCE] = 0 }

---Call it before taking the length of a model's table. A trace would otherwise use the last length that it took, even
---if the table has been stored into since under another name. It forgets them all at a store to a key such as this.
function M.forget_lengths() fences[FENCE] = fences[FENCE] + 1 end

return M
