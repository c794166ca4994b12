// sluice-devices gpus                                the host's GPUs, as an encoded HostDevices
//                energy SPOOL rapl | gpu FILE...     a count of microjoules
//                restore SPOOL                       puts back frequencies that nobody holds
//                attend
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "devices/energy.h"
#include "devices/frequencies.h"
#include "devices/gpu.h"
#include "devices/verbs.h"
#include "wire/codec.h"

namespace sluice::devices {
namespace {

Result<std::string> answer(std::span<const std::string> words) {
  if (words.size() == 1 && words[0] == "gpus") {
    if (host_gpus().empty()) return wire::encode(HostDevices{});
    const auto hardware = survey_host();
    if (!hardware) return fail(hardware.error());
    return wire::encode(hardware->devices ? **hardware->devices : HostDevices{});
  }
  if (words.size() >= 3 && words[0] == "energy") {
    const auto count =
        read_energy(words[2] == "gpu" ? EnergySource::Gpu : EnergySource::Rapl, words[1], words.subspan(3));
    if (!count) return fail(count.error());
    return std::to_string(*count);
  }
  if (words.size() != 2 || words[0] != "restore") return fail("only a node daemon starts this program");
  restore_frequencies(words[1]);
  return "";
}

}  // namespace
}  // namespace sluice::devices

int main(int argc, char** argv) {
  using namespace sluice;
  if (argc > 0 && file_name_of(argv[0]) == "slurmd") return devices::run_slurmd(argc, argv);
  const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (words.size() == 1 && words[0] == "attend") return devices::attend();
  // The daemon reads both streams as one, and drivers print their own complaints.
  const UniqueFd output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  const UniqueFd nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere.get(), stream);
  const auto text = devices::answer(words);
  std::ignore = write_all(output.get(), text ? *text : describe(text.error()) + "\n");
  return text ? 0 : 1;
}
