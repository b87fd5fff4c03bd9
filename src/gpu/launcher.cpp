#include "gpu/launcher.h"

#include <bit>
#include <cstring>

#include "platform/assert.h"
#include "runtime/maps.h"

namespace skein::gpu {
namespace {

using device::Want;
using Part = runtime::BufferName::Part;

constexpr size_t kSmallestHeap = 1024;
constexpr size_t kLargestHeap = size_t{256} << 20;
constexpr uint64_t kGrowth = 4;  // Of whatever has been too small.

std::vector<double> first_values_of(const world::Kind& kind) {
  std::vector<double> values;
  for (const world::Column* column : kind.columns()) values.insert(values.end(), column->stride, column->initial);
  return values;
}

// Cuts arrays of one length, one after another, from some memory.
class Cutter {
 public:
  Cutter(Memory& memory, size_t bytes) : next_(memory.room_for<std::byte>(bytes)) {}

  template <class T>
  T* take(size_t count) {
    T* const taken = reinterpret_cast<T*>(next_);
    next_ += count * sizeof(T);
    return taken;
  }

 private:
  std::byte* next_;
};

}  // namespace

// All the small things that a launch needs, which go to the GPU in one copy.
class Launcher::Parcel {
 public:
  explicit Parcel(const std::byte* address) : address_(address) {}

  // Gives where they will be.
  template <class T>
  std::span<const T> add(std::span<const T> items) {
    const size_t at = (bytes.size() + alignof(double) - 1) / alignof(double) * alignof(double);
    bytes.resize(at + items.size_bytes());
    if (!items.empty()) std::memcpy(bytes.data() + at, items.data(), items.size_bytes());
    return {reinterpret_cast<const T*>(address_ + at), items.size()};
  }
  template <class T>
  std::span<const T> add(const std::vector<T>& items) {
    return add(std::span(items));
  }
  template <class T>
  const T* add_one(const T& item) {
    return add(std::span(&item, 1)).data();
  }

  std::vector<std::byte> bytes;

 private:
  const std::byte* address_;
};

// Nothing that agents write is seen until the commit, so a launch can be thrown away.
void Launcher::prepare_second_buffers() {
  for (const auto& [resource, touch] : program_.lowered().touched) {
    if ((touch.bits & runtime::kWriteOwn) == 0) continue;
    const world::Field& field = *gpu_.runtime.world.field_of(resource);
    const bool writes_every_element = field.info.length == 0 && turn_.stagger == 1;
    for (Mirror::Twin& twin : gpu_.mirror.columns(field)) {
      const size_t bytes = bytes_of(field.kind, field.columns[0]);
      twin.next.reserve(bytes);
      if (!writes_every_element) gpu_.device.copy(twin.next.as(), twin.now.as(), bytes);
    }
  }
}

const void* Launcher::address_of(const runtime::BufferName& name, Parcel& parcel) {
  if (name.part == Part::tick) return parcel.add_one(gpu_.runtime.tick);
  const world::World& world = gpu_.runtime.world;
  const world::Kind& kind = world.kind_of(name.resource);
  Mirror& mirror = gpu_.mirror;
  switch (name.part) {
    case Part::ids: return mirror.members(kind).ids.now.as();
    case Part::slots: return mirror.members(kind).slots.now.as();
    case Part::dead: return mirror.members(kind).dead.as();
    case Part::order: return mirror.members(kind).order.now.as();
    case Part::row_of_slot: return mirror.row_of_slot(kind);
    case Part::state: return parcel.add_one(kind.state);
    default: break;
  }
  const Mirror::Twin& twin = mirror.columns(*world.field_of(name.resource))[name.component];
  const auto touch = program_.lowered().touched.find(name.resource);
  const bool is_written = touch != program_.lowered().touched.end() && (touch->second.bits & runtime::kWriteOwn) != 0;
  return name.part == Part::next && is_written ? twin.next.as() : twin.now.as();
}

std::vector<uint64_t> Launcher::bind(Parcel& parcel) {
  const lower::Lowered& lowered = program_.lowered();
  std::vector<uint64_t> words;
  for (const ir::Symbol& symbol : lowered.kernel.symbols) {
    const void* address = nullptr;
    if (const auto* buffer = std::get_if<runtime::BufferName>(&symbol)) address = address_of(*buffer, parcel);
    if (const auto* list = std::get_if<ir::CapturedList>(&symbol)) address = program_.list(gpu_, *list);
    words.push_back(std::bit_cast<uint64_t>(address));
  }
  for (const double input : std::span(lowered.captures->inputs(), lowered.captures->input_count()))
    words.push_back(std::bit_cast<uint64_t>(input));
  return words;
}

device::Scene Launcher::set_scene(Parcel& parcel) {
  const world::World& world = gpu_.runtime.world;
  const Program::Needs& needs = program_.needs;
  std::vector<device::Grid> grids;
  for (const int kind : needs.grids) grids.push_back(gpu_.indexes.grid(*world.kinds[kind]));
  std::vector<device::MemberLists> lists;
  for (const auto& [kind, resource] : needs.member_lists)
    lists.push_back(gpu_.indexes.member_lists(*world.kinds[kind], resource));
  std::vector<device::Walls> walls;
  for (const int index : needs.walls) {
    const runtime::Map& map = *gpu_.runtime.routing.maps[index];
    const auto* blocked = gpu_.mirror.columns(map.blocked_field())[0].now.as<uint8_t>();
    walls.push_back({index, map.width(), map.height(), {blocked, map.blocked().size()}});
  }
  std::vector<device::FieldTotal> field_totals;
  for (const FieldTotals::Name& name : needs.field_totals)
    field_totals.push_back({name, gpu_.field_totals.of(name, turn_.kind == nullptr)});

  std::vector<device::Cradle> cradles;
  std::vector<device::Grave> graves;
  for (const auto& [resource, touch] : program_.lowered().touched) {
    const world::Kind& kind = world.kind_of(resource);
    if ((touch.bits & runtime::kBirth) != 0) cradles.push_back({kind.index, parcel.add(first_values_of(kind))});
    if ((touch.bits & runtime::kDeath) == 0) continue;
    Mirror::Members& members = gpu_.mirror.members(kind);
    members.may_have_dead = true;
    graves.push_back({resource, members.dead.as<uint8_t>()});
  }
  return {.report = report(),
          .grids = parcel.add(grids),
          .member_lists = parcel.add(lists),
          .walls = parcel.add(walls),
          .field_totals = parcel.add(field_totals),
          .totals = parcel.add(totals),
          .cradles = parcel.add(cradles),
          .graves = parcel.add(graves),
          .effects = gpu_.logs.effects,
          .births = gpu_.logs.births,
          .heap_bytes = needs.heap_bytes};
}

// Enough to fill a large GPU if heaps are small, and fewer as they grow.
int64_t Launcher::most_threads() const {
  constexpr size_t kEnoughThreads = size_t{1} << 18;
  constexpr size_t kMostBytes = size_t{2} << 30;
  const size_t heap = program_.needs.heap_bytes;
  return heap == 0 ? INT32_MAX : int64_t(std::min(kEnoughThreads, kMostBytes / heap));
}

device::Report Launcher::launch(const Sharing* sharing) {
  gpu_.mirror.revive();
  prepare_second_buffers();

  // The parcel holds its own addresses, so if it has to move it is made again.
  device::RunRule step{{.key = turn_.key, .stagger = turn_.stagger, .tick = int64_t(gpu_.runtime.tick)}};
  const uint64_t* wide_words = nullptr;
  for (bool has_moved = true; has_moved;) {
    const std::byte* const address = gpu_.parcel.room_for<std::byte>(sizeof(device::Report));
    Parcel parcel(address);
    parcel.add_one(device::Report{});
    step.launch.scene = set_scene(parcel);
    const std::vector<uint64_t> words = bind(parcel);
    if (program_.is_wide()) {
      wide_words = parcel.add(words).data();
    } else {
      std::ranges::copy(words, step.words.begin());
    }
    has_moved = gpu_.parcel.room_for<std::byte>(parcel.bytes.size()) != address;
    if (!has_moved) gpu_.device.upload(gpu_.parcel.as(), parcel.bytes.data(), parcel.bytes.size());
  }
  if (turn_.stagger > 1) step.launch.ids = gpu_.mirror.members(*turn_.kind).ids.now.as<double>();

  device::Scene& scene = step.launch.scene;
  const int64_t threads = sharing != nullptr ? sharing->threads : agents();
  const int64_t together = std::min(threads, most_threads());
  scene.heaps = gpu_.heaps.room_for<std::byte>(together * scene.heap_bytes);
  if (sharing != nullptr) {
    SKEIN_ASSERT(together == threads);
    scene.sharers = sharing->threads;
    scene.shares = sharing->shares;
    scene.values = sharing->values;
  }

  gpu_.device.pass_on(gpu_.runtime.halt, &report()->must_stop);
  for (int64_t first = 0; first < threads; first += together) {
    step.launch.first_row = sharing != nullptr ? sharing->row : int32_t(first);
    const device::RunWideRule wide_step{step.launch, wide_words};
    const void* chosen = program_.is_wide() ? static_cast<const void*>(&wide_step) : &step;
    gpu_.device.launch(program_.function(), chosen, std::min(together, threads - first));
  }
  gpu_.device.begin_fetch(report(), sizeof(device::Report));
  return *static_cast<const device::Report*>(gpu_.device.end_fetch());
}

// Past the limit the CPU takes over, and says whether there are too many.
bool Launcher::grow_effects(uint64_t wanted) {
  constexpr uint64_t kMostAnAgent = 8;
  device::Effects& log = gpu_.logs.effects;
  const uint64_t limit = std::max<uint64_t>(world::kMaxEffects, kMostAnAgent * agents());
  if (log.room >= limit) return false;
  const uint64_t room = std::min(std::max({kGrowth * log.room, wanted, uint64_t(agents())}), limit);
  log.room = 0;
  Cutter cutter(gpu_.logs.effect_memory, room * (2 * sizeof(double) + 2 * sizeof(int32_t)));
  log = {room, cutter.take<double>(room), cutter.take<double>(room), cutter.take<int32_t>(room),
         cutter.take<int32_t>(room)};
  return true;
}

bool Launcher::grow_births(uint64_t wanted) {
  size_t widest = 1;
  for (const auto& [resource, touch] : program_.lowered().touched)
    if ((touch.bits & runtime::kBirth) != 0)
      widest = std::max(widest, first_values_of(gpu_.runtime.world.kind_of(resource)).size());

  device::Births& log = gpu_.logs.births;
  const uint64_t allowed_on_cpu = std::min(world::kMaxEffects, world::kMaxBirthNumbers / widest);
  const uint64_t limit = std::min<uint64_t>(std::max<uint64_t>(allowed_on_cpu, agents()), INT32_MAX / widest);
  const uint64_t had = std::min(log.room, log.room_for_numbers / widest);
  if (had >= limit) return false;
  const uint64_t grown = std::min(std::max(kGrowth * had, wanted), limit);
  const uint64_t room = std::max(grown, log.room);
  const uint64_t numbers = std::max(grown * widest, log.room_for_numbers);
  log.room = 0;
  Cutter cutter(gpu_.logs.birth_memory, (room + numbers) * sizeof(double) + 2 * room * sizeof(int32_t));
  log.sources = cutter.take<double>(room);
  log.numbers = cutter.take<double>(numbers);
  log.kinds = cutter.take<int32_t>(room);
  log.firsts = cutter.take<int32_t>(room);
  log.room = room;
  log.room_for_numbers = numbers;
  return true;
}

bool Launcher::provide(const device::Report& report) {
  const Want::Numbers& numbers = report.want.numbers;
  Program::Needs& needs = program_.needs;
  switch (report.want.what) {
    case Want::grid: return needs.grids.insert(numbers[0]).second;
    case Want::member_lists: return needs.member_lists.emplace(numbers[0], numbers[1]).second;
    case Want::walls: return needs.walls.insert(numbers[0]).second;
    case Want::field_total: return needs.field_totals.insert(numbers).second;
    case Want::more_effects: return grow_effects(report.effects);
    case Want::more_births: return grow_births(report.births);
    default: SKEIN_ASSERT(report.want.what == Want::more_memory);
  }
  if (needs.heap_bytes >= kLargestHeap) return false;
  needs.heap_bytes = std::max(kSmallestHeap, kGrowth * needs.heap_bytes);
  return true;
}

}  // namespace skein::gpu
