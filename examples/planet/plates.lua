-- Stage: drifting plates. Each face joins the plate whose centre is nearest, as seen through some noise.
local sk = require "skein"

local p = sk.params {
  plates = { 14, min = 2, max = 200, step = 1 },
  continental = { 0.4, min = 0, max = 1, doc = "the share of plates that carry land" },
}

local function random_direction() return sk.vec3(sk.normal(0, 1), sk.normal(0, 1), sk.normal(0, 1)):normalized() end

local function ragged(point)
  local function shift(salt) return sk.noise(point * 2, salt) * 0.3 + sk.noise(point * 7, salt) * 0.08 end
  return (point + sk.vec3(shift(1), shift(2), shift(3))):normalized()
end

return function(mesh)
  local Plate = sk.kind("plate", { centre = "vec3", drift = "vec3", continental = false })

  sk.setup(function()
    Plate:spawn(p.plates, function(me, i)
      me.centre, me.continental = random_direction(), i <= p.plates * p.continental
      me.drift = me.centre:cross(random_direction())
    end)
  end)

  sk.module "plates" {
    when = "setup", each = mesh.Face,
    reads = { { "face.centroid", type = "vec3", meaning = "face centroid", per_element = true }, "plate.centre" },
    creates = {
      ["face.plate"] = sk.ref "plate",
      ["face.next_plate"] = sk.ref "plate",
      ["face.margin"] = sk.field { "f32", meaning = "distance to the next plate" },
    },
    run = function(me)
      local point, nearest, second = ragged(me.centroid), math.huge, math.huge
      for plate in Plate:all() do
        local distance = (plate.centre - point):length()
        if distance < nearest then
          me.plate, me.next_plate, nearest, second = plate, me.plate, distance, nearest
        elseif distance < second then
          me.next_plate, second = plate, distance
        end
      end
      me.margin = (second - nearest) / 2
    end,
  }
end
