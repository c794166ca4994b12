// Keeps a Service running. After a failed commit memory is not trusted again: it reads the store, answers questions
// from that and refuses changes, until the store can be written.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "controller/service.h"

namespace sluice::controller {

class Recovery {
 public:
  struct Hooks {
    // The store cannot be read, or a shared one has failed for another cause than a full disk.
    std::function<void(const Error&)> on_store_lost;
    std::function<void(const Error&)> on_fatal;
  };

  // Both hooks are called from the loop, with no service left, and may destroy it.
  Recovery(Host& host, Hooks hooks) : host_(host), hooks_(std::move(hooks)) {}

  Result<> serve(StoredState stored, std::optional<Error> fault = std::nullopt);
  // Null while it reads the store.
  Service* service() { return service_.get(); }

 private:
  void on_failure(const Error& error);
  void reload(const std::optional<Error>& fault);
  void probe_later();
  void give_up(const std::function<void(const Error&)>& hook, const Error& error);
  // Runs `work` on the writer's thread, and then `then` with its result on the loop, unless this is gone.
  template <class Work, class Then>
  void with_store(const Work& work, const Then& then);

  Host& host_;
  Hooks hooks_;
  std::unique_ptr<Service> service_;
  net::Handle timer_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace sluice::controller
