#include "supervisor/process_tree.h"

#include <unistd.h>

#include <csignal>
#include <string>
#include <unordered_set>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "supervisor/process_figures.h"

namespace sluice::supervisor {
namespace {

std::vector<pid_t> numbered_entries(const std::string& folder) {
  std::vector<pid_t> numbers;
  for (const std::string& name : list_folder(folder)) {
    if (const auto number = parse_number<pid_t>(name)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

std::vector<pid_t> children_of(pid_t parent) {
  static const bool kernel_lists_children = ::access("/proc/thread-self/children", F_OK) == 0;
  std::vector<pid_t> children;
  if (!kernel_lists_children) {
    children = numbered_entries("/proc");
    std::erase_if(children, [&](pid_t pid) { return parent_of(pid) != parent; });
    return children;
  }
  for (const pid_t thread : numbered_entries(format("/proc/{}/task", parent))) {
    const auto list = read_file(format("/proc/{}/task/{}/children", parent, thread)).value_or("");
    for (const auto word : split(list, " \n")) {
      if (const auto pid = parse_number<pid_t>(word); pid && *pid > 0) children.push_back(*pid);
    }
  }
  return children;
}

void visit_descendants(pid_t root, const std::function<bool(const HeldProcess&)>& visit) {
  // The caller adopts those whose parents end meanwhile.
  std::unordered_set<pid_t> family{root, ::getpid()};
  std::vector<pid_t> waiting = children_of(root);
  // Only the caller can free its own children's ids.
  const std::size_t certain = root == ::getpid() ? waiting.size() : 0;
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const HeldProcess process(waiting[next]);
    // Since it was listed it may have ended, and its id have gone to a stranger.
    if (next >= certain && !family.contains(parent_of(process.pid()))) continue;
    if (!family.insert(process.pid()).second) continue;
    // Asked before the visit, which may kill it and so give its children to another parent.
    const auto children = children_of(process.pid());
    if (visit(process)) waiting.insert(waiting.end(), children.begin(), children.end());
  }
}

void kill_group_of(pid_t child) {
  if (const pid_t group = ::getpgid(child); group > 1 && group != ::getpgrp()) ::kill(-group, SIGKILL);
}

}  // namespace sluice::supervisor
