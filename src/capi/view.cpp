#include <skein.h>

#include <limits>

#include "capi/arguments.h"
#include "capi/boundary.h"
#include "capi/handles.h"
#ifdef SKEIN_HAS_VIEWER
#include "live/hosted_view.h"
#endif

namespace {

using skein::Fault;

// Gives the address.
std::string serve([[maybe_unused]] skein_simulation& simulation, [[maybe_unused]] uint16_t port,
                  [[maybe_unused]] const std::string& public_url) {
#ifdef SKEIN_HAS_VIEWER
  const auto view = std::make_shared<skein::live::HostedView>(simulation, port, public_url);
  simulation.view = view;
  return view->url();
#else
  throw Fault(
      "this library was built without the viewer\nUse the libskein that `make` builds. In Python, SKEIN_LIBRARY names "
      "it.");
#endif
}

}  // namespace

skein_status skein_view(skein_simulation* simulation, int port, const char* public_url, const char** url) {
  return skein::capi::guarded([&] {
    constexpr int kLastPort = std::numeric_limits<uint16_t>::max();
    thread_local std::string address;
    *GIVEN(url) = nullptr;
    if (port < -1 || port > kLastPort) throw Fault(fmt::format("a port is from 0 to {}, not {}", kLastPort, port));
    std::ignore = GIVEN(simulation)->tick();  // It refuses a call from a function of the host's.

    const std::scoped_lock lock(simulation->view_mutex);
    simulation->view = nullptr;
    if (port == -1) return;
    address = serve(*simulation, static_cast<uint16_t>(port), public_url != nullptr ? public_url : "");
    *url = address.c_str();
  });
}
