// The pods of each role, as the templates that a StatefulSet or Job would take.
#pragma once

#include <string>
#include <string_view>

#include "kube/blueprint.h"

namespace sluice::kube {

// Of an object that goes with the cluster.
Json metadata_of(const Blueprint& blueprint, std::string_view name, std::string_view role = {});
Json labels_of(const Blueprint& blueprint, std::string_view role = {});
Json owner_of(std::string_view version, std::string_view kind, std::string_view name, std::string_view uid);
Json owners_of(const Blueprint& blueprint);

std::string shared_root_claim(const Blueprint& blueprint);

// Of the settings that a controller reads only as it starts.
std::string start_digest(const Blueprint& blueprint);
Json controller_template(const Blueprint& blueprint);
Json login_template(const Blueprint& blueprint);
Json worker_template(const Blueprint& blueprint, const Resource& set);
Json fill_template(const Blueprint& blueprint);
Json backup_template(const Blueprint& blueprint);

// A login pod or worker. It starts once its Secret `join_secret` exists. Its revision is the template's digest.
Json member_pod(const Blueprint& blueprint, const Json& pattern, std::string_view name, std::string_view join_secret,
                Instant cure);

}  // namespace sluice::kube
