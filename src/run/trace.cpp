#include "run/trace.h"

#include <filesystem>

#include "platform/files.h"
#include "run/file_guard.h"

namespace skein::run {

Trace::Trace(const std::string& file) : file_(file), may_replace_(!std::filesystem::exists(file)) {
  file_.write([&](const std::string& path) { timeline_.emplace(path); });
}

void Trace::close() {
  file_.write([&](const std::string& /*path*/) { timeline_->close(); });
  if (may_replace_ && !given_up_) file_.commit();
}

void with_trace(Request request, const std::function<void(const Request&)>& job) {
  const std::string& file = request.outputs.trace;
  if (file.empty()) {
    job(request);
    return;
  }

  // Each run checks all of its files. These cannot wait for that, because a stream is opened at once.
  FileGuard guard;
  guard.add_input(request.model.model);
  if (!request.commands_file.empty()) guard.add_input(request.commands_file);
  guard.add_output(file);

  Trace trace(file == "-" ? platform::kStandardOutput : file);
  request.trace = &trace;
  try {
    job(request);
  } catch (const std::exception&) {
    try {
      trace.close();
    } catch (const Fault& fault) {
      if (request.model.warn) request.model.warn(fault.what());  // The job's own error comes first.
    }
    throw;
  }
  trace.close();
}

}  // namespace skein::run
