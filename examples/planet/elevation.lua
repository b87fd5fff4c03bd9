-- Stage: heights from plates. Continents stand high, and the ground buckles where two plates collide.
local sk = require "skein"

local function level(plate) return plate.continental and 0.25 or -0.45 end

return function(mesh)
  sk.module "elevation" {
    when = "setup", each = mesh.Face,
    reads = {
      { "face.centroid", type = "vec3", meaning = "face centroid" },
      { "face.margin", meaning = "distance to the next plate" },
      "face.plate", "face.next_plate", "plate.centre", "plate.drift", "plate.continental",
    },
    creates = { ["face.elevation"] = sk.field { "f32", meaning = "height above the sea" } },
    run = function(me)
      local own, other = me.plate, me.next_plate
      local edge = math.exp(-me.margin * 18) -- 1 where the plates meet, and 0 far inside
      local closing = (own.drift - other.drift):dot((other.centre - own.centre):normalized())
      local hills = sk.noise(me.centroid * 4, "hills") * 0.3 + sk.noise(me.centroid * 15, "crags") * 0.12
      me.elevation = level(own) + edge * ((level(other) - level(own)) / 2 + closing * 0.5) + hills
    end,
  }
end
