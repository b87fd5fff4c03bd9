-- Reads a model's data files. docs/data.md says how.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local native = require "skein.native"

local M = {}
local fail, describe = intrinsics.fail, messages.describe

local tick = intrinsics.view(native.tick, intrinsics.F64, 0)

local TEXT_OPTIONS = { encoding = "string" }
local CSV_OPTIONS = {
  separator = "string", decimal = "string", header = "number|boolean", last = "number", encoding = "string",
  text = "table", numbers = "table", blank = "table",
}

local function check_call(name, path, options, known)
  intrinsics.interpret("it reads a file")
  if intrinsics.load(tick, 0) > 0 then fail(name .. " can be called only while the model loads, or in setup") end
  if type(path) ~= "string" or path == "" or path:find("%z") then
    fail(name .. " needs a file's path, not " .. describe(path))
  end
  messages.check_options(name, options, known)
end

local function check_csv_options(options)
  local function must(holds, option, complaint)
    if not holds then fail(("'%s' of sk.read_csv must be %s"):format(option, complaint)) end
  end
  local function is_line(value) return intrinsics.is_whole(value) and value >= 1 and value < 2 ^ 31 end
  must(not options.separator or options.separator:find('^[\t !#-~]$'), "separator", "one character, and not a quote")
  must(not options.decimal or options.decimal:find("^[.,]$"), "decimal", '"." or ","')
  must(not options.header or is_line(options.header), "header", "a line's number, or false")
  must(not options.last or is_line(options.last), "last", "a line's number")
  for _, option in ipairs { "text", "numbers", "blank" } do
    local list = options[option] or {}
    for key, item in pairs(list) do
      must(is_line(key) and key <= #list and (type(item) == "string" or type(item) == "number"), option,
        "a list of strings")
    end
  end
end

-- Lets row.max_speed find "Max Speed".
local function forgiving(names)
  local known = {}
  local function name_for(key)
    if known[key] == nil then
      known[key] = false
      for _, name in ipairs(names) do
        if native.fold_name(name) == native.fold_name(key) then
          if known[key] then
            local other = known[key]
            known[key] = nil
            fail(("'%s' could be the column '%s' or '%s'"):format(key, other, name))
          end
          known[key] = name
        end
      end
    end
    return known[key]
  end
  for _, name in ipairs(names) do known[name] = false end -- Its cell is blank.
  return {
    __index = function(row, key)
      if type(key) ~= "string" then return nil end
      local name = intrinsics.at_compile_time(name_for, key)
      if name then return intrinsics.captured(row, name) end
    end,
  }
end

---@param path string  from the model's folder
---@param options table?
---@return table<string|integer, number|boolean|string>[]
function M.read_csv(path, options)
  options = options or {}
  check_call("sk.read_csv", path, options, CSV_OPTIONS)
  check_csv_options(options)
  local rows, names = native.csv_rows(path, options)
  if options.header == false then return rows end
  local meta = forgiving(names)
  for i = 1, #rows do setmetatable(rows[i], meta) end
  return rows
end

---@param path string  from the model's folder
---@param options { encoding: string? }?
---@return string
function M.read_text(path, options)
  options = options or {}
  check_call("sk.read_text", path, options, TEXT_OPTIONS)
  return native.file_text(path, options.encoding)
end

return M
