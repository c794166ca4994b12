// sinfo's groups of like nodes.
#pragma once

#include <string_view>
#include <vector>

#include "render/node_fields.h"
#include "render/reply.h"

namespace sluice::documents {

// The fields on which a group's nodes must agree, since the reply gives one value for all.
constexpr std::string_view kGroupFields =
    "Partition,StateComplete,AllocMem,Features,Gres,GresUsed,Comment,Extra,Reason,TimeStamp,User,Reservation,CPUs,"
    "SocketCoreThread,Memory,Disk,Weight";

Result<> write_node_groups(const std::vector<render::NodeGroup>& groups, render::Reply& reply);

}  // namespace sluice::documents
