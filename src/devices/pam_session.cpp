#include "devices/pam_session.h"

#include <security/pam_appl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>

#include "base/shared_library.h"
#include "base/text.h"
#include "wire/codec.h"
#include "wire/socket.h"

namespace sluice::devices {
namespace {

#define PAM_FUNCTIONS(each) \
  each(pam_start) each(pam_setcred) each(pam_open_session) each(pam_close_session) each(pam_strerror) each(pam_end)

struct Pam {
  PAM_FUNCTIONS(SLUICE_FUNCTION_MEMBER)
};
SLUICE_LIBRARY_LOADER(load_pam, Pam, PAM_FUNCTIONS)

// Nobody is there to answer.
int converse(int /*count*/, const pam_message** /*messages*/, pam_response** /*answers*/, void* /*data*/) {
  return PAM_CONV_ERR;
}

std::array<rlimit, RLIMIT_NLIMITS> present_limits() {
  std::array<rlimit, RLIMIT_NLIMITS> limits{};
  for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) ::getrlimit(resource, &limits[resource]);
  return limits;
}

void hold_session(const std::string& user, int socket) {
  const auto tell = [&](const wire::Readings& answer) { std::ignore = wire::send_frame(socket, wire::encode(answer)); };
  Pam pam;
  if (!load_pam(pam, "libpam.so.0")) return tell({.failure = "libpam.so.0 cannot be loaded"});
  const auto before = present_limits();
  const pam_conv conversation{converse, nullptr};
  pam_handle_t* handle = nullptr;
  int status = pam.pam_start("slurm", user.c_str(), &conversation, &handle);
  if (status == PAM_SUCCESS) status = pam.pam_setcred(handle, PAM_ESTABLISH_CRED | PAM_SILENT);
  if (status == PAM_SUCCESS) status = pam.pam_open_session(handle, PAM_SILENT);
  if (status != PAM_SUCCESS) return tell({.failure = pam.pam_strerror(handle, status)});
  wire::Readings answer;
  const auto after = present_limits();
  for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) {
    const auto [soft, hard] = after[resource];
    if (soft != before[resource].rlim_cur || hard != before[resource].rlim_max)
      answer.limits.push_back({resource, soft, hard});
  }
  tell(answer);
  std::ignore = read_all(socket);
  pam.pam_close_session(handle, PAM_SILENT);
  pam.pam_end(handle, pam.pam_setcred(handle, PAM_DELETE_CRED | PAM_SILENT));
}

}  // namespace

Result<std::vector<wire::SessionLimit>> PamSession::open(const std::string& user) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  socket_.reset(ends[0]);
  holder_ = ::fork();
  if (holder_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    socket_.reset();
    // The supervisor's socket must close when the attendant goes.
    ::dup2(STDERR_FILENO, STDIN_FILENO);
    hold_session(user, ends[1]);
    ::_exit(0);
  }
  ::close(ends[1]);
  if (holder_ < 0) return fail_errno("fork");
  wire::FrameBuffer buffer;
  const auto frame = wire::receive_frame(socket_.get(), buffer);
  auto answer = frame ? wire::decode<wire::Readings>(*frame) : fail("a module crashed");
  SLUICE_TRY(answer);
  if (!answer->failure.empty()) return fail(std::move(answer->failure));
  return std::move(answer->limits);
}

PamSession::~PamSession() {
  socket_.reset();
  if (holder_ > 0) ::waitpid(holder_, nullptr, 0);
}

}  // namespace sluice::devices
