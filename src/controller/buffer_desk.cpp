#include "controller/requests.h"
#include "wire/buffers.h"

namespace sluice::controller {

void answer(const SessionPtr& session, wire::ShowBuffers /*request*/) {
  session->reply(wire::BufferReport{std::make_shared<const wire::Buffers>()});
}

}  // namespace sluice::controller
