// What `sluiced operator` becomes, and the first process of the pods that the operator makes.
#include <getopt.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "base/process.h"
#include "kube/log_relay.h"
#include "kube/operator.h"
#include "kube/places.h"
#include "kube/pod/init.h"
#include "kube/pod/roles.h"
#include "log/log.h"
#include "net/openssl.h"

namespace sluice::kube {
namespace {

constexpr Milliseconds kLeaseInterval = 2000;
constexpr std::string_view kUsage = R"(Usage: sluiced operator --cluster NAME [OPTION...]
Run the SluiceCluster of that name in this pod's namespace. The Helm chart starts it.

  --controllers LIST  those to run, else SLUICE_OPERATOR_CONTROLLERS; * is all, and -NAME leaves one out
  --account DIR       has the files token, ca.crt and namespace, if not the pod's service account
  --debug             also log each write
  --help              print this text
)";

struct Options {
  std::string cluster;
  std::string controllers{environment_value("SLUICE_OPERATOR_CONTROLLERS").value_or("*")};
  std::string account = "/var/run/secrets/kubernetes.io/serviceaccount";
};

[[noreturn]] void show_usage(int status) {
  std::ignore = write_all(status == 0 ? STDOUT_FILENO : STDERR_FILENO, kUsage);
  ::_exit(status);
}

Options parse_options(int argc, char** argv) {
  constexpr auto kTable = std::to_array<option>({{"cluster", required_argument, nullptr, 'c'},
                                                 {"controllers", required_argument, nullptr, 'C'},
                                                 {"account", required_argument, nullptr, 'a'},
                                                 {"debug", no_argument, nullptr, 'd'},
                                                 {"help", no_argument, nullptr, 'h'},
                                                 {}});
  Options options;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, "h", kTable.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'c': options.cluster = ::optarg; break;
      case 'C': options.controllers = ::optarg; break;
      case 'a': options.account = ::optarg; break;
      case 'd': log::set_level(log::Level::Debug); break;
      default: show_usage(letter == 'h' ? 0 : 2);
    }
  }
  if (options.cluster.empty() || ::optind != argc) show_usage(2);
  return options;
}

Result<std::string> server_url() {
  const auto host = environment_value("KUBERNETES_SERVICE_HOST");
  if (!host) return fail("KUBERNETES_SERVICE_HOST is not set; the operator runs in a pod");
  const auto port = environment_value("KUBERNETES_SERVICE_PORT").value_or("443");
  return host->contains(':') ? format("https://[{}]:{}", *host, port) : format("https://{}:{}", *host, port);
}

// This thread keeps the lease, so that no slow round can lose it. It returns only before the operator has begun.
Result<> operate(const Options& options) {
  const auto controllers = parse_controllers(options.controllers);
  const auto url = controllers ? server_url() : fail(controllers.error());
  const auto space = url ? read_file(resolve_path(options.account, "namespace")) : fail(url.error());
  if (!space) return fail(space.error());
  Api api(*url, options.account, std::string(trim(*space)));
  // A restarted container has the same, and so need not wait.
  Lease lease(api, options.cluster + "-operator", format("{}_{}", short_host_name(), ::getpid()));
  api.fence_with([&lease] { return lease.is_held(); });
  bool leads = false;
  std::string complaint;
  for (int signal = 0; signal != SIGTERM && signal != SIGINT;
       signal = await_signal(leads ? kLeaseInterval : kLeaseInterval / 2)) {
    const auto claimed = lease.claim();
    const auto trouble = claimed ? "" : claimed.error().detail;
    if (std::exchange(complaint, trouble) != trouble && !claimed) log::info("{}", trouble);
    if (leads && !lease.is_held()) {
      log::error("this operator has lost the lease");
      exit_after_logs(1);
    }
    if (!claimed || std::exchange(leads, true)) continue;
    log::info("this operator leads cluster {}", options.cluster);
    std::thread([&] { Operator(api, lease, options.cluster, *controllers).run(); }).detach();
  }
  lease.release();
  exit_after_logs(0);
}

Result<> run(int argc, char** argv) {
  const std::string_view verb = argc > 1 ? argv[1] : "";
  auto settings = Json::parse(environment_value(kPodVariable).value_or("{}"));
  if (!settings) return fail(format("{}: {}", kPodVariable, settings.error().detail));
  if (verb == "pod" && (::getpid() != 1 || !(*settings)["role"])) return fail("only a pod's first process can be that");
  if (verb != "pod" && verb != "operator") show_usage(2);
  const auto options = verb == "operator" ? parse_options(argc - 1, argv + 1) : Options();
  // Its many threads mostly wait, and each would keep a heap of its own.
  ::mallopt(M_ARENA_MAX, 2);
  block_signals();
  net::start_openssl_with_digests();
  SLUICE_TRY(start_log_relay(shape(R"({"cluster": $1, "role": "operator"})", {options.cluster}).with(*settings)));
  return verb == "pod" ? run_pod(*settings) : operate(options);
}

}  // namespace
}  // namespace sluice::kube

int main(int argc, char** argv) {
  const auto outcome = sluice::kube::run(argc, argv);
  if (!outcome) sluice::log::error("{}", sluice::describe(outcome.error()));
  sluice::kube::exit_after_logs(outcome ? 0 : 1);
}
