#include "engine/lua_executor.h"

#include "platform/assert.h"

namespace skein::engine {

Outcome LuaExecutor::run(int64_t key, Rows rows) {
  SKEIN_ASSERT(rows.list != nullptr || rows.count == 0);
  script::Script& script = context_.script;
  script.worker.results.clear();
  const auto interpret = [&] { script.interpret(rule_, key, {rows.list, rows.count}); };
  if (rule_.role == script::RuleInfo::Role::metric) {
    metric_watch_.run(interpret);
  } else {
    interpret();
  }
  touches_ = context_.take_lua_touches();
  return {.executor = this, .touches = touches_, .logs = {&log_, 1}, .results = script.worker.results};
}

std::optional<Place> LuaExecutor::place_of(int32_t site) const {
  constexpr int32_t kFirstSite = script::Script::kFirstSite;
  if (site > kFirstSite) return std::nullopt;
  return context_.script.sites[kFirstSite - site];
}

}  // namespace skein::engine
