#include "platform/control_groups.h"

#include <fstream>
#include <optional>
#include <sstream>

namespace skein::platform {
namespace {

struct Mount {
  std::string group;   // The group that is shown, which in a container is often not the top one.
  std::string folder;  // Where it is shown.
  std::string type;
  std::string options;
};

bool lists(const std::string& with_commas, const std::string& word) {
  return ("," + with_commas + ",").find("," + word + ",") != std::string::npos;
}

// The table of mounts writes a space or a backslash in a path as a backslash and three octal digits.
std::string unescaped(const std::string& path) {
  std::string plain;
  for (size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '\\' && at + 3 < path.size()) {
      plain += char(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8));
      at += 3;
    } else {
      plain += path[at];
    }
  }
  return plain;
}

// A line is "id parent device group folder options [tags] - type source options".
Mount read_mount(const std::string& line) {
  std::istringstream words(line);
  Mount mount;
  std::string skipped;
  words >> skipped >> skipped >> skipped >> mount.group >> mount.folder;
  while (words && skipped != "-") words >> skipped;
  words >> mount.type >> skipped >> mount.options;
  mount.group = unescaped(mount.group);
  mount.folder = unescaped(mount.folder);
  return mount;
}

// A line is "id:controllers:path", and version 2 names no controllers.
std::optional<std::string> own_group(const std::string& controller, int version, const std::string& root) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    std::istringstream parts(line);
    std::string id;
    std::string controllers;
    std::string path;
    std::getline(parts, id, ':');
    std::getline(parts, controllers, ':');
    std::getline(parts, path);
    if (version == 2 ? controllers.empty() : lists(controllers, controller)) return path;
  }
  return std::nullopt;
}

// The way down from the group `top` to the group `own`, such as "/a/b" or "". Nothing if `own` is not under `top`.
std::optional<std::string> way_down(std::string top, std::string own) {
  if (top == "/") top.clear();
  if (own == "/") own.clear();
  if (!(own + "/").starts_with(top + "/")) return std::nullopt;
  const std::string way = own.substr(top.size());
  if ((way + "/").starts_with("/../")) return std::nullopt;
  return way;
}

}  // namespace

std::vector<ControlGroup> control_groups(const std::string& controller, const std::string& root) {
  std::vector<ControlGroup> groups;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    const Mount mount = read_mount(line);
    const int version = mount.type == "cgroup2" ? 2 : 1;
    if (version == 1 && !lists(mount.options, controller)) continue;

    const std::optional<std::string> own = own_group(controller, version, root);
    if (!own) continue;
    std::optional<std::string> way = way_down(mount.group, *own);
    if (!way) continue;

    const std::string top = root + mount.folder;
    while (!way->empty()) {
      groups.push_back({top + *way, version});
      way->erase(way->rfind('/'));
    }
    groups.push_back({top, version});
  }
  return groups;
}

}  // namespace skein::platform
