#include "packer/packer.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/random.h"
#include "data/locked_file.h"
#include "data/text_file.h"
#include "kernels/pack.h"
#include "packer/rehearsal.h"
#include "platform/process.h"
#include "run/file_guard.h"
#include "run/whole_file.h"

namespace skein::packer {
namespace {

namespace fs = std::filesystem;

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Fault("cannot make this folder: " + error.message(), {folder});
}

void write_whole(const std::string& file, std::string_view bytes) {
  run::WholeFile whole(file);
  whole.write([&](const std::string& path) { LockedFile(path).append(bytes); });
  whole.commit();
}

// A folder for the linker's files, which is gone afterwards.
class Workshop {
 public:
  explicit Workshop(const fs::path& inside) : folder(inside / fmt::format(".linking-{}", platform::process_id())) {
    make_folder(folder);
  }
  Workshop(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  const fs::path folder;
};

std::string c_compiler_for(const Order& order, const platform::InstructionSet& set) {
  if (!order.c_compiler.empty()) return order.c_compiler;
  return set.family == platform::native_instruction_set().family ? "cc" : fmt::format("{}-gcc", set.triple);
}

// Gives the bytes of a shared library. A kernel may call the C library, to copy memory or to round.
std::string link(const Order& order, const Objects::OfSet& objects) {
  const Workshop workshop(fs::absolute(order.folder));
  const std::string library = workshop.folder / "kernels.so";
  const std::string compiler = c_compiler_for(order, objects.set);
  std::vector<std::string> command{compiler, "-shared", "-nostartfiles", "-s", "-Wl,--no-undefined", "-o", library};
  for (const auto& [name, object] : objects.by_name) {
    command.push_back(workshop.folder / (name + ".o"));
    write_whole(command.back(), object);
  }
  command.emplace_back("-lm");

  bool has_succeeded = false;
  const std::error_code error = platform::run_program(command, has_succeeded);
  if (error) {
    throw Fault(
        fmt::format("cannot run {} to link the kernels: {}\nInstall a C compiler for {}, or name one with --cc.",
                    compiler, error.message(), order.family));
  }
  if (!has_succeeded)
    throw Fault(fmt::format("{} could not link the kernels\nIs it a C compiler for {}?", compiler, order.family));
  return read_file(library);
}

void remove_old_libraries(const fs::path& folder, const kernels::Pack& pack) {
  std::set<std::string> in_use{kernels::kPackIndex};
  for (const auto& [lanes, hash] : pack.libraries) in_use.insert(kernels::library_name(lanes, hash));
  for (const fs::path& file : kernels::files_of_pack(folder))
    if (!in_use.contains(file.filename())) fs::remove(file);
}

std::string escaped_for_make(const fs::path& path) {
  std::string text;
  for (const char letter : fs::absolute(path).lexically_normal().string()) {
    if (letter == ' ' || letter == '#') text += '\\';
    if (letter == '$') text += '$';
    text += letter;
  }
  return text;
}

void write_depfile(const Order& order, const kernels::Pack& pack) {
  const std::string& model = order.rehearsal.model.model;
  run::FileGuard guard;
  guard.add_inputs(model, pack.files);
  guard.add_output(order.depfile);
  std::string rule = escaped_for_make(fs::path(order.folder) / kernels::kPackIndex) + ":";
  for (const auto& [name, bytes] : pack.files) rule += " " + escaped_for_make(fs::path(model).parent_path() / name);
  if (!order.rehearsal.commands_file.empty()) rule += " " + escaped_for_make(order.rehearsal.commands_file);
  write_whole(order.depfile, rule + "\n");
}

}  // namespace

// The libraries have new names, so the old pack is whole until the new index takes the place of its own.
Packed build(const Order& order) {
  const std::string& model = order.rehearsal.model.model;
  if (kernels::pack_folder(model)) throw Fault("this is a pack already\nName the model's Lua file.", {model});
  Objects objects(order.family);
  kernels::Pack pack{
      .family = order.family, .main = fs::path(model).filename(), .files = rehearse(order.rehearsal, objects)};
  Packed packed{.kernels = objects.count(), .files = pack.files.size()};

  const fs::path folder = order.folder;
  make_folder(folder);
  std::map<std::string, std::string> libraries;
  for (const Objects::OfSet& of_set : objects.by_set()) {
    if (of_set.by_name.empty()) continue;
    std::string library = link(order, of_set);
    const uint64_t hash = hash_text(library);
    pack.libraries[of_set.set.lanes] = hash;
    libraries[kernels::library_name(of_set.set.lanes, hash)] = std::move(library);
  }
  const std::string index = kernels::index_bytes(pack);
  if (index.size() > kernels::kMaxPackIndexBytes)
    throw Fault(fmt::format("the model's files are over a pack's limit of {} MB", kernels::kMaxPackIndexBytes >> 20U));

  if (!order.depfile.empty()) write_depfile(order, pack);
  for (const auto& [name, library] : libraries) {
    write_whole(folder / name, library);
    packed.bytes += library.size();
  }
  write_whole(folder / kernels::kPackIndex, index);
  packed.bytes += index.size();
  remove_old_libraries(folder, pack);
  return packed;
}

}  // namespace skein::packer
