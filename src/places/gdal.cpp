#include "places/gdal.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/fault.h"

namespace skein::places {
namespace {

// Each release of GDAL raises its library's number: 28 is GDAL 3.2, and Debian 12 has 32.
constexpr int kOldestLibrary = 28;
constexpr int kNewestLibrary = 48;
constexpr const char* kWayOut =
    "On Debian 12: apt-get install libgdal32. Elsewhere install GDAL 3.2 or later, or set SKEIN_GDAL to its "
    "libgdal.so.";

platform::OptionalLibrary load() {
  std::string error;
  const char* const chosen = std::getenv("SKEIN_GDAL");  // NOLINT(concurrency-mt-unsafe): we never set it
  if (chosen != nullptr && *chosen != '\0') {
    platform::OptionalLibrary library(chosen);
    if (library.symbol("GDALOpenEx", error) != nullptr) return library;
    throw Fault(fmt::format("reading this file needs GDAL, and SKEIN_GDAL does not name it: {}\n{}", error, kWayOut));
  }

  for (int number = kNewestLibrary; number >= kOldestLibrary; --number) {
    platform::OptionalLibrary library(fmt::format("libgdal.so.{}", number).c_str());
    if (library.symbol("GDALOpenEx", error) != nullptr) return library;
  }
  throw Fault(fmt::format("reading this file needs GDAL, which is not installed\n{}", kWayOut));
}

}  // namespace

Gdal::Found Gdal::find(const char* name) const {
  std::string error;
  void* const address = library_.symbol(name, error);
  if (address == nullptr) throw Fault(fmt::format("this GDAL is too old: {}\n{}", error, kWayOut));
  return {address};
}

const Gdal& Gdal::get() {
  static const Gdal gdal(load());
  return gdal;
}

}  // namespace skein::places
