// Rasters and features, read through the model's sources so that recordings keep them with their sidecars.
// See lua/skein/private/declare/{rasters,features}.lua.
#include "data/text_file.h"
#include "places/features.h"
#include "places/raster.h"
#include "script/json_tables.h"
#include "script/natives.h"

namespace skein::script {
namespace {

using places::Point;

places::Bundle gather(Sources& sources, const std::string& name, places::Content content) {
  const places::Shelf shelf{
      .has = [&](const std::string& file) { return sources.exists(file); },
      .read = [&](const std::string& file) -> const std::string& { return sources.read(file, kMaxFileBytes); },
      .shown = [&](const std::string& file) { return sources.shown(file); }};
  return places::gather(shelf, name, content);
}

// Makes the tables that a model gets. It is given the metatable of a vec2.
class ShapePusher {
 public:
  ShapePusher(lua_State* lua, int vec2) : lua_(lua), vec2_(vec2) {}

  void push(const Point& point) const {
    lua_createtable(lua_, 2, 0);
    lua_pushnumber(lua_, point.x);
    lua_rawseti(lua_, -2, 1);
    lua_pushnumber(lua_, point.y);
    lua_rawseti(lua_, -2, 2);
    lua_pushvalue(lua_, vec2_);
    lua_setmetatable(lua_, -2);
  }

  template <class Item>
  void push(const std::vector<Item>& items) const {
    lua_createtable(lua_, int(items.size()), 0);
    for (int index = 0; index < std::ssize(items); ++index) {
      push(items[index]);
      lua_rawseti(lua_, -2, index + 1);
    }
  }

  template <class Value>
  void set(const LuaTable& table, const char* key, const Value& value) const {
    push(value);
    table.take(key);
  }

  void set_bounds(const LuaTable& table, const places::Bounds& bounds) const {
    if (bounds.is_empty()) return;
    set(table, "low", bounds.low);
    set(table, "high", bounds.high);
  }

 private:
  lua_State* lua_;
  int vec2_;
};

// Nil for none.
void push_projection(lua_State* lua, const places::ProjectionName& name) {
  if (name.crs.empty()) {
    lua_pushnil(lua);
    return;
  }
  const LuaTable made = LuaTable::push_new(lua);
  made.set("crs", name.crs);
  made.set("title", name.title);
}

void push_property(lua_State* lua, const places::Property& property, const std::string& file) {
  if (const auto* number = std::get_if<double>(&property)) {
    lua_pushnumber(lua, *number);
  } else if (const auto* text = std::get_if<std::string>(&property)) {
    push_text(lua, *text);
  } else if (const auto* truth = std::get_if<bool>(&property)) {
    lua_pushboolean(lua, *truth ? 1 : 0);
  } else if (const auto* json = std::get_if<places::JsonText>(&property)) {
    push_json_data(lua, json->text, file);
  } else {
    lua_pushnil(lua);
  }
}

std::string_view type_of(const places::Shapes& shapes) {
  const int sorts = int(!shapes.points.empty()) + int(!shapes.lines.empty()) + int(!shapes.polygons.empty());
  if (sorts == 0) return "none";
  if (sorts > 1) return "mixed";
  if (!shapes.points.empty()) return "point";
  return shapes.lines.empty() ? "polygon" : "line";
}

void push_feature(lua_State* lua, const ShapePusher& pusher, const places::Feature& feature,
                  const std::vector<std::string>& columns, const std::string& file) {
  const LuaTable made = LuaTable::push_new(lua);
  made.set("id", feature.id);
  made.set("type", type_of(feature.shapes));
  pusher.set(made, "points", feature.shapes.points);
  pusher.set(made, "lines", feature.shapes.lines);
  pusher.set(made, "polygons", feature.shapes.polygons);
  pusher.set_bounds(made, feature.bounds);
  const std::optional<Point> anchor = feature.shapes.anchor();
  if (anchor) pusher.set(made, "pos", *anchor);

  const LuaTable properties = LuaTable::push_new(lua);
  for (size_t column = 0; column < columns.size(); ++column) {
    push_property(lua, feature.properties[column], file);
    properties.take(columns[column]);
  }
  made.take("properties");
}

// Arguments: the path, the options, the space's crs or nil, and the metatable of a vec2.
// Results: the features, and a table about them all.
int read_features(lua_State* lua, Script& script) {
  const std::string name = text_at(lua, 1);
  const LuaTable given(lua, 2);
  const places::FeatureOptions options{given["layer"].text(), given["encoding"].text(), given["crs"].text(),
                                       text_at(lua, 3)};
  const ShapePusher pusher(lua, 4);
  const world::StopFlag& stop = script.runtime.world.stop;
  const places::Features features =
      places::read_features(gather(script.sources, name, places::Content::features), options, stop);

  lua_checkstack(lua, LUA_MINSTACK);
  const std::string file = script.sources.shown(name);
  const LuaTable list = LuaTable::push_new(lua);
  for (int index = 0; index < std::ssize(features.all); ++index) {
    stop.check();
    push_feature(lua, pusher, features.all[index], features.columns, file);
    lua_rawseti(lua, list.index(), index + 1);
  }

  const LuaTable about = LuaTable::push_new(lua);
  pusher.set_bounds(about, features.bounds);
  push_projection(lua, features.from);
  about.take("projection");
  push_projection(lua, features.now);
  about.take("now");
  return 2;
}

// Arguments: the path, the file's crs or nil, the space's crs or nil, the metatable of a vec2, and the x and y of the
// space's centre. Result: a table like places::RasterInfo.
int describe_raster(lua_State* lua, Script& script) {
  const places::RasterInfo info =
      places::describe_raster(gather(script.sources, text_at(lua, 1), places::Content::raster),
                              {text_at(lua, 2), text_at(lua, 3)}, {lua_tonumber(lua, 5), lua_tonumber(lua, 6)});
  const LuaTable made = LuaTable::push_new(lua);
  made.set("width", info.pixels[0]);
  made.set("height", info.pixels[1]);
  made.set("bands", info.bands);
  if (info.side > 0) made.set("side", info.side);
  made.set("side_in_space", info.side_in_space);
  lua_pushboolean(lua, info.is_converted ? 1 : 0);
  made.take("is_converted");
  ShapePusher(lua, 4).set_bounds(made, info.bounds);
  push_projection(lua, info.projection);
  made.take("projection");
  return 1;
}

// Arguments: the path, the file's crs or nil, the resource of `missing`, and a list of each band with its field's
// resource. Result: whether any cell lies on the raster.
int sample_raster(lua_State* lua, Script& script) {
  world::World& world = script.runtime.world;
  const world::Field& missing = *world.field_of(int(lua_tointeger(lua, 3)));
  const protocol::KindInfo& cells = missing.kind.info;
  const protocol::SpaceInfo& space = world.spaces[cells.space];
  const auto count = size_t(missing.kind.count());

  places::Grid grid{.origin = {space.origin[0], space.origin[1]},
                    .side = cells.side,
                    .squares = {cells.squares[0], cells.squares[1]},
                    .missing = {missing.columns[0].as<uint8_t>(), count}};
  LuaTable(lua, 4).for_each([&](const LuaTable& wanted) {
    const world::Field& field = *world.field_of(wanted["resource"].whole());
    grid.columns.push_back({wanted["band"].whole(), {field.columns[0].as<double>(), count}});
  });
  const bool overlaps = places::sample_raster(gather(script.sources, text_at(lua, 1), places::Content::raster),
                                              {text_at(lua, 2), space.crs}, grid, world.stop);
  lua_pushboolean(lua, overlaps ? 1 : 0);
  return 1;
}

// A space's crs to what files call it.
int name_projection(lua_State* lua, Script& /*script*/) {
  push_projection(lua, places::name_projection(text_at(lua, 1)));
  return 1;
}

// A native that is stopped gives nothing. The library polls after it, and so fails with the cause.
template <Native kNative>
int stoppable(lua_State* lua, Script& script) {
  try {
    return kNative(lua, script);
  } catch (const world::Stopped&) {
    return 0;
  }
}

}  // namespace

void add_place_natives(Script& script, const LuaTable& module) {
  add_native(script, module, "read_features", stoppable<read_features>);
  add_native(script, module, "describe_raster", describe_raster);
  add_native(script, module, "sample_raster", stoppable<sample_raster>);
  add_native(script, module, "name_projection", name_projection);
}

}  // namespace skein::script
