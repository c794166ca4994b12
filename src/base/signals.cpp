#include "base/signals.h"

#include <algorithm>
#include <csignal>

#include "base/text.h"

namespace sluice {
namespace {

struct NamedSignal {
  std::string_view name;
  int number;
};

// Where a number has two names, the first is the one printed.
constexpr NamedSignal kSignals[] = {
    {"HUP", SIGHUP},   {"INT", SIGINT},   {"QUIT", SIGQUIT},     {"ILL", SIGILL},       {"TRAP", SIGTRAP},
    {"ABRT", SIGABRT}, {"IOT", SIGIOT},   {"BUS", SIGBUS},       {"FPE", SIGFPE},       {"KILL", SIGKILL},
    {"USR1", SIGUSR1}, {"SEGV", SIGSEGV}, {"USR2", SIGUSR2},     {"PIPE", SIGPIPE},     {"ALRM", SIGALRM},
    {"TERM", SIGTERM}, {"CHLD", SIGCHLD}, {"STKFLT", SIGSTKFLT}, {"CONT", SIGCONT},     {"STOP", SIGSTOP},
    {"TSTP", SIGTSTP}, {"TTIN", SIGTTIN}, {"TTOU", SIGTTOU},     {"URG", SIGURG},       {"XCPU", SIGXCPU},
    {"XFSZ", SIGXFSZ}, {"PROF", SIGPROF}, {"WINCH", SIGWINCH},   {"VTALRM", SIGVTALRM}, {"IO", SIGIO},
    {"POLL", SIGPOLL}, {"PWR", SIGPWR},   {"SYS", SIGSYS},
};

}  // namespace

std::optional<int> parse_signal(std::string_view text) {
  text = trim(text);
  if (const auto number = parse_number<int>(text)) return *number > 0 && *number < NSIG ? number : std::nullopt;
  if (istarts_with(text, "SIG")) text.remove_prefix(3);
  const auto* found = std::ranges::find_if(kSignals, [&](const auto& signal) { return iequals(signal.name, text); });
  if (found == std::end(kSignals)) return std::nullopt;
  return found->number;
}

std::string signal_name(int number) {
  const auto* found = std::ranges::find(kSignals, number, &NamedSignal::number);
  return found == std::end(kSignals) ? std::to_string(number) : std::string(found->name);
}

}  // namespace sluice
