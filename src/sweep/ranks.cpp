#include "sweep/ranks.h"

#include <fmt/core.h>

#include "base/fault.h"
#include "platform/optional_library.h"
#include "sweep/launch.h"

#ifdef SKEIN_MPI
#include <mpi.h>

#include <climits>
#endif

namespace skein::sweep {
namespace {

#ifdef SKEIN_MPI

constexpr int kTag = 0;  // With one tag, messages between two ranks keep their order.

template <class Pointer>
Pointer mpi_symbol(const char* name) {
  static const platform::OptionalLibrary library("libmpi.so.40");  // Open MPI 3 to 5.
  std::string error;
  void* const symbol = library.symbol(name, error);
  if (symbol == nullptr)
    throw Fault(fmt::format("Open MPI cannot be loaded: {}\nInstall the package openmpi-bin.", error));
  return reinterpret_cast<Pointer>(symbol);
}

#define SKEIN_MPI_FUNCTION(name) mpi_symbol<decltype(&name)>(#name)  // NOLINT(bugprone-macro-parentheses)

// An error in any call ends every rank, with Open MPI's own report.
class OpenMpi final : public Ranks {
 public:
  OpenMpi() {
    int threading = 0;
    SKEIN_MPI_FUNCTION(MPI_Init_thread)(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    if (threading < MPI_THREAD_SERIALIZED) throw Fault("this build of Open MPI cannot be used from threads");
    SKEIN_MPI_FUNCTION(MPI_Comm_rank)(world_, &rank_);
    SKEIN_MPI_FUNCTION(MPI_Comm_size)(world_, &size_);

    const auto no_hints = mpi_symbol<MPI_Info>("ompi_mpi_info_null");
    MPI_Comm machine = nullptr;
    SKEIN_MPI_FUNCTION(MPI_Comm_split_type)(world_, MPI_COMM_TYPE_SHARED, 0, no_hints, &machine);
    SKEIN_MPI_FUNCTION(MPI_Comm_size)(machine, &neighbours_);
  }
  ~OpenMpi() override { finalize_(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int neighbours() const override { return neighbours_; }

  void send(int to, std::string_view bytes) override {
    if (bytes.size() > INT_MAX) throw Fault("one run's rows are over the limit of 2 GiB");
    send_(bytes.data(), static_cast<int>(bytes.size()), byte_, to, kTag, world_);
  }

  std::optional<Message> receive() override {
    int arrived = 0;
    MPI_Status status;
    // The first look may only bring a message in from the network.
    for (int look = 0; look < 2 && arrived == 0; ++look) probe_(MPI_ANY_SOURCE, kTag, world_, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    int size = 0;
    count_(&status, byte_, &size);
    Message message{status.MPI_SOURCE, std::string(static_cast<size_t>(size), '\0')};
    receive_(message.bytes.data(), size, byte_, message.from, kTag, world_, &status);
    return message;
  }

 private:
  MPI_Comm world_ = mpi_symbol<MPI_Comm>("ompi_mpi_comm_world");
  MPI_Datatype byte_ = mpi_symbol<MPI_Datatype>("ompi_mpi_byte");
  decltype(&MPI_Send) send_ = SKEIN_MPI_FUNCTION(MPI_Send);
  decltype(&MPI_Iprobe) probe_ = SKEIN_MPI_FUNCTION(MPI_Iprobe);
  decltype(&MPI_Get_count) count_ = SKEIN_MPI_FUNCTION(MPI_Get_count);
  decltype(&MPI_Recv) receive_ = SKEIN_MPI_FUNCTION(MPI_Recv);
  decltype(&MPI_Finalize) finalize_ = SKEIN_MPI_FUNCTION(MPI_Finalize);
  int rank_ = 0;
  int size_ = 0;
  int neighbours_ = 0;
};

std::unique_ptr<Ranks> connect() { return std::make_unique<OpenMpi>(); }

#else

std::unique_ptr<Ranks> connect() {
  throw Fault(
      "this Skein was built without Open MPI, so it cannot share a sweep between ranks\nBuild it with `make "
      "SKEIN_MPI=yes`.");
}

#endif

}  // namespace

std::unique_ptr<Ranks> Ranks::join(const std::function<void(const std::string&)>& warn) {
  const std::optional<Launch> launch = find_launch();
  if (!launch) return nullptr;
  const auto note = [&](std::string_view text) {
    if (warn) warn(fmt::format("note: {}, {}", launch->evidence, text));
  };
  if (launch->is_typed_in_a_shell) {
    note("but this is an interactive shell, so the sweep runs in this process alone");
    return nullptr;
  }
  // Open MPI may then end the process, with a report that names neither the variable nor the way out.
  if (!launch->offers_pmix) note("so the sweep looks for other ranks; --no-mpi runs it in this process alone");

  try {
    std::unique_ptr<Ranks> ranks = connect();
    if (ranks->size() > 1) return ranks;
    throw Fault("they cannot reach each other\nStart them with Open MPI's mpirun, or with srun --mpi=pmix.");
  } catch (const Fault& fault) {
    throw Fault(
        fmt::format("{} says that several processes were started, but {}\n"
                    "If this is the only one, give --no-mpi.",
                    launch->evidence, fault.cause));
  }
}

}  // namespace skein::sweep
