#include "gpu/program.h"

#include <fmt/core.h>

#include "ir/spread.h"

namespace skein::gpu {
namespace {

// What a model does that leads to an intrinsic with no GPU form, by how the intrinsic's name starts.
std::string deed_behind(std::string_view intrinsic) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kDeeds{{
      {"path", "finds a way across a map"},
      {"next_square", "finds a way across a map"},
      {"next_hop", "finds a way across a map"},
      {"bad_", "finds a way"},
      {"next_link", "finds a way through a network"},
      {"network_", "finds a way through a network"},
      {"quantile_", "takes a quantile"},
      {"top_", "ranks a kind"},
      {"add_score", "ranks a kind"},
      {"put_order", "gives orders"},
  }};
  for (const auto& [start, deed] : kDeeds)
    if (intrinsic.starts_with(start)) return std::string(deed);
  return fmt::format("needs the engine's '{}'", intrinsic);
}

// The threads that share a total all play one agent, and each would change that agent's array under the others.
bool shares_total_and_changes_array(const ir::Kernel& kernel) {
  const ir::Spreads spreads = ir::find_spreads(kernel, true);
  const runtime::Intrinsic* const begin_total = &runtime::intrinsic_named("begin_total");
  const auto is_total = [&](const ir::Instruction& step) {
    return step.op == ir::Op::call && &kernel.callee(step) == begin_total;
  };
  bool shares = false;
  bool reads_back = false;
  ir::for_each_region(kernel.body, [&](const ir::Region& region) {
    for (const ir::Instruction& step : region.code) {
      if (step.op == ir::Op::once && spreads.memo_keys.contains(step.label))
        ir::for_each_region(*step.regions[0],
                            [&](const ir::Region& inner) { shares |= std::ranges::any_of(inner.code, is_total); });
      const auto* buffer =
          step.op == ir::Op::load ? std::get_if<runtime::BufferName>(&kernel.symbols[step.symbol]) : nullptr;
      reads_back |= buffer != nullptr && buffer->part == runtime::BufferName::Part::next;
    }
  });
  return shares && reads_back;
}

// An edition is the easiest thing to change, so it is blamed only if nothing else is in the way.
void check_fits_gpu(const lower::Lowered& lowered) {
  if (lowered.captures->has_copies())
    throw lower::NotCompiled{"it reads a captured table that is very large or is keyed by agents"};
  for (const ir::Symbol& symbol : lowered.kernel.symbols) {
    const auto* intrinsic = std::get_if<const runtime::Intrinsic*>(&symbol);
    if (intrinsic != nullptr && !codegen::has_gpu_form(symbol))
      throw lower::NotCompiled{fmt::format("it {}, which only the CPU can", deed_behind((*intrinsic)->name))};
  }
  if (shares_total_and_changes_array(lowered.kernel))
    throw lower::NotCompiled{"it both changes an array of its own and totals a function over a kind"};
  for (const ir::Symbol& symbol : lowered.kernel.symbols) {
    const auto* maths = std::get_if<const MathFunction*>(&symbol);
    if (maths == nullptr || codegen::has_gpu_form(symbol)) continue;
    throw lower::NotCompiled{
        fmt::format("it needs {}, and only the CPU has edition 1's\nAdd the line sk.edition(2) straight after `require "
                    "\"skein\"`. That changes the run's bits.",
                    (*maths)->name)};
  }
}

}  // namespace

Program::Program(lower::Request request) {
  request.on_gpu = true;
  request.may_cut = request.may_cut && request.all_at_once;
  lowered_ = lower::lower(request);
  check_fits_gpu(lowered_);
}

bool Program::refresh() {
  for (auto& [number, list] : lists_) list.is_checked = false;
  return lowered_.captures->refresh();
}

bool Program::is_wide() const {
  return lowered_.kernel.symbols.size() + lowered_.captures->input_count() > device::RunRule::kMostWords;
}

void Program::load(Gpu& gpu) {
  const std::string step = is_wide() ? device::RunWideRule::kName : device::RunRule::kName;
  if (function_ == nullptr) function_ = gpu.device.function({&lowered_.kernel, step}, step);
}

const double* Program::list(Gpu& gpu, ir::CapturedList name) {
  List& list = lists_.try_emplace(name.number, gpu.device).first->second;
  const std::span now(lowered_.captures->list(name), lowered_.captures->length_of(name));
  const auto is_same = [&] { return std::ranges::equal(std::as_bytes(now), std::as_bytes(std::span(list.numbers))); };
  if (!list.is_checked && (list.numbers.empty() || !is_same())) {
    gpu.device.upload(list.memory.room_for<double>(now.size()), now.data(), now.size_bytes());
    list.numbers.assign(now.begin(), now.end());
  }
  list.is_checked = true;
  return list.memory.as<double>();
}

}  // namespace skein::gpu
