#include "platform/process.h"

#include <cstdlib>

#ifdef __linux__
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <thread>
#else
#include <random>
#endif

namespace skein::platform {

#ifdef __linux__

namespace {

bool is_set(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

// Starts a program that shares no file with us. A session of its own keeps our Ctrl-C from reaching it.
void start_detached(std::string program, std::string argument) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);

  if (error == 0) std::thread([child] { waitpid(child, nullptr, 0); }).detach();
}

}  // namespace

int64_t process_id() { return getpid(); }

void open_in_browser(const std::string& url) {
  // Without a desktop, xdg-open would start a text browser on our terminal.
  if (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || is_set("BROWSER")) start_detached("xdg-open", url);
}

std::error_code run_program(std::vector<std::string> command, bool& has_succeeded) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ);
  if (error != 0) return {error, std::generic_category()};

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return {errno, std::generic_category()};
  }
  has_succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return {};
}

#else

int64_t process_id() {
  static const int64_t stand_in = std::random_device()();
  return stand_in;
}

void open_in_browser(const std::string& /*url*/) {}

std::error_code run_program(std::vector<std::string> /*command*/, bool& /*has_succeeded*/) {
  return std::make_error_code(std::errc::function_not_supported);
}

#endif

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace skein::platform
