// scontrol show burst and show bbstat.
#include "wire/buffers.h"

#include <algorithm>
#include <map>

#include "base/time.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"
#include "model/buffer_request.h"

namespace sluice::cli::scontrol {
namespace {

std::string user_of(const Owner& owner) { return format("UserID={}({})", owner.user, owner.uid); }

void print_held(const std::vector<wire::HeldBuffer>& held) {
  print("  Allocated Buffers:\n");
  std::map<std::string, std::uint64_t> by_user;
  for (const auto& [job, owner, buffer] : held) {
    print(format("    JobID={} CreateTime={} Pool={} Size={} State={} {}\n", job, format_instant(buffer.created),
                 buffer.pool.empty() ? "(null)" : printable(buffer.pool), format_buffer_size(buffer.size),
                 buffer_state_name(buffer.state), user_of(owner)));
    by_user[user_of(owner)] += buffer.size;
  }
  print("  Per User Buffer Use:\n");
  for (const auto& [user, size] : by_user) print(format("    {} Used={}\n", user, format_buffer_size(size)));
}

}  // namespace

int show_buffers(Shell& shell, Words /*words*/) {
  const auto report = shell.client.ask<wire::BufferReport>(wire::ShowBuffers{});
  if (!report) return shell.complain("slurm_load_burst_buffer_info error", report.error());
  const auto& buffers = *report->buffers;
  if (!buffers.configured) return 0;
  print("Name=lua DefaultPool=(null) Granularity=1 TotalSpace=0 FreeSpace=0 UsedSpace=0\n");
  for (std::size_t index = 0; index < buffers.pools.size(); ++index) {
    const auto& [name, granularity, size, used] = buffers.pools[index];
    print(format("  PoolName[{}]={} Granularity={} TotalSpace={} FreeSpace={} UsedSpace={}\n", index, printable(name),
                 format_buffer_size(granularity), format_buffer_size(size),
                 format_buffer_size(size - std::min(size, used)), format_buffer_size(used)));
  }
  for (const auto& line : buffers.settings) print(format("  {}\n", line));
  if (!buffers.held.empty()) print_held(buffers.held);
  return 0;
}

int show_buffer_status(Shell& shell, Words words) {
  const auto report = shell.client.ask<wire::BufferReport>(wire::ShowBuffers{true, {words.begin(), words.end()}});
  if (!report) return shell.complain("slurm_load_burst_buffer_stat error", report.error());
  print(report->buffers->status);
  return 0;
}

}  // namespace sluice::cli::scontrol
