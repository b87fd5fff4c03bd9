-- Words for error messages, made so that compiled code can say them too.
local intrinsics = require "skein.private.core.intrinsics"
local native = require "skein.native"

local M = {}
local meta_of = intrinsics.meta_of

---@param value any
---@return string
function M.describe(value)
  local is = type(value)
  if is == "number" then return "" .. value end
  if is == "string" then return "\"" .. value .. "\"" end
  if is == "boolean" then return value and "true" or "false" end
  if is == "nil" then return "nil" end
  local meta = meta_of(value)
  return meta and meta.description or "a " .. is
end

---@param map table<string, any>
---@return string[]
function M.sorted_keys(map)
  local names = {}
  for name in pairs(map) do names[#names + 1] = name end
  table.sort(names, intrinsics.before)
  return names
end

---"bird has no field 'vle'; did you mean 'vel'?"
---@param owner string
---@param noun string
---@param name any
---@param known table<string, any>
---@param more table<string, any>?  also worth suggesting
---@return string
function M.unknown(owner, noun, name, known, more)
  -- Such as `id`, which every agent has and nothing can change.
  if rawget(known, name) ~= nil then return ("the %s '%s' of %s cannot be used here"):format(noun, name, owner) end

  local names = M.sorted_keys(known)
  local candidates = M.sorted_keys(known)
  for _, other in ipairs(M.sorted_keys(more or {})) do table.insert(candidates, other) end

  local shown = type(name) == "string" and name or M.describe(name)
  local message = ("%s has no %s '%s'"):format(owner, noun, shown)
  if #candidates == 0 then return message end
  local guess = native.nearest_name(tostring(name), candidates)
  if guess ~= "" then message = ("%s; did you mean '%s'?"):format(message, guess) end
  if #names == 0 then return message end
  return ("%s\nIts %ss are: %s."):format(message, noun, table.concat(names, ", "))
end

---@param allowed string  such as "number|string"
---@param given string    the name of a type
---@return string?  nil if it is allowed
local function wanted_instead(allowed, given)
  if allowed == "any" or allowed:find(given, 1, true) then return nil end
  return (allowed:gsub("|", " or a "))
end

---Checks a table of options: `types` gives the Lua types that each may have, as in "number|string".
---@param owner string
---@param given any
---@param types table<string, string>
function M.check_options(owner, given, types)
  if type(given) ~= "table" then intrinsics.fail(owner .. " needs a table, not " .. M.describe(given)) end
  intrinsics.each(given, function(name, value)
    local allowed = intrinsics.captured(types, name)
    if not allowed then intrinsics.fail(intrinsics.at_compile_time(M.unknown, owner, "option", name, types)) end
    local wanted = intrinsics.at_compile_time(wanted_instead, allowed, type(value))
    if wanted then
      intrinsics.fail("'" .. name .. "' of " .. owner .. " must be a " .. wanted .. ", not " .. M.describe(value))
    end
  end)
end

---Warns of a key in a list that is not one of its places. It is not for code that may be compiled.
---@param owner string
---@param list any  what is not a table passes
function M.check_list(owner, list)
  if type(list) ~= "table" then return end
  local length = 0
  while rawget(list, length + 1) ~= nil do length = length + 1 end

  local strays = {}
  for key in pairs(list) do
    local is_place = intrinsics.is_whole(key) and key >= 1 and key <= length
    if not is_place then table.insert(strays, M.describe(key)) end
  end
  table.sort(strays)
  if strays[1] then intrinsics.warn_if(true, ("%s takes a list, and ignores the key %s"):format(owner, strays[1])) end
end

---@param value any
---@param what string
---@return number
function M.number(value, what)
  if type(value) ~= "number" then intrinsics.fail(what .. " must be a number, not " .. M.describe(value)) end
  return value
end

---Fails unless a value is a plain table or an array field.
---@param value any
---@param complaint string
function M.list(value, complaint)
  local meta = meta_of(value)
  local is_list = type(value) == "table" and (not meta or meta.length)
  if not is_list then intrinsics.fail(complaint .. ", not " .. M.describe(value)) end
  -- A kind or a space would pass for an empty list.
  local published = not meta and #value == 0 and intrinsics.captured(value, "__description")
  if published then intrinsics.fail(complaint .. ", not " .. published) end
end

return M
