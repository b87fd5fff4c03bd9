-- The least that a mind can cost: LuaJIT resumes a coroutine, which adds to a number and yields.
-- Usage: luajit resume.lua COROUTINES TICKS
local count, ticks = tonumber(arg[1]), tonumber(arg[2])
local counts, threads, times = require("ffi").new("double[?]", count + 1), {}, {}

for i = 1, count do
  threads[i] = coroutine.create(function()
    while true do
      counts[i] = counts[i] + 1
      coroutine.yield()
    end
  end)
end

for tick = 1, ticks do
  local start = os.clock()
  for i = 1, count do coroutine.resume(threads[i]) end
  times[tick] = (os.clock() - start) * 1000
end
table.sort(times)
assert(counts[count] == ticks)
print(("tick_ms=%.4f"):format(times[math.ceil(ticks / 2)]))
