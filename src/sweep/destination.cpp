#include "sweep/destination.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>
#include <random>

#include "run/usage_error.h"
#include "run/whole_file.h"
#include "sweep/gathered.h"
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

Destination::Destination(const Plan& plan, const std::string& output) : plan_(plan) {
  for (const Gathering& gathering : plan.gatherings) tables_.push_back(gathering.output.file);
  tables_.push_back(output);
  if (!run::is_stream(output)) journal_path_ = replaceable_path(output) + ".partial";
  for (const std::string& file : tables_) guard_.add_output(file);
  if (!journal_path_.empty()) guard_.add_output(journal_path_);

  if (!plan.design_file.empty()) guard_input([&] { guard_.add_input(plan.design_file); });
  if (!plan.from.empty()) guard_input([&] { guard_.add_input_recording(plan.from); });
}

void Destination::guard_input(const std::function<void()>& add) const {
  try {
    add();
  } catch (const run::UsageError&) {
    const auto table = std::ranges::find_if(tables_, [&](const std::string& file) { return guard_.is_input(file); });
    throw Fault("this is an input of the sweep, so it cannot be its output",
                {table != tables_.end() ? *table : journal_path_});
  }
}

void Destination::add_input(const std::string& name) {
  guard_input([&] { guard_.add_inputs(plan_.model.model, {{name, ""}}); });
}

std::unique_ptr<Journal> Destination::open_journal() {
  const auto on_input = [this](const std::string& name) { add_input(name); };
  if (!journal_path_.empty()) return std::make_unique<Journal>(plan_, journal_path_, on_input);
  // Nobody could find a stream's journal again. Once open it lives on without a name, so a kill leaves nothing behind.
  const ScratchFolder scratch;
  return std::make_unique<Journal>(plan_, scratch.path() / "journal", on_input);
}

// A run that failed while loading cannot say what it had read, so its table replaces nothing but another table.
void Destination::check_replaceable(const std::string& file, const Journal& journal) const {
  const bool reads_no_files = plan_.start != nullptr;
  if (reads_no_files || journal.progress().failed == 0 || run::is_stream(file) || is_free_for_a_table(file)) return;
  for (size_t run = 0; run < plan_.runs(); ++run) {
    const Result result = journal.result(run);
    if (!result.files.empty()) continue;
    throw Fault(fmt::format("this file was not replaced, because a run that failed to load may have read it\n"
                            "That run's error: {}\n"
                            "If it is no input, remove it and give the command again. The finished runs are kept.",
                            result.error),
                {file});
  }
}

void Destination::finish(const protocol::Schema& schema, const Journal& journal) const {
  for (const std::string& file : tables_) check_replaceable(file, journal);
  std::deque<run::WholeFile> files;  // None takes its place until all are written.
  for (size_t table = 0; table < tables_.size(); ++table) {
    files.emplace_back(tables_[table]).write([&](const std::string& path) {
      CsvWriter csv(path);
      if (table < plan_.gatherings.size()) {
        write_gathered(csv, plan_, table, schema, journal);
      } else {
        write_table(csv, plan_, schema, journal);
      }
      csv.close();
      // A table must be on the disk before the journal leaves it.
      if (!run::is_stream(tables_[table])) LockedFile(path).sync();
    });
  }
  for (run::WholeFile& file : files) file.commit();
  if (!journal_path_.empty()) fs::remove(journal_path_);
}

}  // namespace skein::sweep
