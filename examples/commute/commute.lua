-- Commute: a town drives to work, and queues at its bridges. With traffic news, drivers go round the queues.
--   skein run commute.lua --log trips=trips.csv --dump road=roads.geojson
-- The town is made up. With GDAL, it can be a file of streets in metres:
--   skein view commute.lua --set streets=my_town.gpkg
local sk = require "skein"
local make_town = require "town"

local p = sk.params {
  people = 8000,
  blocks = { 30, min = 4, max = 300, step = 1, doc = "along each side of the town" },
  bridges = { 3, min = 1, max = 4, step = 1 },
  streets = { "", doc = "a file of lines to use instead, with any maxspeed and lanes" },
  rush = { 20, min = 1, max = 90, doc = "people set off within this many minutes" },
  news = { true, doc = "whether drivers know how slow each road is" },
}

local TICK = 2 -- seconds
local CAR_SPACE = 7 -- metres of a lane, in a jam
local CRAWL = 0.06 -- of the speed limit, in a jam
local NEWS_EVERY = 30 -- ticks
local CENTRAL_JOBS = 0.7

local streets, district, extent
if p.streets == "" then
  streets, district, extent = make_town(p.blocks, p.bridges)
else
  streets, extent = sk.read_features(p.streets)
  assert(extent and extent.crs ~= "EPSG:4326", "the streets must be in metres, as in a UTM zone")
end

local town = sk.space(extent)
local Junction = sk.kind("junction", { pos = town, central = true })
local Road = sk.kind("road", {
  from = sk.ref "junction", to = sk.ref "junction", length = 0, lanes = 1, limit = 0,
  cars = 0, speed = 0, delay = 0, expected = 0, trips = 0,
})
local Person = sk.kind("person", {
  pos = town, state = sk.enum { "home", "driving", "at work", "cut off" }, leaves = 0,
  at = sk.ref "junction", work = sk.ref "junction", road = sk.ref "road", along = 0,
})
local Trips = sk.log("trips", { person = "i32", minutes = "f64" })
local net = sk.network(Road, { from = "from", to = "to", cost = "expected" })

sk.setup(function()
  sk.roads(Road, streets, {
    both_ways = true,
    each = function(road, street)
      road.lanes = tonumber(street.properties.lanes) or 1
      road.limit = (tonumber(street.properties.maxspeed) or 30) / 3.6
      road.expected = road.length / road.limit
    end,
  })
  for junction in Junction:all() do junction.central = not district or sk.inside(junction, district) end

  local central = sk.collect(Junction:all(function(junction) return junction.central end))
  Person:spawn(p.people, function(me)
    me.at = Junction:random()
    me.work = math.random() < CENTRAL_JOBS and central[math.random(#central)] or Junction:random()
    me.pos, me.leaves = me.at.pos, math.random() * p.rush * 60
  end)
end)

-- Speed falls in a straight line as a road fills, which is Greenshields' rule.
sk.module "flow" {
  each = Road,
  run = function(me)
    local others = math.max(me.cars - 1, 0)
    me.speed = me.limit * math.max(1 - others * CAR_SPACE / (me.length * me.lanes), CRAWL)
    me.delay = me.limit / me.speed
    me.cars = 0
  end,
}

-- A change of costs makes the network forget its ways, so they change together, now and then.
sk.module "news" {
  each = Road, every = NEWS_EVERY,
  run = function(me) me.expected = (me.expected + me.length / (p.news and me.speed or me.limit)) / 2 end,
}

local function end_trip(me, now)
  me.state, me.pos = me.at == me.work and "at work" or "cut off", me.at.pos
  if me.at == me.work then Trips:add { person = me.id, minutes = (now - me.leaves) / 60 } end
end

sk.module "drive" {
  each = Person,
  run = function(me)
    local now = sk.tick() * TICK
    if me.state == "home" and now >= me.leaves then me.state = "driving" end
    if me.state ~= "driving" then return end

    local seconds = math.min(TICK, now - me.leaves)
    while true do
      local road = me.road or net:toward(me.at, me.work)
      if not road then return end_trip(me, now - seconds) end
      local to_its_end = (road.length - me.along) / road.speed
      if seconds < to_its_end then
        me.road, me.along = road, me.along + seconds * road.speed
        me.pos = road.from.pos + (road.to.pos - road.from.pos) * (me.along / road.length)
        return sk.add(road, "cars", 1)
      end
      sk.add(road, "trips", 1)
      me.at, me.road, me.along = road.to, nil, 0
      seconds = seconds - to_its_end
    end
  end,
}

local function count(state)
  return Person:count(function(me) return me.state == state end)
end

sk.module "finish" {
  run = function()
    if count("home") + count("driving") == 0 then sk.stop() end
  end,
}

sk.metric("driving", function() return count("driving") end)
sk.metric("at_work", function() return count("at work") end)

sk.view {
  junction = false,
  road = { color = { field = "delay", range = { 1, 4 }, palette = { "#56627a", "gold", "red" } }, opacity = 1 },
  person = { shape = "circle", size = 16, color = "#7fd4ff", where = { state = "driving" } },
}
