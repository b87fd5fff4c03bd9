// CPUs, memory and threads. Containers are stood in for by a folder that holds what Linux would show.
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "platform/cpus.h"
#include "platform/memory.h"
#include "platform/spare_threads.h"

namespace skein::platform {
namespace {

class Container : public testing::Test {
 protected:
  ~Container() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }

  void use_version_2(const std::string& own_group) {
    write("/proc/self/cgroup", "0::" + own_group);
    write("/proc/self/mountinfo",
          "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
          "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate");
  }

  // As Docker mounts them: the container's own group is shown as the top one.
  void use_version_1() {
    write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc/job\n3:memory:/docker/abc\n0::/");
    write("/proc/self/mountinfo",
          "30 24 0:26 / /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
          "31 24 0:27 /docker/abc /sys/fs/cgroup/cpu\\040time ro master:12 - cgroup cgroup rw,cpu,cpuacct\n"
          "32 24 0:28 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory");
  }

  const std::string root = testing::TempDir() + "skein-container-" + std::to_string(getpid());
};

TEST_F(Container, HasNoLimitsWhereTheSystemShowsNone) {
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  EXPECT_EQ(available_memory(root), SIZE_MAX);
}

TEST_F(Container, RoundsItsCpuQuotaUp) {
  use_version_2("/");
  for (const auto& [text, cpus] : {std::pair{"200000 100000", 2}, {"250000 100000", 3}, {"1000 100000", 1}}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(cpu_quota(root), cpus) << text;
  }
  for (const char* text : {"max 100000", "", "100 0"}) {
    write("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(cpu_quota(root), std::nullopt) << text;
  }
}

TEST_F(Container, HasTheTightestQuotaOfTheGroupsAboveIt) {
  use_version_2("/pods/pod:1/box");
  write("/sys/fs/cgroup/pods/cpu.max", "800000 100000");
  write("/sys/fs/cgroup/pods/pod:1/cpu.max", "300000 100000");
  write("/sys/fs/cgroup/pods/pod:1/box/cpu.max", "max 100000");
  write("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000");
  EXPECT_EQ(cpu_quota(root), 3);
}

TEST_F(Container, IgnoresGroupsThatItIsNotIn) {
  use_version_2("/../elsewhere");
  write("/sys/fs/cgroup/cpu.max", "100000 100000");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
}

TEST_F(Container, HasAQuotaInVersion1) {
  use_version_1();
  write("/sys/fs/cgroup/cpu time/job/cpu.cfs_quota_us", "-1");
  write("/sys/fs/cgroup/cpu time/job/cpu.cfs_period_us", "100000");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
  write("/sys/fs/cgroup/cpu time/cpu.cfs_quota_us", "200000");
  write("/sys/fs/cgroup/cpu time/cpu.cfs_period_us", "50000");
  EXPECT_EQ(cpu_quota(root), 4);
  write("/sys/fs/cgroup/cpu time/job/cpu.cfs_quota_us", "150000");
  EXPECT_EQ(cpu_quota(root), 2);
}

TEST_F(Container, HasTheLeastMemoryThatTheMachineOrAnyGroupHasLeft) {
  write("/proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 100 kB");
  use_version_2("/job/step");
  write("/sys/fs/cgroup/job/step/memory.max", "max");
  EXPECT_EQ(available_memory(root), 102'400);
  write("/sys/fs/cgroup/job/memory.max", "5000");
  write("/sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000");
  EXPECT_EQ(available_memory(root), 4000);

  use_version_1();
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "7000");
  write("/sys/fs/cgroup/memory/memory.stat", "rss 5\ntotal_rss 8000");
  EXPECT_EQ(available_memory(root), 0);
}

TEST(Cpus, AreNoMoreThanTheProcessMayRunOn) {
  EXPECT_LE(usable_cpus(), portable::usable_cpus());
  EXPECT_GE(native_lanes(), portable::native_lanes());
  cpu_set_t before;
  cpu_set_t one;
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(usable_cpus(), 1);
  sched_setaffinity(0, sizeof before, &before);
}

constexpr size_t kStack = size_t{4} << 20;

TEST(SpareThreads, AreAllThatWereWantedWhereThereIsRoom) {
  EXPECT_EQ(spare_threads(5, kStack), 5);
  EXPECT_EQ(portable::spare_threads(5), 5);
}

// The limit does not bind root, which therefore becomes nobody.
[[noreturn]] void exit_with_threads_under_a_limit() {
  constexpr uid_t kNobody = 65534;
  const rlimit one_thread{1, 1};
  if (getuid() == 0 && setuid(kNobody) != 0) _exit(EXIT_FAILURE);
  setrlimit(RLIMIT_NPROC, &one_thread);
  _exit(spare_threads(5, kStack) + portable::spare_threads(5));
}

TEST(SpareThreadsDeathTest, AreNoneWhereNoneCanStart) {
  EXPECT_EXIT(exit_with_threads_under_a_limit(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace skein::platform
