-- A planet, made by a chain of stages, one a file. Each stage says what it needs and what it makes, so any of them
-- can be swapped for another that makes the same: try `require "continents"` in place of `require "elevation"`.
local sk = require "skein"

local Vertex = sk.kind("vertex", { pos = sk.field { "vec3", meaning = "unit sphere point" } })
local Face = sk.kind("face", { corners = sk.array(sk.ref "vertex", 3) })
local mesh = { Vertex = Vertex, Face = Face }

require "icosphere" (mesh)
require "centroids" (mesh)
require "plates" (mesh)
require "elevation" (mesh)
require "biomes" (mesh)

sk.metric("land", function() return Face:mean(function(face) return face.elevation > 0 end) end)

sk.view {
  face = {
    triangles = "corners",
    color = {
      field = "biome",
      palette = {
        ocean = "#1d4e89", shallows = "#3d85c6", ice = "#eef4f8", tundra = "#9aa88f", forest = "#3f8442",
        grassland = "#9bbb59", desert = "#e0c580", jungle = "#1f6b3a", mountain = "#80756b",
      },
    },
  },
  plate = false,
}
