#include "places/job.h"

#include <fmt/core.h>

#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/fault.h"
#include "platform/assert.h"
#include "platform/confined_thread.h"
#include "platform/standard_locale.h"

namespace skein::places {
namespace {

// In GDAL's file system in memory.
constexpr const char* kFolder = "/vsimem/skein";
constexpr std::string_view kStem = "/vsimem/skein/bundle";

// All that needs files of GDAL's own. PROJ keeps its database open for the thread, once it has looked something up.
void prepare(const Gdal& gdal) {
  static bool has_drivers = false;  // Jobs take turns.
  if (!has_drivers) gdal.register_drivers();
  has_drivers = true;

  gdal.set_thread_option("GDAL_NUM_THREADS", "1");  // A pool that began here would stay confined for a host's own use.
  gdal.set_thread_option("OGR_GEOJSON_MAX_OBJ_SIZE", "0");  // The file's own limit is enough.
  const Owned any(gdal.new_crs(nullptr), gdal.release_crs);
  if (gdal.parse_crs(any.get(), "EPSG:4326") != 0)
    throw Fault("GDAL cannot find its database of projections\nSet PROJ_DATA to the folder that holds proj.db.");
}

}  // namespace

void Job::run(const std::string& shown, const std::function<void(Job&)>& work) {
  static std::mutex turns;
  const std::scoped_lock lock(turns);
  const auto work_in_job = [&] {
    const StandardLocale locale;
    Job job(Gdal::get(), shown);
    work(job);
  };
  try {
    platform::run_confined([] { prepare(Gdal::get()); }, work_in_job);
  } catch (const std::system_error& error) {
    throw Fault(
        fmt::format("GDAL is run only on a thread that cannot reach other files or the network, and this system "
                    "cannot make one: {}",
                    error.what()));
  }
}

// With its network on, PROJ would choose conversions whose grids it cannot then fetch. The setting is the process's.
Job::Job(const Gdal& gdal, std::string shown)
    : gdal(gdal), shown_(std::move(shown)), used_network_(gdal.uses_network()) {
  gdal.push_error_handler(note_error, this);
  if (used_network_ != 0) gdal.use_network(0);
}

Job::~Job() {
  if (dataset_ != nullptr) gdal.close(dataset_);
  gdal.remove_folder(kFolder);
  if (used_network_ != 0) gdal.use_network(used_network_);
  gdal.pop_error_handler();
}

void Job::note_error(int severity, int /*number*/, const char* message) {
  Job& job = *static_cast<Job*>(Gdal::get().error_handler_data());
  if (severity < Gdal::kFailure) return;
  // PROJ's complaints show in a projection or a point that is missing, and the model may have overruled the file's own.
  if (std::string_view(message).starts_with("PROJ: ")) {
    job.has_projection_failed_ = true;
  } else if (job.error_.empty()) {
    job.error_ = message;
  }
}

std::string Job::take_error() {
  std::string error = std::exchange(error_, "");
  const std::string stem = std::filesystem::path(shown_).stem();
  for (size_t at = error.find(kStem); at != std::string::npos; at = error.find(kStem, at + stem.size()))
    error.replace(at, kStem.size(), stem);
  return error;
}

void Job::check(std::string_view reading) {
  if (!error_.empty()) fail(fmt::format("GDAL cannot read {}: {}", reading, take_error()));
}

void Job::fail(const std::string& cause) const { throw Fault(cause, {shown_}); }

Gdal::Handle Job::open(Bundle& bundle, std::vector<const char*> options) {
  SKEIN_ASSERT(dataset_ == nullptr);
  for (auto& [ending, bytes] : bundle.members) {
    const std::string path = std::string(kStem) + ending;
    gdal.close_file(gdal.make_memory_file(path.c_str(), bytes.data(), bytes.size(), 0));
  }

  const std::string path = std::string(kStem) + bundle.ending;
  const unsigned content = bundle.content == Content::raster ? Gdal::kOpenRaster : Gdal::kOpenVector;
  const std::array<const char*, 2> drivers{bundle.driver, nullptr};
  options.push_back(nullptr);
  dataset_ = gdal.open(path.c_str(), content | Gdal::kOpenVerbosely | Gdal::kOpenUnlisted, drivers.data(),
                       options.data(), nullptr);
  check(fmt::format("it as {}", bundle.noun));
  if (dataset_ == nullptr) fail(fmt::format("this is not {}", bundle.noun));
  return dataset_;
}

}  // namespace skein::places
