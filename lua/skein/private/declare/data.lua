-- Reads a model's data files. docs/data.md says how.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"

local M = {}
local fail, describe = intrinsics.fail, messages.describe

local TEXT_OPTIONS = { encoding = "string" }
local CSV_OPTIONS = {
  separator = "string", decimal = "string", header = "number|boolean", last = "number", encoding = "string",
  comment = "string|boolean", text = "table", numbers = "table", blank = "table",
}

---@param name string
---@param path any
---@param options any
---@param known table<string, string>
local function check_call(name, path, options, known)
  intrinsics.interpret("it reads a file")
  if model.tick() > 0 then fail(name .. " can be called only while the model loads, or in setup") end
  if type(path) ~= "string" or path == "" or path:find("%z") then
    fail(name .. " needs a file's path, not " .. describe(path))
  end
  messages.check_options(name, options, known)
end
M.check_call = check_call

---@param options table
local function check_csv_options(options)
  local function must(holds, option, complaint)
    if not holds then fail(("'%s' of sk.read_csv must be %s"):format(option, complaint)) end
  end
  local function is_line(value) return intrinsics.is_whole(value) and value >= 1 and value < 2 ^ 31 end
  must(not options.separator or options.separator:find('^[\t !#-~]$'), "separator", "one character, and not a quote")
  must(not options.decimal or options.decimal:find("^[.,]$"), "decimal", '"." or ","')
  must(not options.header or is_line(options.header), "header", "a line's number, or false")
  must(not options.last or is_line(options.last), "last", "a line's number")
  local is_mark = type(options.comment) == "string" and options.comment:find('^[^%s"][^\r\n]*$')
  must(not options.comment or is_mark, "comment", 'what a comment starts with, such as "#", or false')
  for _, option in ipairs { "text", "numbers", "blank" } do
    local list = options[option] or {}
    for key, item in pairs(list) do
      local in_list = is_line(key) and key <= #list
      local is_text = type(item) == "string" or type(item) == "number"
      must(in_list and is_text, option, "a list of strings")
    end
  end
end

-- The name among `names` that differs from `key` only in case and spacing, or false.
---@param names string[]
---@param key string
---@return string|false
local function column_like(names, key)
  local folded = native.fold_name(key)
  local found = false
  for _, name in ipairs(names) do
    if native.fold_name(name) == folded then
      if found then fail(("'%s' could be the column '%s' or '%s'"):format(key, found, name)) end
      found = name
    end
  end
  return found
end

---The metatable of what a `finder` knows of its file, by which a save tells it from other functions.
M.Columns = {}

---@param columns table
---@param names string[]
function M.name_columns(columns, names)
  columns.names = names
  -- A column's own name gets as far as the metatable only where its cell is blank.
  columns.known = {}
  for _, name in ipairs(names) do columns.known[name] = false end
end

local function name_for(columns, key)
  if columns.known[key] == nil then columns.known[key] = column_like(columns.names, key) end
  return columns.known[key]
end

---The `__index` that lets row.max_speed find "Max Speed".
---@param names string[]
---@return function
function M.finder(names)
  local columns = setmetatable({}, M.Columns)
  M.name_columns(columns, names)
  return function(row, key)
    if type(key) ~= "string" then return nil end
    local name = intrinsics.at_compile_time(name_for, columns, key)
    if name then return intrinsics.captured(row, name) end
  end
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
  local meta = { __index = M.finder(names) }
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

---@param path string  from the model's folder
---@param options { encoding: string? }?
---@return any
function M.read_json(path, options)
  options = options or {}
  check_call("sk.read_json", path, options, TEXT_OPTIONS)
  return native.json_value(path, options.encoding)
end

return M
