#pragma once

#include <functional>
#include <string>

#include "data/csv_writer.h"
#include "platform/draft.h"

namespace skein::run {

/// Whether an output is "-", a pipe, a device or a file that the process was handed open. It is written as it is.
[[nodiscard]] bool is_stream(const std::string& file);

/// An output that takes the place of its file only once it is whole. Until then the old file stays as it is, whatever
/// becomes of the process. A symbolic link stays, and what it points to is replaced. A stream is written directly.
/// Failure: throws a Fault that names the file.
class WholeFile {
 public:
  explicit WholeFile(std::string file);

  /// Gives `work` the path to write to. A Fault about that path is thrown on as one about the file.
  void write(const std::function<void(const std::string& path)>& work) const;
  /// Call it once, when what was written has been closed.
  void commit();

 private:
  std::string file_;
  bool is_stream_;
  platform::Draft draft_;
};

/// Makes a whole file of what `write` writes.
void write_csv_file(const std::string& file, const std::function<void(CsvWriter&)>& write);

/// What a file held before an output began to grow in it, in case the model requires that file in a later tick.
/// It keeps nothing if the file is larger than a Lua file may be, or if there is no room for the copy.
class Backup {
 public:
  explicit Backup(std::string file);

  [[nodiscard]] const std::string& file() const { return file_; }
  /// Throws Fault if it cannot.
  void restore() const;

 private:
  std::string file_;
  platform::Draft copy_;
  bool is_kept_ = false;
};

}  // namespace skein::run
