#include "controller/pages.h"

#include <memory>

namespace sluice::controller {

void send_pages(const SessionPtr& session, const std::function<Page()>& make) {
  const auto charged = session->charge();
  session->service.engine.when_durable([session, make, page = make()] {
    if (!page.more) return session->send_page(page.frame, {});
    session->send_page(page.frame, [weak = std::weak_ptr(session), make] {
      if (const auto self = weak.lock()) send_pages(self, make);
    });
  });
}

void send_next_page(const SessionPtr& session, const std::function<Page()>& make) {
  session->service.engine.in_background(make, [weak = std::weak_ptr(session), make](const Page& page) {
    const auto self = weak.lock();
    if (!self) return;
    if (!page.more) return self->send_page(page.frame, {});
    self->send_page(page.frame, [weak, make] {
      if (const auto again = weak.lock()) send_next_page(again, make);
    });
  });
}

void send_pages_from_reader(const SessionPtr& session, std::function<Page()> make) {
  session->service.engine.when_durable([session, make = std::move(make)] { send_next_page(session, make); });
}

}  // namespace sluice::controller
