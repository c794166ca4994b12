#include "controller/controller.h"

#include <mimalloc.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "api/rest.h"
#include "base/process.h"
#include "base/time.h"
#include "controller/service.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

constexpr std::int64_t kProbeIntervalMs = 1000;

// Keeps a Service running. After a failed commit memory is not trusted again: it reads the store, answers questions
// from that and refuses changes, until the store can be written.
class Recovery {
 public:
  explicit Recovery(Host& host) : host_(host) {}

  Service* service() { return service_.get(); }
  const Result<>& outcome() const { return outcome_; }

  Result<> serve(StoredState stored, std::optional<Error> fault) {
    const bool writable = !fault;
    service_ =
        std::make_unique<Service>(host_, std::move(stored.receipts), std::move(fault), [this](const Error& error) {
          log::error("store: {}; changes are refused until it can be written again", describe(error));
          reload(error);
        });
    SLUICE_TRY(service_->engine.restore(std::move(stored)));
    ::mi_collect(true);
    if (writable) {
      service_->watchers.await_followers();
    } else {
      probe_later();
    }
    return {};
  }

 private:
  void reload(const std::optional<Error>& fault) {
    service_.reset();
    host_.writer.add([this, fault] {
      host_.loop.post([this, fault, stored = host_.store->load()]() mutable {
        outcome_ = stored ? serve(std::move(*stored), fault) : fail(stored.error());
        if (!outcome_) host_.loop.stop();
      });
    });
  }

  void probe_later() {
    probe_timer_ = host_.loop.after(kProbeIntervalMs, [this] {
      host_.writer.add([this] {
        host_.loop.post([this, probed = host_.store->probe()] {
          if (!probed) return probe_later();
          log::info("store: it can be written again");
          reload(std::nullopt);
        });
      });
    });
  }

  Host& host_;
  std::unique_ptr<Service> service_;
  net::Handle probe_timer_;
  Result<> outcome_;
};

Result<> open_store(Host& host) {
  auto store = store::open_sqlite(host.options.store_path);
  if (!store) return fail(store.error());
  host.store = std::move(*store);
  auto reader = host.store->open_reader();
  if (!reader) return fail(reader.error());
  host.history = std::move(*reader);
  return {};
}

}  // namespace

Result<> run(const Options& options) {
  auto site = read_site_to_serve(options);
  if (!site) return fail(site.error());
  const auto credentials = net::load_credentials(options.credentials_path);
  if (!credentials) return fail(credentials.error());
  net::admit_applicants(**credentials);
  Host host{.options = options,
            .site = std::move(*site),
            .name = short_host_name(),
            .start_time = wall_clock(),
            .boot_id = std::string(trim(read_file("/proc/sys/kernel/random/boot_id").value_or("unknown"))),
            .digest_salt = store::digest_of(read_file(options.credentials_path).value_or(""))};
  SLUICE_TRY(open_store(host));
  auto stored = host.store->load();
  if (!stored) return fail(stored.error());
  log::info("controller of cluster {} starts with {} nodes and {} job records", host.site.config.node.cluster_name,
            host.site.config.nodes.size(), stored->jobs.size());
  Recovery recovery(host);
  SLUICE_TRY(recovery.serve(std::move(*stored), std::nullopt));

  // With no service for a moment, a connection is dropped, and its owner tries again.
  const auto links =
      net::serve_links(host.loop, *credentials, options.listen_address, options.port, [&](net::LinkPtr link) {
        if (auto* service = recovery.service()) service->nodes.accept(std::move(link));
      });
  if (!links) return fail(links.error());
  const auto accept_command = [&](net::ConnectionPtr connection) {
    if (auto* service = recovery.service()) service->accept_command(std::move(connection), {});
  };
  auto rest = api::Rest::listen(
      host.loop, std::make_shared<api::Server>(host.loop, accept_command, options.only_user, host.site.rest),
      host.site.config.rest, {options.rest_socket_path, options.rest_port});
  SLUICE_TRY(rest);
  host.rest = std::move(*rest);
  const auto commands = net::serve_unix(host.loop, options.socket_path, accept_command);
  if (!commands) return fail(commands.error());
  const auto stop = [&] { host.loop.stop(); };
  const std::array signals{host.loop.on_signal(SIGTERM, stop), host.loop.on_signal(SIGINT, stop),
                           host.loop.on_signal(SIGHUP, [&] {
                             auto* service = recovery.service();
                             if (service != nullptr && !service->engine.fault())
                               service->reconfigure([](const auto&) {});
                           })};
  host.loop.run();
  log::info("controller stops");
  return recovery.outcome();
}

}  // namespace sluice::controller
