// sluice-pmix: the PMIx server of one step on one node. Its supervisor starts it as the job's user
// (mpi/pmix_process.h).
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <span>

#include "base/text.h"
#include "mpi/pmix_process.h"
#include "pmix/server.h"
#include "wire/socket.h"

namespace sluice::pmix {
namespace {

class Inbox {
 public:
  // Blocks. Unset once the supervisor has no more to say.
  std::optional<mpi::Message> next() {
    while (const auto piece = wire::receive_frame(mpi::kPmixControlFd, frames_)) {
      auto message = assembler_.add(*piece);
      if (!message) break;
      if (*message) return std::move(*message);
    }
    return std::nullopt;
  }

 private:
  wire::FrameBuffer frames_;
  mpi::Assembler assembler_;
};

int remove_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  return error ? 1 : 0;
}

Result<> serve(const mpi::PmixSetup& setup, Inbox& inbox) {
  ::umask(S_IRWXG | S_IRWXO);
  SLUICE_TRY(make_folders(std::string(folder_of(setup.folder)), S_IRWXU));
  for (const auto& path : {setup.folder, setup.folder + "/tasks"}) {
    if (::mkdir(path.c_str(), S_IRWXU) != 0) return fail_errno(printable(path));
  }
  SLUICE_TRY(start_server(setup));
  tell_supervisor(mpi::PmixReady{});
  while (auto message = inbox.next()) on_hub_message(std::move(*message));
  stop_server();
  return {};
}

int run(std::span<char*> arguments) {
  if (arguments.size() == 3 && std::string_view(arguments[1]) == "--remove") return remove_folder(arguments[2]);
  Inbox inbox;
  const auto first = arguments.size() == 1 ? inbox.next() : std::nullopt;
  const auto* setup = first ? std::get_if<mpi::PmixSetup>(&*first) : nullptr;
  if (setup == nullptr) {
    std::fputs("sluice-pmix serves the tasks of a step, and only that step's supervisor can start it\n", stderr);
    return 2;
  }
  const auto served = serve(*setup, inbox);
  if (!served)
    tell_supervisor(mpi::abort_for_pmix_failure(setup->layout.node_names[setup->node], describe(served.error())));
  return remove_folder(setup->folder) | (served ? 0 : 1);
}

}  // namespace
}  // namespace sluice::pmix

int main(int argc, char** argv) {
  // libpmix's threads still run, so exit's handlers must not.
  ::_exit(sluice::pmix::run({argv, static_cast<std::size_t>(argc)}));
}
