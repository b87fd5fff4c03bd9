#include "platform/disks.h"

#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <array>

namespace skein::platform {
namespace {

// Many of these are not part of Linux itself, so its headers do not name them.
constexpr auto kNetworkFileSystems = std::to_array<uint32_t>({
    0x00006969,  // NFS
    0x0000517B,  // SMB
    0xFE534D42,  // SMB2
    0xFF534D42,  // CIFS
    0x0BD00BD0,  // Lustre
    0x47504653,  // GPFS
    0x00C36400,  // Ceph
    0x19830326,  // BeeGFS
    0xAAD7AAEA,  // PanFS
    0xBEEFDEAD,  // StorNext
    0x013111A8,  // IBRIX
    0x01161970,  // GFS2
    0x7461636F,  // OCFS2
    0x61636673,  // ACFS
    0x5346414F,  // OpenAFS
    0x6B414653,  // Linux's own AFS
    0x73757245,  // Coda
    0x65735546,  // FUSE, which does not say what is behind it: often sshfs, GlusterFS, a bucket or virtiofs
    0x01021997,  // 9p, as for Windows drives under WSL
    0x786F4256,  // VirtualBox's shared folders
    0xBACBACBC,  // VMware's shared folders
});

}  // namespace

bool is_network_file_system(uint32_t type) { return std::ranges::count(kNetworkFileSystems, type) > 0; }

bool is_on_network_disk([[maybe_unused]] const std::filesystem::path& path) {
#ifdef __linux__
  struct statfs disk = {};
  if (statfs(path.c_str(), &disk) == 0) return is_network_file_system(static_cast<uint32_t>(disk.f_type));
#endif
  return true;
}

}  // namespace skein::platform
