#include "platform/confined_thread.h"

#include <cerrno>
#include <future>
#include <system_error>
#include <vector>

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstddef>
#endif

namespace skein::platform {
namespace {

#ifdef __linux__

std::vector<unsigned> forbidden_calls() {
  std::vector<unsigned> calls{
      SYS_openat,         SYS_openat2, SYS_open_by_handle_at, SYS_socket,    SYS_socketpair, SYS_connect,
      SYS_io_uring_setup, SYS_execve,  SYS_execveat,          SYS_mkdirat,   SYS_mknodat,    SYS_unlinkat,
      SYS_renameat,       SYS_linkat,  SYS_symlinkat,         SYS_renameat2, SYS_truncate};
#ifdef SYS_open  // Newer processors have only the calls above.
  calls.insert(calls.end(),
               {SYS_open, SYS_creat, SYS_mkdir, SYS_mknod, SYS_rmdir, SYS_unlink, SYS_rename, SYS_link, SYS_symlink});
#endif
  return calls;
}

// A seccomp filter belongs to the thread that sets it. This one compares a call's number with each that is forbidden.
void confine_this_thread() {
  std::vector<sock_filter> steps{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned call : forbidden_calls()) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));  // Skips the next step for any other call.
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES));
  }
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));

  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  const bool confined =
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
  if (!confined) throw std::system_error(errno, std::generic_category(), "seccomp");
}

#else

void confine_this_thread() { throw std::system_error(std::make_error_code(std::errc::not_supported)); }

#endif

}  // namespace

void run_confined(const std::function<void()>& prepare, const std::function<void()>& work) {
  const auto in_order = [&] {
    prepare();
    confine_this_thread();
    work();
  };
  std::async(std::launch::async, in_order).get();
}

}  // namespace skein::platform
