-- The centroid of every face of a sheet of triangles, each tick. baselines/loops.cpp does the same.
local sk = require "skein"

local p = sk.params { side = 708, last_tick = 20 }
local Vertex = sk.kind("vertex", { pos = "vec3" })
local Face = sk.kind("face", { corners = sk.array(sk.ref "vertex", 3), centroid = sk.field { "vec3", of = "q16" } })

sk.module "mesh" {
  when = "setup",
  run = function()
    local across = p.side + 1
    for y = 0, p.side do
      for x = 0, p.side do Vertex:spawn { pos = sk.vec3(x, y, x * y % 7) } end
    end
    for y = 0, p.side - 1 do
      for x = 0, p.side - 1 do
        local id = y * across + x + 1
        local a, b, c, d = Vertex:get(id), Vertex:get(id + 1), Vertex:get(id + across), Vertex:get(id + across + 1)
        Face:spawn { corners = { a, b, c } }
        Face:spawn { corners = { b, d, c } }
      end
    end
  end,
}

sk.module "centroids" {
  each = Face,
  run = function(me) me.centroid = (me.corners[1].pos + me.corners[2].pos + me.corners[3].pos) / 3 end,
}

sk.metric("check", function() return sk.tick() == p.last_tick and Face:mean("centroid").z or nil end)
