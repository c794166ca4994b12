#include "controller/recovery.h"

#include <mimalloc.h>

#include "controller/hooks.h"
#include "controller/peers.h"
#include "controller/version_desk.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

constexpr std::int64_t kProbeIntervalMs = 1000;

// Otherwise the connection may be gone, and with it the right to speak.
bool can_be_waited_out(const Host& host, const Error& error) {
  return !host.location.is_shared() || error.code == ErrorCode::DiskFull;
}

}  // namespace

template <class Work, class Then>
void Recovery::with_store(const Work& work, const Then& then) {
  host_.writer.add([&host = host_, alive = std::weak_ptr(alive_), work, then] {
    host.loop.post([alive, then = Then(then), result = work(*host.store)]() mutable {
      if (!alive.expired()) then(std::move(result));
    });
  });
}

Result<> Recovery::serve(StoredState stored, std::optional<Error> fault) {
  const bool writable = !fault;
  service_ = std::make_unique<Service>(host_, std::move(stored.receipts), std::move(fault),
                                       [this](const Error& error) { on_failure(error); });
  SLUICE_TRY(service_->versions->restore(stored.named));
  SLUICE_TRY(service_->job_export.restore(stored.named));
  SLUICE_TRY(service_->engine.restore(std::move(stored)));
  ::mi_collect(true);
  if (writable) {
    service_->watchers.await_followers();
    start_peers(*service_);
  } else {
    probe_later();
  }
  return {};
}

void Recovery::on_failure(const Error& error) {
  if (!can_be_waited_out(host_, error)) return give_up(hooks_.on_store_lost, error);
  log::error("store: {}; changes are refused until it can be written again", describe(error));
  reload(error);
}

void Recovery::reload(const std::optional<Error>& fault) {
  service_.reset();
  with_store([](store::Store& store) { return store.load(); },
             [this, fault](Result<StoredState> stored) {
               if (!stored) return give_up(hooks_.on_store_lost, stored.error());
               if (const auto served = serve(std::move(*stored), fault); !served)
                 return give_up(hooks_.on_fatal, served.error());
               announce_store(*service_);
             });
}

void Recovery::probe_later() {
  timer_ = host_.loop.after(kProbeIntervalMs, [this] {
    with_store([](store::Store& store) { return store.probe(); },
               [this](const Result<>& probed) {
                 if (!service_) return;
                 if (!probed && can_be_waited_out(host_, probed.error())) return probe_later();
                 if (!probed) return give_up(hooks_.on_store_lost, probed.error());
                 log::info("store: it can be written again");
                 reload(std::nullopt);
               });
  });
}

void Recovery::give_up(const std::function<void(const Error&)>& hook, const Error& error) {
  timer_ = host_.loop.after(0, [hook, error] { hook(error); });
  host_.location.hang_up();
  service_.reset();
}

}  // namespace sluice::controller
