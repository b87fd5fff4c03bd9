-- Stage: heights from noise alone. It makes what elevation.lua makes, and needs no plates.
local sk = require "skein"

return function(mesh)
  sk.module "continents" {
    when = "setup", each = mesh.Face,
    reads = { { "face.centroid", type = "vec3", meaning = "face centroid" } },
    creates = { ["face.elevation"] = sk.field { "f32", meaning = "height above the sea" } },
    run = function(me)
      local height = -0.1
      for octave = 0, 4 do height = height + sk.noise(me.centroid * (1.5 * 2 ^ octave), octave) / 2 ^ octave end
      me.elevation = height
    end,
  }
end
