#include "controller/requests.h"

namespace sluice::controller {

void change(const SessionPtr& session, const std::string& token, const MakeJoinToken& /*request*/) {
  conclude(session, token, wire::Reply{Error{ErrorCode::NotSupported}});
}

void change(const SessionPtr& session, const std::string& token, const ChangeRoster& /*request*/) {
  conclude(session, token, wire::Reply{Error{ErrorCode::NotSupported}});
}

void answer(const SessionPtr& session, ListRoster /*request*/) { session->reply(Error{ErrorCode::NotSupported}); }

}  // namespace sluice::controller
