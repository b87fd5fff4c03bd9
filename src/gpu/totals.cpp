// How a total of a function over a kind is shared among a GPU's threads, wherever in a kernel it stands.
//
// A thread that comes to a total that is not yet known names it, and the launch is thrown away. The same kernel is then
// launched with many threads that all play that one agent. So they all come to the same total, where each goes through
// its own share of the kind, leaves what it found, and quits. The host joins the shares, and launches everyone again;
// this time the total is known. If the sharers come to another unknown total, inside the first, that is taken in the
// same way: they go straight to the agent of the outer total at which it was met.
//
// A count, a least and a greatest are the same in any order, and so is a sum of small whole numbers. Any other sum is
// defined to go by id, so its terms are worked out on the GPU and added on the CPU.
#include "gpu/totals.h"

#include <bit>

#include "device/steps.h"

namespace skein::gpu {
namespace {

using device::Report;
using device::Share;
using device::Total;
using device::Want;

// Each costs a few launches. A rule that wants more is better off on the CPU.
constexpr size_t kMostTotals = 256;

// As `add_with_care` and `with_lost` in queries/reductions.lua.
double add_in_order(std::span<const double> terms, bool with_care) {
  double sum = 0;
  double lost = 0;
  for (const double term : terms) {
    const double new_sum = sum + term;
    const double added = new_sum - sum;
    lost += (sum - (new_sum - added)) + (term - added);
    sum = new_sum;
  }
  return with_care && !std::isnan(lost) ? sum + lost : sum;
}

class Totaller {
 public:
  Totaller(Gpu& gpu, Launcher& launcher) : gpu_(gpu), launcher_(launcher) {}

  Report run() {
    do {
      report_ = launcher_.launch();
    } while (is_wanting() && provide());
    return report_;
  }

 private:
  [[nodiscard]] bool is_wanting() const {
    return report_.want.what != Want::nothing && gpu_.runtime.halt == runtime::Halt::none;
  }

  bool provide() { return report_.want.what == Want::total ? take_total(report_.want) : launcher_.provide(report_); }

  // Launches the sharers of the total at `index` until they all come to its end. With `components`, they write so many
  // of each term. Nothing if that cannot be done.
  std::optional<Share> share_out(const Want& total, size_t index, int components) {
    constexpr int64_t kFewestAgentsAThread = 16;
    constexpr int64_t kMostThreads = 65536;
    const int32_t count = total.numbers[1];
    while (true) {
      const auto threads =
          int32_t(std::min({count / kFewestAgentsAThread + 1, kMostThreads, launcher_.most_threads()}));
      Launcher::Sharing sharing{total.row, threads, gpu_.shares.room_for<Share>(2 * size_t(threads))};
      gpu_.device.fill(sharing.shares, 0, threads * sizeof(Share));
      auto* terms = gpu_.terms.room_for<double>(size_t(count) * components);
      gpu_.device.fill(terms, 0, size_t(count) * components * sizeof(double));
      for (int i = 0; i < components; ++i) sharing.values[i] = terms + size_t(count) * i;

      launcher_.totals[index].state = Total::shared;
      report_ = launcher_.launch(&sharing);
      if (report_.must_stop == 0) return join(sharing, total.numbers[0]);
      launcher_.totals[index].state = Total::passed_through;
      launcher_.totals[index].rank = report_.want.rank;
      if (!is_wanting() || !provide()) return std::nullopt;
    }
  }

  // It goes back and forth between the halves of the shares' memory.
  Share join(const Launcher::Sharing& sharing, int32_t how) {
    Share* from = sharing.shares;
    Share* to = from + sharing.threads;
    for (int64_t size = sharing.threads; size > 1; std::swap(from, to)) {
      const int64_t fewer = (size + device::kTalliesTogether - 1) / device::kTalliesTogether;
      gpu_.device.run(fewer, device::AddShares{from, size, how, to});
      size = fewer;
    }
    gpu_.device.begin_fetch(from, sizeof(Share));
    const Share all = *static_cast<const Share*>(gpu_.device.end_fetch());
    if (all.threads != sharing.threads) throw std::logic_error("the threads that share a total have parted");
    return all;
  }

  // The want is a copy, since the report changes.
  bool take_total(const Want total) {
    const auto [how, count, with_care] = total.numbers;
    const size_t index = launcher_.totals.size();
    if (index == kMostTotals) return false;
    launcher_.totals.push_back({.name = total.name});
    std::optional<Share> all = share_out(total, index, 0);
    if (!all) return false;
    if (std::popcount(unsigned(all->shapes)) > 1) {
      report_.has_failed = 1;
      return false;
    }

    if (how == int32_t(world::Reduction::sum) && all->is_rounded != 0) {
      const int components = std::countr_zero(unsigned(all->shapes));
      if (!share_out(total, index, components)) return false;
      std::vector<double> terms(count);
      for (int i = 0; i < components; ++i) {
        gpu_.device.download(terms.data(), gpu_.terms.as<double>() + terms.size() * i, terms.size() * sizeof(double));
        all->total[i] = add_in_order(terms, with_care != 0);
      }
    }
    launcher_.totals[index] = {.name = total.name,
                               .state = Total::known,
                               .rank = all->witness > 0 ? all->witness - 1 : count,
                               .answer = {all->total[0], all->total[1], all->total[2], all->passed}};
    return true;
  }

  Gpu& gpu_;
  Launcher& launcher_;
  Report report_{};
};

}  // namespace

device::Report launch_until_content(Gpu& gpu, Launcher& launcher) { return Totaller(gpu, launcher).run(); }

}  // namespace skein::gpu
