#include "kernels/cache.h"

#include <fmt/core.h>

#include "kernels/disk_cache.h"

namespace skein::kernels {

Code Cache::code_for(const ir::Kernel& kernel, Target target) {
  const std::string name =
      name_for(fmt::format("{} {} {} {}", back_end_.identity(), target.lanes, target.dense, to_text(kernel)));
  const std::scoped_lock lock(mutex_);
  if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second;

  const ir::Spreads spreads = ir::find_spreads(kernel, target.dense);
  std::optional<std::string> object = find_on_disk(name);
  if (!object) {
    object = back_end_.generate(kernel, spreads, target, name);
    ++generated_;
    keep_on_disk(name, *object);
  }
  const Code code{back_end_.load(*object, name), spreads.memo_words};
  loaded_[name] = code;
  return code;
}

}  // namespace skein::kernels
