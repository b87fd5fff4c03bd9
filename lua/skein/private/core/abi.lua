-- The codes, offsets and limits that this library shares with C++, as `abi.group.NAME`. src/runtime/abi.cpp lists them.
-- A name that C++ does not export is an error as soon as it is read, so read them into locals as a file loads.
local native = require "skein.native"

---@param names table<string, any>
---@param title string
---@return table<string, any>
local function strict(names, title)
  return setmetatable(names, {
    __index = function(_, name) error(("C++ exports no %s.%s"):format(title, tostring(name)), 2) end,
  })
end

---@type table<string, table<string, number>>
local abi = {}
for _, constant in ipairs(native.constants) do
  local group = abi[constant.group] or strict({}, "abi." .. constant.group)
  group[constant.name] = constant.value
  abi[constant.group] = group
end

return strict(abi, "abi")
