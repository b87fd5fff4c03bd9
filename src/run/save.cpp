#include "run/save.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "data/locked_file.h"
#include "record/save.h"
#include "run/whole_file.h"

namespace skein::run {

record::Origin origin_of(const engine::Simulation& simulation, std::vector<protocol::Command> waiting,
                         bool from_checkpoint) {
  engine::Options loaded = simulation.options_as_loaded();
  record::Origin origin{.release = SKEIN_VERSION,
                        .model = std::filesystem::path(loaded.model).filename(),
                        .seed = loaded.seed,
                        .settings = std::move(loaded.settings),
                        .script = std::move(waiting),
                        .starts_from_checkpoint = from_checkpoint};
  if (simulation.seed() != loaded.seed) origin.later_seed = simulation.seed();
  return origin;
}

std::shared_ptr<const protocol::Frame> whole_frame(engine::Simulation& simulation) {
  std::shared_ptr<const protocol::Frame> frame =
      simulation.frame({.all_fields = true, .hash = true, .checkpoint = true});
  if (frame->not_saved) throw Fault(*frame->not_saved);
  return frame;
}

std::string save_bytes(engine::Simulation& simulation, std::vector<protocol::Command> waiting) {
  const std::shared_ptr<const protocol::Frame> frame = whole_frame(simulation);
  return record::save_bytes(origin_of(simulation, std::move(waiting), true), simulation.files(), frame);
}

void write_save(const std::string& file, std::string_view bytes) {
  const std::string target = replaceable_path(file);
  std::optional<LockedFile> old;
  if (std::filesystem::exists(target)) old.emplace(file);

  WholeFile whole(file);
  whole.write([&](const std::string& path) {
    const LockedFile draft(path);
    draft.append(bytes);
    draft.sync();
  });
  whole.commit();
  record::remove_journals(target);
}

}  // namespace skein::run
