local sk = require "skein"

local M = {}

local function look_about(post)
  for glance = 1, math.random(2, 4) do
    sk.wait(1)
    if math.random() < 0.1 then error { what = ("a noise at the %s, glance %d"):format(post.name, glance) } end
  end
end

function M.walk(me, posts, move, visits)
  for _, post in ipairs(posts) do
    move(me, sk.vec2(post.x, post.y))
    visits[post.name] = (visits[post.name] or 0) + 1
    look_about(post)
  end
end

return M
