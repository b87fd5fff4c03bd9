// A save's checksums stop damage before its state is read, as fuzz_recording shows. This goes behind them. The input is
// a list of edits to the checkpoint of a stored save, each a place in two bytes and then a new byte. The result is
// compared with the sound one, and loaded. It is not run, since the edits may have made a loop that never ends.
#include <array>

#include "engine/simulation.h"
#include "record/recording.h"
#include "target.h"

namespace skein::fuzz {
namespace {

struct Save {
  explicit Save(const char* file) : recording(file) {}

  record::Recording recording;
  std::shared_ptr<const protocol::Frame> frame = recording.frame(recording.last_tick());
  std::string checkpoint = recording.checkpoint(*frame);
};

std::string edited(std::string bytes, std::string_view edits) {
  constexpr size_t kEditSize = 3;
  for (; edits.size() >= kEditSize; edits.remove_prefix(kEditSize)) {
    const size_t place = size_t{uint8_t(edits[0])} << 8U | uint8_t(edits[1]);
    bytes[place % bytes.size()] = edits[2];
  }
  return bytes;
}

void load(const Save& save, const std::string& checkpoint) {
  const protocol::Schema& schema = *save.recording.schema();
  std::ignore = engine::differences(schema, save.checkpoint, schema, checkpoint, 1);

  const record::Origin& origin = save.recording.origin();
  engine::Options options{.model = origin.model, .settings = origin.settings, .seed = origin.seed, .threads = 1};
  options.compile = false;
  options.files = save.recording.files();
  engine::Simulation simulation(std::move(options), engine::Simulation::Before::restore);
  simulation.restore(*save.frame, checkpoint);
  std::ignore = simulation.state_hash();
}

}  // namespace

void read(std::string_view input) {
  static const std::array saves{Save(SKEIN_SOURCE_DIR "/tests/record/format-2/patrol.sav"),
                                Save(SKEIN_SOURCE_DIR "/tests/record/format-2/paused.sav")};
  const Save& save = saves.at(input.size() % saves.size());
  try {
    load(save, edited(save.checkpoint, input));
  } catch (Fault& fault) {
    fault.place.file = save.recording.path();  // As whoever opens the file does.
    throw;
  }
}

}  // namespace skein::fuzz
