// A host of libskein-runtime that does what its arguments say, in pairs, and prints each warning and the last hash.
#include <iomanip>
#include <iostream>
#include <skein.hpp>

namespace {

class Host {
 public:
  void act(const std::string& verb, const std::string& what) {
    if (verb == "param") params_.push_back(what);
    if (verb == "seed") options_.seed = std::stoull(what);
    if (verb == "gpu") options_.gpu = std::stoi(what);
    if (verb == "pack") options_.pack = pack_.assign(what).c_str();
    if (verb == "open") run_.emplace(what, params_, options_);
    if (verb == "load") run_.emplace(skein::Simulation::load(what, options_));
    if (!run_) return;

    if (verb == "step") run_->step(std::stoll(what));
    if (verb == "command") run_->command(what);
    if (verb == "save") run_->save(what);
    if (verb == "undo") {
      const skein::Snapshot before = run_->snapshot();
      run_->step(std::stoll(what));
      run_->restore(before);
    }
    while (const auto warning = run_->next_warning()) std::cout << *warning << '\n';
  }

  [[nodiscard]] uint64_t hash() const { return run_ ? run_->hash() : 0; }

 private:
  skein_options options_ = SKEIN_DEFAULTS;
  std::vector<std::string> params_;
  std::string pack_;
  std::optional<skein::Simulation> run_;
};

}  // namespace

int main(int argc, char** argv) {
  constexpr int kDigits = 16;
  try {
    Host host;
    for (int word = 1; word + 1 < argc; word += 2) host.act(argv[word], argv[word + 1]);
    std::cout << std::hex << std::setfill('0') << std::setw(kDigits) << host.hash() << '\n';
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
