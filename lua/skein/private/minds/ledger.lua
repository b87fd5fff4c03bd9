-- The tickets of the orders that a host has given, by their numbers, which count from 1.
--
-- A host may ask about any of them at any time, and a game gives orders without end. So they are kept in pages, and a
-- page whose orders have all ended becomes a string, with a letter for each.
local changes = require "skein.private.core.changes"
local model = require "skein.private.core.model"
local tickets = require "skein.private.minds.tickets"

local M = {
  ---Part of the run's state, from the first such order on.
  ---@type Ledger?
  state = nil,
}

local PAGE = 256
local LETTERS = { done = "d", failed = "f", cancelled = "c" }
local STATES = { d = "done", f = "failed", c = "cancelled" }

---@class Ledger
---@field count integer
---@field pages (Ticket[]|string)[]
---@field open integer[]    the full pages that are not yet strings
---@field look_at integer  how many of those there must be before they are looked through again

---@param page Ticket[]
---@return string?  nil unless all have ended
local function as_letters(page)
  local letters = {}
  for i, ticket in ipairs(page) do
    letters[i] = LETTERS[tickets.status_of(ticket)]
    if not letters[i] then return nil end
  end
  return table.concat(letters)
end

-- It waits for the list to double, so each page is looked at only a few times on average.
---@param ledger Ledger
local function close_pages(ledger)
  local still_open = {}
  for _, number in ipairs(ledger.open) do
    local letters = as_letters(ledger.pages[number])
    if letters then ledger.pages[number] = letters else table.insert(still_open, number) end
  end
  ledger.open = still_open
  ledger.look_at = 2 * #still_open + 1
end

---@param number integer  of a ticket
---@return integer page
---@return integer place
local function locate(number) return math.floor((number - 1) / PAGE) + 1, (number - 1) % PAGE + 1 end

---@param ticket Ticket
function M.add(ticket)
  if not M.state then
    M.state = { count = 0, pages = {}, open = {}, look_at = 1 }
    changes.note(model.required) -- It stands for the root of the state.
  end
  local ledger = M.state
  changes.note(ledger)
  ledger.count = ledger.count + 1
  local page, place = locate(ledger.count)
  if place == 1 then
    changes.note(ledger.pages)
    ledger.pages[page] = {}
  end
  changes.note(ledger.pages[page])
  ledger.pages[page][place] = ticket
  if place < PAGE then return end

  changes.note(ledger.pages)
  changes.note(ledger.open)
  table.insert(ledger.open, page)
  if #ledger.open >= ledger.look_at then close_pages(ledger) end
end

---@param state Ledger?
function M.restore(state) M.state = state end

---@return integer
function M.count() return M.state and M.state.count or 0 end

---@param number integer  up to `count`
---@return string state
---@return Ticket?  nil for some that have ended
function M.find(number)
  local page, place = locate(number)
  local kept = M.state.pages[page]
  if type(kept) == "string" then return STATES[kept:sub(place, place)] end
  return tickets.status_of(kept[place]), kept[place]
end

return M
