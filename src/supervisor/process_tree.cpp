#include "supervisor/process_tree.h"

#include <unistd.h>

#include <string>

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

void visit_descendants(pid_t root, const std::function<bool(pid_t)>& visit) {
  std::vector<pid_t> waiting = children_of(root);
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    // Asked before the visit, which may kill it and so give its children to another parent.
    const auto children = children_of(waiting[next]);
    if (visit(waiting[next])) waiting.insert(waiting.end(), children.begin(), children.end());
  }
}

}  // namespace sluice::supervisor
