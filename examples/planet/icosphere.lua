-- Stage: a sphere of triangles, made by cutting each face of an icosahedron into four, again and again.
local sk = require "skein"
local vec3 = sk.vec3

local p = sk.params { detail = { 6, min = 0, max = 9, step = 1, doc = "there are 20 x 4 ^ detail faces" } }

local GOLDEN = (1 + math.sqrt(5)) / 2

local function icosahedron(Vertex, Face)
  for _, a in ipairs { -1, 1 } do
    for _, b in ipairs { -GOLDEN, GOLDEN } do
      for _, corner in ipairs { vec3(0, a, b), vec3(a, b, 0), vec3(b, 0, a) } do
        Vertex:spawn { pos = corner:normalized() }
      end
    end
  end
  -- A face is any three vertices that are next to one another, taken anticlockwise as seen from outside.
  local function follows(a, b) return a.id < b.id and a.pos:dot(b.pos) > 0 end
  for a in Vertex:all() do
    for b in Vertex:all() do
      for c in Vertex:all() do
        if follows(a, b) and follows(b, c) and follows(a, c) then
          Face:spawn { corners = a.pos:dot(b.pos:cross(c.pos)) > 0 and { a, b, c } or { a, c, b } }
        end
      end
    end
  end
end

return function(mesh)
  local Vertex, Face = mesh.Vertex, mesh.Face

  -- The two faces that share an edge must share its midpoint, so a midpoint remembers the edge that it split.
  local function midpoint(a, b)
    if a.id > b.id then a, b = b, a end
    for vertex in Vertex:with("split_from", a) do
      if vertex.split_to == b then return vertex end
    end
    return Vertex:spawn { pos = (a.pos + b.pos):normalized(), split_from = a, split_to = b }
  end

  sk.setup(function() icosahedron(Vertex, Face) end)

  if p.detail == 0 then return end
  sk.module "subdivide" {
    when = "setup", each = Face, turns = "id", passes = p.detail,
    creates = { ["vertex.split_from"] = sk.ref "vertex", ["vertex.split_to"] = sk.ref "vertex" },
    run = function(me)
      local a, b, c = me.corners[1], me.corners[2], me.corners[3]
      local ab, bc, ca = midpoint(a, b), midpoint(b, c), midpoint(c, a)
      Face:spawn { corners = { a, ab, ca } }
      Face:spawn { corners = { b, bc, ab } }
      Face:spawn { corners = { c, ca, bc } }
      me.corners = { ab, bc, ca }
    end,
  }
end
