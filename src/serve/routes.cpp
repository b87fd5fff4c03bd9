#include "serve/routes.h"

#include <algorithm>
#include <array>

#include "base/embedded.h"
#include "data/text_file.h"
#include "serve/messages.h"
#include "serve/wishes.h"

namespace skein {
std::span<const EmbeddedFile> viewer_files();
}

namespace skein::serve {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestShape = size_t{64} << 20U;

constexpr std::string_view kJson = "application/json";
constexpr std::string_view kCsv = "text/csv; charset=utf-8";

// A path that ends in a slash has a key after it.
struct Asking {
  std::string_view path;
  Question question;
  std::string_view type;
};
constexpr std::array<Asking, 8> kAskings{{
    {"/api/keys/", Question::value, kJson},
    {"/page/mind/", Question::mind, kJson},
    {"/page/fate/", Question::fate, kJson},
    {"/page/orders", Question::orders, kJson},
    {"/page/metrics", Question::metrics, kCsv},
    {"/page/futures", Question::futures, kCsv},
    {"/page/table/", Question::table, kCsv},
    {"/page/save", Question::save, "application/octet-stream"},
}};

const Asking* asking_at(const std::string& path) {
  const auto* const found = std::ranges::find_if(kAskings, [&](const Asking& asking) {
    return asking.path.ends_with('/') ? path.starts_with(asking.path) : path == asking.path;
  });
  return found == kAskings.end() ? nullptr : found;
}

Answer answering(const Reply& reply, std::string_view type = kJson) {
  return [reply, type](Verdict verdict, const std::string& text) {
    reply(verdict == Verdict::ok ? Response{.body = text, .type = type} : refusal(static_cast<int>(verdict), text));
  };
}

Response page_file(std::string_view name) {
  const auto files = viewer_files();
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  if (file == files.end()) {
    return refusal(kNotFound,
                   "the routes are /api/status, /api/keys/KEY and /api/commands; under a proxy's prefix, start skein "
                   "view with --public-url");
  }
  Response response{.body = std::string(file->bytes), .type = "text/html; charset=utf-8"};
  if (name.ends_with(".js")) response.type = "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) response.type = "text/css; charset=utf-8";
  if (name.ends_with(".txt")) response.type = "text/plain; charset=utf-8";
  if (name.ends_with(".svg")) response.type = "image/svg+xml";
  return response;
}

// The rest of `path`, if it starts with `prefix`.
std::optional<std::string> below(const std::string& path, std::string_view prefix) {
  if (!path.starts_with(prefix)) return std::nullopt;
  return path.substr(prefix.size());
}

}  // namespace

void Routes::handle(const Request& request, const Reply& reply) {
  try {
    route(request, reply);
  } catch (const Fault& fault) {
    reply(refusal(kBadRequest, fault.cause));
  } catch (const std::exception& error) {
    reply(refusal(kOurFault, error.what()));
  }
}

void Routes::route(const Request& request, const Reply& reply) {
  const std::string path = percent_decoded(request.path());
  const bool changes_something = path == "/api/commands" || path == "/page/control";
  const std::string_view method = changes_something ? "POST" : "GET";
  if (request.method != method) {
    Response response = refusal(kWrongMethod, "this route takes " + std::string(method));
    response.allow = method;
    reply(std::move(response));
  } else if (path == "/api/status") {
    reply({.body = status_json(feed_.snapshot(), host_.stats())});
  } else if (path == "/api/commands") {
    host_.submit(protocol::parse_command(request.body), answering(reply));
  } else if (path == "/page/control") {
    host_.control(parse_control(request.body));
    reply({.body = "{}"});
  } else if (path == "/page/state") {
    reply({.body = state_message(*feed_.snapshot().state)});
  } else if (const Asking* const asking = asking_at(path)) {
    host_.ask(asking->question, path.substr(asking->path.size()), answering(reply, asking->type));
  } else if (const auto name = below(path, "/page/shapes/")) {
    reply(shape(*name));
  } else if (path == "/") {
    reply(page_file("index.html"));
  } else {
    reply(page_file(below(path, "/").value_or("")));
  }
}

Response Routes::shape(const std::string& name) const {
  constexpr std::array<std::string_view, 4> kEndings{".obj", ".gltf", ".glb", ".bin"};
  // Links and ".." are resolved first, so that neither leads out of the folder.
  std::error_code error;
  const fs::path root = fs::canonical(folder_, error);
  const fs::path file = fs::canonical(root / name, error);
  const bool inside = !error && !root.empty() && std::ranges::mismatch(root, file).in1 == root.end();
  const bool is_shape = std::ranges::count(kEndings, file.extension().string()) > 0;
  if (!inside || !is_shape || !fs::is_regular_file(file, error)) {
    return refusal(kNotFound, "there is no such shape in the model's folder");
  }
  return {.body = read_file(file, kLargestShape), .type = "application/octet-stream"};
}

}  // namespace skein::serve
