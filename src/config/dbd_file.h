// slurmdbd.conf, of which purging, archiving, privacy and wckeys still matter.
#pragma once

#include <string>
#include <string_view>

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

struct DbdSettings {
  RetentionPolicy retention;
  std::string hidden;  // PrivateData
  bool track_wckeys = false;
  bool has_archive_script = false;
};

Keys<DbdSettings> dbd_keys();
// If `folder` has the file. `config` must have all that slurm.conf gives.
void read_dbd_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
