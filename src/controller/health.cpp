#include "controller/pages.h"
#include "controller/requests.h"
#include "core/health_requests.h"

namespace sluice::controller {

void change(const SessionPtr& session, const std::string& token, const wire::CareForNodes& request) {
  conclude(session, token, core::care_for_nodes(session->service.engine.state(), session->actor(), *request.verb));
}

void answer(const SessionPtr& session, const wire::ListHealth& request) {
  auto& engine = session->service.engine;
  auto begun = core::HealthLister::begin(engine.state(), session->actor(), *request.query);
  if (!begun) return session->reply(begun.error());
  send_pages(session, [&engine, lister = std::make_shared<core::HealthLister>(std::move(*begun))] {
    auto listing = std::make_shared<wire::HealthListing>();
    const auto more = lister->next_page(engine.state(), *listing);
    return page_of<wire::HealthPage>(more ? Result<wire::HealthPage>({listing, *more}) : fail(more.error()));
  });
}

}  // namespace sluice::controller
