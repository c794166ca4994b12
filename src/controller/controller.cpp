#include "controller/controller.h"

#include <unistd.h>

#include <array>
#include <csignal>

#include "base/footprint.h"
#include "base/process.h"
#include "base/time.h"
#include "controller/doors.h"
#include "log/log.h"
#include "net/openssl.h"

namespace sluice::controller {
namespace {

constexpr std::int64_t kStartUpMs = 2000;

}  // namespace

Result<> run(const Options& options) {
  net::start_openssl_with_digests();
  auto site = read_site_to_serve(options);
  if (!site) return fail(site.error());
  const auto credentials = net::load_credentials(options.credentials_path);
  if (!credentials) return fail(credentials.error());
  net::admit_applicants(**credentials);
  if (site->config.store_url != options.store_url) log::warning("{}", kStoreUrlChanged);
  Host host{.options = options,
            .location = store::Location(options.store_path, options.store_url),
            .site = std::move(*site),
            .name = short_host_name(),
            .start_time = wall_clock(),
            .boot_id = std::string(trim(read_file("/proc/sys/kernel/random/boot_id").value_or("unknown"))),
            .digest_salt = store::digest_of(read_file(options.credentials_path).value_or(""))};
  publish_plugins(options, host.site);
  Doors doors(host, *credentials);
  Leadership leadership(host, [&](Leadership& changed) { return doors.adjust(changed); });
  auto started = leadership.start();
  if (started) started = doors.open_socket(leadership);
  if (!started) {
    leadership.retire();
    return started;
  }
  const auto stop = [&] { host.loop.stop(); };
  const std::array signals{host.loop.on_signal(SIGTERM, stop), host.loop.on_signal(SIGINT, stop),
                           host.loop.on_signal(SIGQUIT, stop), host.loop.on_signal(SIGHUP, [&] {
                             auto* service = leadership.service();
                             if (service != nullptr && !service->engine.fault())
                               service->reconfigure([](const auto&) {});
                           })};
  const auto rested = host.loop.after(kStartUpMs, unmap_start_up_pages);
  host.loop.run();
  log::info("controller stops");
  leadership.retire();
  return leadership.outcome();
}

}  // namespace sluice::controller
