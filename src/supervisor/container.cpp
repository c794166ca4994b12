#include "supervisor/container.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/hex.h"
#include "base/paths.h"
#include "base/text.h"
#include "wire/codec.h"

namespace sluice::supervisor {
namespace {

bool has_users_text(std::string_view pattern) {
  if (!pattern.empty() && !pattern.starts_with('/')) return true;
  return std::ranges::any_of(std::array{"%b", "%Z"}, [&](const char* name) { return pattern.contains(name); });
}

}  // namespace

Container::Container(const wire::NodeContext& node, const NodeConfinement& rules, confine::ContainerTask task)
    : program_(resolve_path(folder_of(node.command_path), confine::kOciProgram)), task_(std::move(task)) {
  task_.settings = rules.oci.value_or(OciSettings{});
  task_.node = node.name;
  task_.bundle = resolve_path(task_.work_dir, task_.bundle);
  const std::string& pattern = task_.settings.folder;
  std::string parent =
      pattern.empty() ? resolve_path(rules.spool_folder, "containers")
                      : resolve_path(task_.work_dir, confine::expand_path(pattern, task_, {.bundle = task_.bundle}));
  parent.erase(parent.find_last_not_of('/') + 1);
  task_.folder = format("{}/oci-{}-{}-{}-{}", parent, node.name, task_.job, step_name(task_.step), task_.rank);
  const auto parts = split(pattern, "/");
  if (!parts.empty() && (parts.back().contains("%j") || parts.back().contains("%s"))) own_parent_ = parent;
  // Elsewhere the user makes it.
  if (::geteuid() != 0 || has_users_text(pattern) || !make_guarded_folders(task_.folder)) return;
  ::chmod(task_.folder.c_str(), 0700);
  std::ignore = ::lchown(task_.folder.c_str(), task_.uid, -1);
  is_ours_ = true;
}

Container::~Container() {
  if (!is_ours_ || task_.settings.keep_files) return;
  ::rmdir(task_.folder.c_str());
  if (!own_parent_.empty()) ::rmdir(own_parent_.c_str());
}

void Container::wrap(ProcessPlan& plan) {
  const std::string request = to_hex(wire::encode(task_));
  clearing_ = {.umask = 077,
               .programs = {program_},
               .arguments = {program_, std::string(confine::kClearContainer), request},
               .shared_variables = plan.shared_variables};
  plan.programs = {program_};
  plan.arguments.insert(plan.arguments.begin(), {program_, std::string(confine::kRunContainer), request});
}

void Container::clear(Family& family) {
  std::ignore = family.start(std::move(clearing_), nullptr, Family::Role::Companion);
}

}  // namespace sluice::supervisor
