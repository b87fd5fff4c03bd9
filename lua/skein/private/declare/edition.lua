-- Editions: a model names one to opt in to improvements that change the bits of its runs.
local draws = require "skein.private.values.draws"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"

local M = {}
local fail = intrinsics.fail

local LATEST = 2

---@param edition integer
function M.declare(edition)
  model.must_be_loading("sk.edition")
  if not intrinsics.is_whole(edition) or edition < 1 then
    fail(("an edition is a whole number from 1 to %d, not %s"):format(LATEST, messages.describe(edition)))
  end
  if edition > LATEST then
    fail(("this model is for edition %s, and this release of Skein knows only up to %d"):format(edition, LATEST))
  end
  if edition ~= model.edition then
    if model.names_edition then fail(("this model already names edition %d"):format(model.edition)) end
    if #model.kinds > 0 or #model.rules > 0 or intrinsics.current().draws > 0 then
      fail("sk.edition must come before any kind, rule or random number\nPut it straight after `require \"skein\"`.")
    end
  end
  model.edition = edition
  model.names_edition = true
  if edition >= 2 then
    intrinsics.use_own_maths()
    draws.tabulate()
  end
end

return M
