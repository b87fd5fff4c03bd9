#include "sweep/destination.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "run/usage_error.h"
#include "run/whole_file.h"
#include "sweep/table.h"

namespace skein::sweep {
namespace {

namespace fs = std::filesystem;

// A new folder that only this user can enter. It is removed, with what it holds, when this goes.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::random_device random;
    std::error_code error;
    path_ = fs::temp_directory_path() / fmt::format("skein-sweep-{:08x}{:08x}", random(), random());
    const bool made = fs::create_directory(path_, error);
    if (!made) throw Fault("cannot make a temporary folder: " + error.message(), {path_});
    fs::permissions(path_, fs::perms::owner_all, error);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Whether the file is absent, empty or headed as every sweep's table is, with a column `seed`.
bool is_free_for_a_table(const std::string& file) {
  constexpr size_t kLongestHeader = size_t{64} << 10U;
  std::string start(kLongestHeader, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(start.data(), std::ssize(start));
  start.resize(static_cast<size_t>(stream.gcount()));
  const std::string cells = "," + start.substr(0, start.find_first_of("\r\n")) + ",";
  return start.empty() || cells.find(",seed,") != std::string::npos;
}

}  // namespace

Destination::Destination(const Plan& plan, const std::string& output) : plan_(plan), output_(output) {
  if (!run::is_stream(output)) journal_path_ = replaceable_path(output) + ".partial";
  guard_.add_output(output);
  if (!journal_path_.empty()) guard_.add_output(journal_path_);
}

void Destination::add_input(const std::string& name) {
  try {
    guard_.add_input((fs::path(plan_.model.model).parent_path() / name).lexically_normal());
  } catch (const run::UsageError&) {
    const std::string& file = guard_.is_input(output_) ? output_ : journal_path_;
    throw Fault("this is an input of the sweep, so it cannot be its output", {file});
  }
}

std::unique_ptr<Journal> Destination::open_journal() {
  const auto on_input = [this](const std::string& name) { add_input(name); };
  if (!journal_path_.empty()) return std::make_unique<Journal>(plan_, journal_path_, on_input);
  // Nobody could find a stream's journal again. Once open it lives on without a name, so a kill leaves nothing behind.
  const ScratchFolder scratch;
  return std::make_unique<Journal>(plan_, scratch.path() / "journal", on_input);
}

// A run that failed while loading cannot say what it had read, so its table replaces nothing but another table.
void Destination::check_replaceable(const Journal& journal) const {
  if (journal.progress().failed == 0 || is_free_for_a_table(output_)) return;
  for (size_t run = 0; run < plan_.runs(); ++run) {
    const Result result = journal.result(run);
    if (!result.files.empty()) continue;
    throw Fault(fmt::format("this file was not replaced, because a run that failed to load may have read it\n"
                            "That run's error: {}\n"
                            "If it is no input, remove it and give the command again. The finished runs are kept.",
                            result.error),
                {output_});
  }
}

void Destination::finish(const protocol::Schema& schema, const Journal& journal) const {
  const bool is_file = !journal_path_.empty();
  if (is_file) check_replaceable(journal);
  run::WholeFile table(output_);
  table.write([&](const std::string& path) {
    CsvWriter csv(path);
    write_table(csv, plan_, schema, journal);
    csv.close();
    if (is_file) LockedFile(path).sync();  // The table must be on the disk before the journal leaves it.
  });
  table.commit();
  if (is_file) fs::remove(journal_path_);
}

}  // namespace skein::sweep
