#include <fmt/format.h>

#include <memory>
#include <set>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "packer/packer.h"
#include "platform/instruction_set.h"

namespace skein::cli {
namespace {

constexpr int64_t kRehearsedTicks = 100;
// A tick may have to compile for every instruction set.
constexpr double kBuildTimeout = 600;

std::string family_named(const std::string& name) {
  std::set<std::string_view> families;
  for (const platform::InstructionSet& set : platform::instruction_sets()) families.insert(set.family);
  if (!families.contains(name)) throw UsageError(fmt::format("give {}, not '{}'", fmt::join(families, " or "), name));
  return name;
}

std::string so_many(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

int build_pack(packer::Order& order) {
  constexpr size_t kKilobyte = 1000;
  run::read_commands(order.rehearsal);
  const packer::Packed packed = packer::build(order);
  fmt::print("{} has {} for {} and {}, in {} kB\n", order.folder, so_many(packed.kernels, "kernel"), order.family,
             so_many(packed.files, "file"), packed.bytes / kKilobyte + 1);
  return 0;
}

}  // namespace

Subcommand build_subcommand() {
  using Text = const std::string&;
  const auto order = std::make_shared<packer::Order>();
  run::Request& request = order->rehearsal;
  order->family = platform::native_instruction_set().family;
  request.plan.ticks = kRehearsedTicks;
  request.model.timeout_seconds = kBuildTimeout;
  request.model.warn = print_warning;

  Subcommand build{"build", "Compile a model ahead of time, into a pack that needs no compiler"};
  build.add({
      {"MODEL", "", "The model's Lua file", [&](Text text) { request.model.model = text; }},
      {.names = "-o,--output",
       .value = "DIR",
       .help = "The pack's folder",
       .take = [order](Text text) { order->folder = file_name(text); },
       .required = true},
      {"--target", "x86-64|arm64", "The processors that it is for (default: this one's family)",
       [order](Text text) { order->family = family_named(text); }},
      {"--ticks", "N", fmt::format("How long to run the model, to see what it needs (default: {})", kRehearsedTicks),
       [&](Text text) { request.plan.ticks = static_cast<int64_t>(whole_number(text)); }},
      setting_option(request.model, "Run it with this param too, beside its own"),
      {"--commands", "FILE", "Run it with these commands", [&](Text text) { request.commands_file = file_name(text); }},
      {"--timeout", "SECONDS", fmt::format("The limit on any one tick (default: {}; 0 for none)", kBuildTimeout),
       [&](Text text) { request.model.timeout_seconds = non_negative_number(text); }},
      {"--cc", "PROGRAM", "The target's C compiler, which links the kernels (default: cc, or Debian's cross compiler)",
       [order](Text text) { order->c_compiler = file_name(text); }},
      {"--depfile", "FILE", "Write which files the pack is made of, for Make or Ninja",
       [order](Text text) { order->depfile = file_name(text); }},
  });
  build.run = [order] { return build_pack(*order); };
  return build;
}

}  // namespace skein::cli
