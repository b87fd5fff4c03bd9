#pragma once

#include <fmt/core.h>
#include <skein.h>

#include <span>
#include <string>
#include <vector>

#include "base/fault.h"
#include "engine/simulation.h"
#include "world/transfer.h"

// What a caller gives, as the engine takes it. Each of these throws Fault for what makes no sense.
namespace skein::capi {

template <class T>
T* given(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw Fault(fmt::format("'{}' is null", name));
  return pointer;
}
#define GIVEN(parameter) skein::capi::given(parameter, #parameter)

/// An array, which may be null if it is empty.
template <class T>
std::span<T> items_of(T* items, size_t count, std::string_view name) {
  return {count == 0 ? items : given(items, name), count};
}

/// Of a list that ends in a null, or is null.
[[nodiscard]] std::vector<std::string> strings_of(const char* const* list);
/// Of such a list of KEY=VALUE.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> settings_of(const char* const* params);
[[nodiscard]] world::NumberType number_type(skein_type type);

/// With the defaults for what a caller of an earlier release lacks, or for all if it is null.
[[nodiscard]] skein_options whole_options(const skein_options* options);
[[nodiscard]] engine::Options engine_options(const char* model, const skein_options* options);

}  // namespace skein::capi
