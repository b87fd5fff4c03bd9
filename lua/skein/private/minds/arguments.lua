-- An order's argument as a sort and three numbers, which is how its ticket holds it: see Argument in src/minds/store.h.
-- A handler is compiled for each sort that it is given.
local abi = require "skein.private.core.abi"
local constants = require "skein.private.minds.constants"
local intrinsics = require "skein.private.core.intrinsics"
local model = require "skein.private.core.model"
local rows = require "skein.private.world.rows"
local vector = require "skein.private.values.vector"

local M = {}
local C, worker, recall, compiling = intrinsics.C, intrinsics.worker, intrinsics.recall, intrinsics.compiling
local type = type
local NIL, BOOLEAN, NUMBER = abi.argument.NIL, abi.argument.BOOLEAN, abi.argument.NUMBER
local VEC2, VEC3, AGENT, TEXT = abi.argument.VEC2, abi.argument.VEC3, abi.argument.AGENT, abi.argument.TEXT
local CONSTANT, OF_LUA = abi.argument.CONSTANT, abi.argument.OF_LUA
local PARTS = abi.turn.PARTS

-- Of those that LuaJIT gives. Such a string stays in the world's pool for good, and each table needs a kernel.
local MOST_TEXTS, MOST_TABLES = 1024, 4

local text_numbers, text_count = {}, 0
local table_count = 0

local function of_text(text)
  if not text_numbers[text] then
    if text_count >= MOST_TEXTS then return OF_LUA, 0, 0, 0 end
    text_count = text_count + 1
    text_numbers[text] = intrinsics.string_number(text)
    C.keep_string(worker, text_numbers[text])
  end
  return TEXT, text_numbers[text], 0, 0
end

-- A table that setup gives is likely to be given to many, and to stay in use.
local function of_object(object)
  local number = constants.find(object)
  local is_plain_table = type(object) == "table" and getmetatable(object) == nil
  if not number and is_plain_table and model.tick() == 0 and table_count < MOST_TABLES then
    table_count = table_count + 1
    number = constants.number(object)
  end
  return number and CONSTANT or OF_LUA, number or 0, 0, 0
end

---@param value any
---@param kind Kind    that gets the order
---@param name string  of the order
---@return integer sort, number, number, number
function M.encode(value, kind, name)
  if value == nil then return NIL, 0, 0, 0 end
  if type(value) == "boolean" then return BOOLEAN, value and 1 or 0, 0, 0 end
  if type(value) == "number" then return NUMBER, value, 0, 0 end
  local meta = intrinsics.meta_of(value)
  if meta and meta.dimensions == 2 then return VEC2, value[1], value[2], 0 end
  if meta and meta.dimensions == 3 then return VEC3, value[1], value[2], value[3] end
  if meta and meta.kind and not meta.unborn then
    local slot, id = rows.slot_and_id(meta, value)
    return AGENT, meta.kind.index, slot, id
  end

  if not compiling() then
    if type(value) == "string" then return of_text(value) end
    return of_object(value)
  end
  if meta then intrinsics.interpret("it gives a ticket or an array as an order's argument") end
  local sort, first, second = intrinsics.as_argument(value, kind, name)
  return sort, first, second, 0
end

---The reverse, for a value that is no table of the model's.
---@param sort integer
---@param a number
---@param b number
---@param c number
---@return any
function M.of_parts(sort, a, b, c)
  if sort == BOOLEAN then return a ~= 0 end
  if sort == NUMBER then return a end
  if sort == VEC2 then return vector.make(2, a, b) end
  if sort == VEC3 then return vector.make(3, a, b, c) end
  if sort == TEXT then return intrinsics.string_of(a) end
  if sort == AGENT then return intrinsics.record(model.kinds[a + 1].metas.held, intrinsics.int(b), c) end
  return nil
end

---That of the order that is starting, unless it is a kept table or Lua's own.
---@param sort integer
---@param first number  its first part, where that is a kind or a constant's number
---@return any
function M.decode(sort, first)
  if sort == CONSTANT then return intrinsics.captured(constants.list, first) end
  if sort == NIL then return nil end
  local a = sort == AGENT and first or recall(PARTS)
  if sort == BOOLEAN or sort == NUMBER or sort == TEXT then return M.of_parts(sort, a, 0, 0) end
  return M.of_parts(sort, a, recall(PARTS + 1), sort == VEC2 and 0 or recall(PARTS + 2))
end

return M
