-- Many modules with almost nothing to do, so that a tick is the cost of starting them.
local sk = require "skein"

local p = sk.params {
  modules = 50,
  style = { choices = { "at_once", "turns", "once" } },
  independent = { false, doc = "whether each module has a field of its own, and so could run beside the rest" },
}

local function field(i) return p.independent and "count" .. i or "count1" end

local fields = {}
for i = 1, p.modules do fields[field(i)] = 0 end
local Counter, g = sk.kind("counter", fields), sk.globals(fields)

sk.setup(function() Counter:spawn(8) end)

for i = 1, p.modules do
  local name = field(i)
  sk.module("count " .. i) {
    each = p.style ~= "once" and Counter or nil,
    turns = p.style == "turns" and "random" or nil,
    compiled = true,
    run = p.style == "once" and function() g[name] = g[name] + 1 end or function(me) me[name] = me[name] + 1 end,
  }
end
