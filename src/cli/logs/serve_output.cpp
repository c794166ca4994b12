// The node's end of `sluice logs`. It runs as the job's owner, so the file system decides what may be read.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "cli/command.h"
#include "cli/logs/file_tail.h"
#include "wire/codec.h"
#include "wire/socket.h"
#include "wire/steps.h"

namespace sluice::cli {
namespace {

Result<> answer(const wire::FromJob& message) { return wire::send_frame(STDIN_FILENO, wire::encode(message)); }

bool more_is_said(wire::FrameBuffer& buffer) {
  if (const auto waiting = buffer.next(); !waiting || *waiting) return true;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return ::poll(&input, 1, kTailPauseMs) > 0;
}

Result<> serve_window(wire::ReadOutput& request) {
  auto& file = request.files.front();
  wire::OutputWindow window;
  const auto take = [&](std::string_view bytes) { return window.bytes += bytes, Result<>(); };
  SLUICE_TRY(read_tail(file, request.follow, take, request.last_bytes));
  window.offset = file.offset - window.bytes.size();
  return answer(wire::FromPlace{0, wire::encode(window)});
}

Result<> serve() {
  wire::FrameBuffer buffer;
  const auto frame = wire::receive_frame(STDIN_FILENO, buffer);
  auto request = frame ? wire::decode<wire::ReadOutput>(*frame) : fail(frame.error());
  if (!request) return fail(request.error());
  if (request->last_bytes != 0 && !request->files.empty()) return serve_window(*request);
  for (bool following = request->follow;; following = !more_is_said(buffer)) {
    for (std::uint32_t at = 0; at < request->files.size(); ++at) {
      SLUICE_TRY(read_tail(request->files[at], following,
                           [&](std::string_view bytes) { return answer(wire::FromPlace{at, std::string(bytes)}); }));
    }
    if (!following) return answer(wire::StepEnded{});
  }
}

int run_serve_output(int /*argc*/, char** /*argv*/) {
  const auto served = serve();
  if (served) return 0;
  if (!answer(served.error())) print_error("this command is for the use of 'sluice logs'");
  return 1;
}

const Command kServeOutput{"serve-output", run_serve_output, Command::kInternal};

}  // namespace

Result<> read_tail(wire::OutputFile& file, bool may_be_absent, const std::function<Result<>(std::string_view)>& take,
                   std::uint64_t last_bytes) {
  static std::array<char, 256 << 10> chunk;
  const UniqueFd fd(::open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!fd && errno == ENOENT && may_be_absent) return {};
  struct stat status{};
  if (!fd || ::fstat(fd.get(), &status) != 0) return fail_errno(printable(file.path));
  if (!S_ISREG(status.st_mode)) return fail(format("{} is not a regular file", printable(file.path)));
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (last_bytes != 0) file.offset = std::max(file.offset > size ? 0 : file.offset, size - std::min(size, last_bytes));
  while (file.offset < size) {
    const auto wanted = std::min<std::uint64_t>(chunk.size(), size - file.offset);
    const auto count = TEMP_FAILURE_RETRY(::pread(fd.get(), chunk.data(), wanted, static_cast<off_t>(file.offset)));
    if (count < 0) return fail_errno(printable(file.path));
    if (count == 0) break;
    SLUICE_TRY(take({chunk.data(), static_cast<std::size_t>(count)}));
    file.offset += count;
  }
  return {};
}

}  // namespace sluice::cli
