#pragma once

#include <functional>

#include "live/brake.h"
#include "live/edition.h"
#include "live/file_watch.h"
#include "live/outline.h"
#include "run/request.h"
#include "serve/host.h"

namespace skein::live {

/// Thrown in place of the Fault of a load that was cut short, because something newer is waiting.
struct Overtaken : std::exception {};

/// Loads the forms of one model, and has every file that it looks for watched, whether or not that is there.
/// Threads: the tick's.
/// Failure: each call throws Fault, UsageError or Overtaken.
class Loader {
 public:
  struct Started {
    Production production;
    std::vector<protocol::Command> script;
  };

  /// The model's path is empty if it has no files on disk.
  Loader(const run::Request& request, FileWatch& files, Brake& brake);

  /// How many times the files have been saved.
  [[nodiscard]] int version() const { return version_; }
  void note_save() { ++version_; }
  [[nodiscard]] bool has_files() const { return !given_.model.model.empty(); }

  /// From the files, so that it has yet to be set up, or else from a save.
  [[nodiscard]] Started start(const run::StartingPoint& from, uint64_t seed, serve::Settings settings);
  /// The files as they are now, to take over from a run that was loaded with this seed and has these params.
  [[nodiscard]] Production edit(uint64_t seed, serve::Settings settings);
  /// It has yet to be restored, unless it was still loaded.
  [[nodiscard]] Production again(const std::shared_ptr<Edition>& edition);

  /// Runs more of the model's code as a part of loading it.
  void run(Stage& stage, const std::function<void()>& work);
  /// What is on the disk now under these names. A file that cannot be read is left out.
  [[nodiscard]] Files read_again(const Files& files) const;

 private:
  [[nodiscard]] std::shared_ptr<Stage> stage_of(engine::Options options);
  /// Settings that an edit has left without a param are dropped.
  [[nodiscard]] std::shared_ptr<Stage> load_files(uint64_t seed, serve::Settings settings);
  [[nodiscard]] Production produce(std::shared_ptr<Stage> stage, int version);

  const run::Request& given_;
  engine::Options options_;  // What all forms have in common.
  FileWatch& files_;
  Brake& brake_;
  int version_ = 0;
};

}  // namespace skein::live
