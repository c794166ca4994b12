#include "cli/sbcast/broadcast.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/process.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/srun/child_process.h"
#include "cli/srun/step_request.h"
#include "cli/srun/step_session.h"
#include "wire/published_plugins.h"

namespace sluice::cli {
namespace {

Result<std::string> contents_of(const UniqueFd& memory_file) {
  ::lseek(memory_file.get(), 0, SEEK_SET);
  return read_all(memory_file.get());
}

wire::StepSpec helper_spec(const Broadcast& request, const struct stat& status, bool make_folder) {
  const auto time_of = [&](const timespec& time) {
    return request.preserve ? std::to_string(time.tv_sec * 1'000'000'000 + time.tv_nsec) : "-";
  };
  wire::StepSpec spec{.kind = wire::StepKind::Helper, .name = "sbcast", .mpi = "none", .umask = 077};
  spec.parts.push_back(
      {.het_offset = request.het_offset,
       .resources = {.required_nodes = request.nodes},
       .command = {"sluice", "receive-file", request.destination, std::to_string(status.st_size),
                   std::to_string(status.st_mode & 0777), time_of(status.st_atim), time_of(status.st_mtim),
                   request.force ? "replace" : "create", make_folder ? "make-folder" : "-"},
       .work_dir = "/"});
  note_caller(spec);
  return spec;
}

// Each task writes a byte once it can take the file, or else says why not.
Result<> send_file(const Broadcast& request, const JobAddress& address, const SignalWatch* signals, bool make_folder) {
  const UniqueFd source(::open(request.source.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!source || ::fstat(source.get(), &status) != 0) return fail_errno(format("Can't open `{}`", request.source));
  if (!S_ISREG(status.st_mode)) return fail(format("`{}` is not a regular file", request.source));
  const UniqueFd readiness(::memfd_create("ready", MFD_CLOEXEC));
  const UniqueFd complaints(::memfd_create("complaints", MFD_CLOEXEC));
  if (!readiness || !complaints) return fail_errno("memfd_create");

  StepSession session(address, wire::CreateStep{.spec = helper_spec(request, status, make_folder)},
                      {.started = [&](const wire::StepStarted& /*start*/) {
                        return StreamStyles{{.fd = source.get()},
                                            {.output_fd = readiness.get(), .error_fd = complaints.get()}};
                      }});
  session.let_input_flow(false);
  bool flowing = false;
  bool stopped = false;
  bool interrupted = false;
  for (Poller poller; !session.over() && !interrupted; poller.wait()) {
    // No node gets anything until all have agreed, so a refusal changes nothing, and nodes may share a folder.
    const bool undecided = session.started() && !flowing && !stopped;
    const bool broken = undecided && session.exit() != ExitStatus{} && !session.output().heard_errors();
    if (broken || (undecided && session.output().places_heard() == session.layout().places.size())) {
      stopped = broken || session.output().heard_errors();
      flowing = !stopped;
      flowing ? session.let_input_flow(true) : session.signal({.signal = SIGTERM, .end = true});
    }
    if (session.started() && session.input().failure() != 0) {
      return fail(format("Can't read `{}`: {}", request.source, std::strerror(session.input().failure())));
    }
    session.watch(poller);
    if (signals != nullptr) signals->watch(poller, [&](int signal) { interrupted |= asks_to_quit(signal); });
  }
  if (interrupted) return fail("the copying was interrupted");
  if (session.failure()) return fail(*session.failure());
  if (session.exit() == ExitStatus{}) return {};
  const auto reasons = contents_of(complaints).value_or("");
  return fail(reasons.empty() ? format("`{}` did not reach every node", request.source) : std::string(trim(reasons)));
}

Result<std::vector<std::string>> libraries_of(const std::string& program, const LibraryChoice& choice) {
  const UniqueFd listing(::memfd_create("libraries", MFD_CLOEXEC));
  const auto child = start_child(std::vector<std::string>{"ldd", "--", program}, own_variables(), listing.get());
  if (!child) return fail(child.error());
  wait_for_child(*child);  // It fails for a static program or a script, which need none.
  const auto text = contents_of(listing).value_or("");
  const auto excluded = choice.excluded.value_or(std::vector<std::string>());
  std::vector<std::string> paths;
  for (const auto line : split(text, "\n")) {
    const auto arrow = line.find(" => ");
    if (arrow == std::string_view::npos) continue;
    const auto path = line.substr(arrow + 4, line.rfind(" (") - arrow - 4);
    if (path == "not found")
      return fail(format("`{}` needs {}, which is not found", program, trim(line.substr(0, arrow))));
    const auto holds = [&](const std::string& folder) { return path.starts_with(resolve_path(folder, "")); };
    if (std::ranges::none_of(excluded, holds)) paths.emplace_back(path);
  }
  return paths;
}

}  // namespace

Result<> LibraryChoice::exclude(std::string_view folders) {
  excluded = iequals(folders, "none") ? std::vector<std::string>() : split_copy(folders);
  for (const auto& folder : *excluded) {
    if (!folder.starts_with('/')) return fail(format("an excluded folder must be absolute: {}", printable(folder)));
  }
  return {};
}

Verdict LibraryChoice::choose_sending(const OptionValue& value) { return read_flag(value, send.emplace()); }

Result<> LibraryChoice::complete(const BroadcastDefaults& site) {
  if (!send) send = site.sends_libraries;
  if (excluded) return {};
  return exclude(site.excluded ? *site.excluded : kSystemLibraries);
}

Result<BroadcastDefaults> site_broadcast() {
  return wire::published_plugins(find_socket()).transform([](const std::optional<HostPlugins>& site) {
    return site ? site->broadcast : BroadcastDefaults{};
  });
}

Result<> broadcast(const Broadcast& request, const JobAddress& address, const SignalWatch* signals) {
  SLUICE_TRY(send_file(request, address, signals, false));
  if (request.libraries.send != true) return {};
  const auto libraries = libraries_of(request.source, request.libraries);
  if (!libraries) return fail(libraries.error());
  for (const auto& path : *libraries) {
    auto library = request;
    library.source = path;
    library.destination = resolve_path(library_folder(request.destination), file_name_of(path));
    SLUICE_TRY(send_file(library, address, signals, true));
  }
  return {};
}

Result<std::string> find_program(const std::string& name, const std::string& work_dir) {
  if (name.contains('/')) return resolve_path(work_dir, name);
  auto folders = split(environment_value("PATH").value_or(""), ":");
  folders.push_back(work_dir);
  for (const auto folder : folders) {
    auto path = resolve_path(resolve_path(work_dir, folder), name);
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return fail(format("Can not execute {}", printable(name)));
}

bool is_compression(std::string_view name) { return name.empty() || iequals(name, "lz4") || iequals(name, "none"); }

}  // namespace sluice::cli
