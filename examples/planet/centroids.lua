-- Stage: the middle of each face, in 16.16 fixed point.
local sk = require "skein"

return function(mesh)
  sk.module "centroids" {
    when = "setup", each = mesh.Face,
    reads = { { "face.corners", per_element = true }, { "vertex.pos", type = "vec3", meaning = "unit sphere point" } },
    creates = { ["face.centroid"] = sk.field { "vec3", of = "q16", meaning = "face centroid" } },
    run = function(me) me.centroid = (me.corners[1].pos + me.corners[2].pos + me.corners[3].pos) / 3 end,
  }
end
