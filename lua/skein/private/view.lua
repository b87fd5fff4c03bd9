-- How each kind is drawn. It never affects a run.
local messages = require "skein.private.messages"
local model = require "skein.private.model"

local M = {}

---Goes to the viewer as JSON.
M.settings = {}

---@param given table<string, table>
function M.declare(given)
  model.must_be_loading("sk.view")
  if type(given) ~= "table" then model.blame_here()("sk.view needs a table, not " .. messages.describe(given)) end
  for name, look in pairs(given) do M.settings[name] = look end
end

return M
