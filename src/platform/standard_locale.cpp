#include "platform/standard_locale.h"

#include <clocale>

namespace skein {

#ifdef LC_ALL_MASK

StandardLocale::StandardLocale() {
  static const locale_t standard = newlocale(LC_ALL_MASK, "C", nullptr);
  hosts_ = uselocale(standard);
}

StandardLocale::~StandardLocale() { uselocale(static_cast<locale_t>(hosts_)); }

#else

StandardLocale::StandardLocale() = default;
StandardLocale::~StandardLocale() = default;

#endif

}  // namespace skein
