-- Notes which objects have changed since the last snapshot, so that the next reads only those (src/script/mirror.h).
-- Whatever changes a table or an object that a model can reach calls `note`. Until a snapshot is taken, that
-- costs one test.
local M = {}

local state = {
  ---Each object that a snapshot has read, with its place from 1; negated once it has changed. False before the first.
  ---@type table<any, integer>|false
  places = false,
  ---@type integer[]  the places of those that have changed
  changed = {},
  ---Whether any table may have.
  all = false,
}
M.state = state

---@param object any
function M.note(object)
  local places = state.places
  if not places then return end
  local place = places[object]
  if place and place > 0 then
    places[object] = -place
    state.changed[#state.changed + 1] = place
  end
end

return M
