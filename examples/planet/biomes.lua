-- Stage: what lives where, by height, warmth and rain.
local sk = require "skein"

local Biome = sk.enum { "ocean", "shallows", "ice", "tundra", "forest", "grassland", "desert", "jungle", "mountain" }

local function biome(height, warmth, rain)
  if warmth < 0.12 then return "ice" end
  if height <= 0 then return height < -0.15 and "ocean" or "shallows" end
  if height > 0.55 then return "mountain" end
  if warmth < 0.35 then return "tundra" end
  if warmth < 0.75 then return rain > -0.1 and "forest" or "grassland" end
  return rain > 0.1 and "jungle" or rain > -0.1 and "grassland" or "desert"
end

return function(mesh)
  sk.module "biomes" {
    when = "setup", each = mesh.Face,
    reads = {
      { "face.centroid", type = "vec3", meaning = "face centroid" },
      { "face.elevation", type = "f32", meaning = "height above the sea" },
    },
    creates = { ["face.biome"] = Biome },
    run = function(me)
      local warmth = 1 - me.centroid.y ^ 2 - math.max(me.elevation, 0) * 0.3 + sk.noise(me.centroid * 6, "warmth") * 0.1
      me.biome = biome(me.elevation, warmth, sk.noise(me.centroid * 3, "rain"))
    end,
  }
end
