// Fair share, for sshare and /slurm.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

Result<SharePage> gather_shares(wire::Client& client, const ListShares& request);

const render::Schema& shares_reply();
Result<> write_shares(wire::Client& client, ListShares request, bool only_users, render::Reply& reply);

}  // namespace sluice::documents
