#include "controller/version_desk.h"

#include <algorithm>

#include "api/rest.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/time.h"
#include "controller/peers.h"
#include "controller/reservation_names.h"
#include "controller/version_records.h"
#include "core/configure.h"
#include "log/log.h"
#include "model/script_folders.h"
#include "versions/differences.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

using From = wire::VersionOrder::From;

constexpr std::size_t kMaxVersionsKept = 1000;
constexpr std::size_t kMaxChangesListed = 10'000;
constexpr std::size_t kMaxNodesNamed = 1000;
constexpr std::size_t kMaxMessageBytes = 200;
constexpr const char* kOwnFilesVariable = "SLUICE_OWN_FILES";

Result<core::WantedReservation> look_up(const versions::DeclaredReservation& declared) {
  EditReservation edit{.name = declared.name, .asked_at = wall_clock()};
  for (const auto& typed : declared.settings) {
    auto setting = read_reservation_setting(typed, edit.asked_at);
    SLUICE_TRY(setting);
    edit.changes.push_back(std::move(*setting));
  }
  auto checked = check_names(std::move(edit));
  SLUICE_TRY(checked);
  return core::WantedReservation{std::move(checked->edit), std::move(checked->members),
                                 versions::canonical(declared.settings), declared.place};
}

Result<> put_scripts_in_place(const Origin& origin) {
  return origin.is_version ? install_scripts(origin.scripts_folder, origin.reading.sources.files) : Result<>();
}

class NodeCounter {
 public:
  void add(const std::string& name) {
    if (++count_ <= kMaxNodesNamed) names_.push_back(name);
  }
  wire::NodeCount total() const { return {count_, fold_hostlist(names_)}; }

 private:
  std::uint64_t count_ = 0;
  std::vector<std::string> names_;
};

}  // namespace

struct VersionDesk::Task {
  core::Actor actor;
  wire::VersionOrder order;
  bool applies = false;
  std::shared_ptr<const Origin> present;
};

struct VersionDesk::Candidate {
  Site site;
  core::Goal goal;
  std::string own_files_digest;
};

VersionDesk::VersionDesk(Service& service) : service_(service), origin_(service.host.site.origin) {
  service.nodes.version_for = [this](const wire::VersionTaken& taken) { return version_for(taken); };
}

Result<> VersionDesk::restore(const std::vector<NamedRecord>& stored) {
  const auto bytes_of = [&](std::string_view name) {
    const auto found = std::ranges::find(stored, name, &NamedRecord::name);
    return found == stored.end() ? std::string_view() : found->bytes;
  };
  auto book = wire::decode<wire::VersionBook>(bytes_of(kVersionBookName));
  SLUICE_TRY(book);
  book_ = std::move(*book);
  const Options& options = service_.host.options;
  if (book_.rules && environment_value(kOwnFilesVariable)) {
    log::warning("{} is set, so {} rules, and not version {}", kOwnFilesVariable, options.config_path, in_force());
    book_.rules = false;
  }
  if (book_.rules == origin_->is_version && (!book_.rules || origin_->digest == book_.entries.back().digest)) return {};
  auto sources = wire::decode<Sources>(bytes_of(kVersionInForceName));
  SLUICE_TRY(sources);
  auto site = book_.rules ? read_version_to_serve(options, std::move(*sources)) : read_site_to_serve(options);
  if (!site && !book_.rules) return fail(site.error());
  if (!site) {
    return fail(format("version {} cannot be served: {}\nWith {}=1, the controller starts on its own files", in_force(),
                       describe(site.error()), kOwnFilesVariable));
  }
  if (book_.rules) log::info("version {} of the configuration is in force", in_force());
  // A cluster on a full disk must still start.
  if (const auto put = put_scripts_in_place(*site->origin); !put) log::error("{}", describe(put.error()));
  remove_other_scripts(options.scripts_folder, site->origin->scripts_digest);
  origin_ = site->origin;
  serve_from(std::move(*site));
  return {};
}

void VersionDesk::serve_from(Site site) {
  Host& host = service_.host;
  host.site = std::move(site);
  publish_plugins(host.options, host.site);
  if (host.rest) host.rest->server().set_policy(host.site.rest);
  host.users.forget_all();
}

void VersionDesk::reconfigure(std::function<void(Result<>)> then) {
  const auto read = [&options = service_.host.options, present = origin_, number = in_force(),
                     unedited = book_.own_files_digest]() -> Result<Site> {
    if (!present->is_version) return read_site_to_serve(options);
    if (const auto own = own_files_digest(options); own != unedited && own != present->files_digest) {
      return fail(
          format("Version {} is in force, and {} or a file beside it has been edited since. 'sluice apply' takes "
                 "the edit; 'sluice apply --own-files' also has those files rule again",
                 number, options.config_path));
    }
    return read_version_to_serve(options, present->reading.sources);
  };
  service_.engine.in_background(read, [this, present = origin_, then = std::move(then)](Result<Site> site) {
    if (present != origin_ && (present->is_version || origin_->is_version)) return reconfigure(then);
    if (site && site->config.store_url != service_.host.location.url()) site = fail(std::string(kStoreUrlChanged));
    auto result = site ? core::reconfigure(service_.engine.state(), site->config, site->digest) : fail(site.error());
    if (result) {
      origin_ = site->origin;
      serve_from(std::move(*site));
      service_.nodes.welcome_all();
      service_.job_export.send_soon();
    } else {
      log::error("reconfigure refused: {}", describe(result.error()));
    }
    then(std::move(result));
  });
}

Result<VersionDesk::Candidate> VersionDesk::prepare(const Host& host, const Task& task) {
  const auto& order = task.order;
  auto sources = order.from == From::Number    ? read_version(host.location, order.number)
                 : order.from == From::InForce ? task.present->reading.sources
                                               : order.sources;
  SLUICE_TRY(sources);
  auto site = order.from == From::OwnFiles ? read_site_to_serve(host.options)
                                           : read_version_to_serve(host.options, std::move(*sources));
  SLUICE_TRY(site);
  const Origin& origin = *site->origin;
  Candidate candidate{.goal = {.files_digest = site->digest, .prune = order.prune}};
  auto& goal = candidate.goal;
  goal.files = task.applies ? site->config : std::move(site->config);
  versions::add_differences(task.present->reading, origin.reading, goal.file_changes);
  if (origin.declared.accounts) goal.accounts = &*origin.declared.accounts;
  if (const auto& earlier = task.present->declared.accounts) goal.earlier_accounts = &*earlier;
  if (origin.declared.reservations) {
    goal.reservations.emplace();
    for (const auto& declared : *origin.declared.reservations) {
      auto wanted = look_up(declared);
      if (!wanted) return fail(format("{}: {}", declared.place, describe(wanted.error())));
      goal.reservations->push_back(std::move(*wanted));
    }
  }
  if (task.applies) SLUICE_TRY(put_scripts_in_place(origin));
  if (task.applies || order.from == From::InForce) candidate.own_files_digest = own_files_digest(host.options);
  candidate.site = std::move(*site);
  return candidate;
}

Result<> VersionDesk::choose_version(wire::VersionOrder& order) const {
  if (order.expected.value_or(in_force()) != in_force())
    return fail(format("the version in force is {}, not {}", in_force(), *order.expected));
  if (order.message.size() > kMaxMessageBytes) return fail(format("the message exceeds {} bytes", kMaxMessageBytes));
  if (order.from > From::OwnFiles) return fail(ErrorCode::NotSupported);
  if (order.from == From::InForce) order.prune = book_.prunes;
  if (order.from == From::Previous) {
    const std::size_t back = book_.rules ? 2 : 1;
    if (book_.entries.size() < back) return fail("there is no earlier version");
    order.number = book_.entries[book_.entries.size() - back].number;
    order.from = From::Number;
  }
  if (order.from == From::Number && std::ranges::count(book_.entries, order.number, &wire::VersionEntry::number) == 0)
    return fail(format("there is no version {}; 'sluice versions' lists them", order.number));
  return {};
}

void VersionDesk::plan(core::Actor actor, wire::VersionOrder order, OnReport then) {
  begin({std::move(actor), std::move(order), false}, std::move(then));
}

void VersionDesk::apply(core::Actor actor, wire::VersionOrder order, OnReport then) {
  begin({std::move(actor), std::move(order), true}, std::move(then));
}

void VersionDesk::begin(Task asked, OnReport then) {
  const auto task = std::make_shared<Task>(std::move(asked));
  if (const auto chosen = choose_version(task->order); !chosen) return then(fail(chosen.error()));
  task->present = origin_;
  service_.engine.in_background([&host = service_.host, task] { return prepare(host, *task); },
                                [this, task, then = std::move(then)](Result<Candidate> candidate) {
                                  // It was compared with what is no longer in force.
                                  if (task->present != origin_) return begin(std::move(*task), then);
                                  then(candidate ? conclude(*task, *candidate) : fail(candidate.error()));
                                });
}

Result<wire::VersionReport> VersionDesk::conclude(const Task& task, Candidate& candidate) {
  auto& state = service_.engine.state();
  const auto origin = candidate.site.origin;
  const auto& name = candidate.goal.files.node.cluster_name;
  if (name != state.site.node.cluster_name)
    return fail(format("these files are for cluster {}, but this is {}", name, state.site.node.cluster_name));
  if (candidate.goal.files.store_url != service_.host.location.url()) return fail(std::string(kStoreUrlChanged));
  candidate.goal.earlier_reservations = book_.reservations;
  auto transition = core::plan_transition(state, task.actor, std::move(candidate.goal));
  SLUICE_TRY(transition);

  auto changes = std::move(transition->changes);
  if (const auto file = changes.empty() ? differing_file(origin_->declared, origin->declared) : ""; !file.empty())
    changes.push_back({.kind = "file", .name = std::string(file)});
  // A cluster that runs on these files already needs no version, unless nodes are to get scripts.
  const bool matters = !changes.empty() || origin_->is_version ||
                       std::ranges::any_of(origin->reading.sources.files, &SourceFile::is_script);
  if (origin->is_version != origin_->is_version && task.order.from != From::InForce && matters) {
    const auto ruler = [](const Origin& one) { return one.is_version ? "versions" : "the controller's own files"; };
    changes.push_back(
        {.kind = "source", .name = "of the configuration", .alterations = {{"", ruler(*origin_), ruler(*origin)}}});
    // Its scripts are now in another place.
    transition->reconfigures = true;
  }
  auto warnings = std::move(transition->warnings);
  const bool has_more_jobs = transition->has_more_jobs;

  if (task.applies) {
    book_.reservations = std::move(transition->kept_reservations);
    record(task, candidate, changes.size());
  }
  if (task.applies && !changes.empty()) {
    transition->reconfigures = transition->reconfigures || origin->scripts_digest != origin_->scripts_digest ||
                               transition->files_digest != state.partition_edits.config_digest;
    core::make_transition(state, task.actor, std::move(*transition));
    origin_ = origin;
    if (service_.peers) service_.peers->flush();
    service_.nodes.welcome_all();
    service_.engine.when_durable([this, site = std::make_shared<Site>(std::move(candidate.site))] {
      if (site->origin == origin_) serve_from(std::move(*site));
      service_.job_export.send_soon();
    });
  }

  auto answer = report(false);
  answer.change_count = changes.size();
  changes.resize(std::min(changes.size(), kMaxChangesListed));
  answer.changes = std::move(changes);
  answer.warnings = std::move(warnings);
  answer.has_more_jobs = has_more_jobs;
  const auto& own = candidate.own_files_digest;
  if (task.order.from == From::InForce && own != origin_->files_digest &&
      (!book_.rules || own != book_.own_files_digest))
    answer.edited_files = service_.host.options.config_path;
  return answer;
}

void VersionDesk::record(const Task& task, const Candidate& candidate, std::size_t changes) {
  auto& state = service_.engine.state();
  const Origin& origin = *candidate.site.origin;
  const auto next = [&] { return book_.entries.empty() ? 0 : book_.entries.back().number + 1; };
  const auto& order = task.order;
  if (changes != 0 && origin.is_version) {
    if (!book_.rules) {
      add_entry({next(), state.now, "", "the controller's own files", 0, origin_->digest}, origin_->reading.sources);
    }
    const auto usual = order.from == From::Number ? format("rollback to {}", order.number) : "";
    add_entry({next(), state.now, task.actor.identity.user, order.message.empty() ? usual : order.message, changes,
               origin.digest},
              origin.reading.sources);
    state.batch.named.push_back({std::string(kVersionInForceName), wire::encode(origin.reading.sources)});
    state.note("version {} applied by {}: {} changes", book_.entries.back().number, task.actor.identity.user, changes);
  } else if (!origin.is_version) {
    state.batch.named.push_back({std::string(kVersionInForceName)});
    state.note("the controller's own files rule, by order of {}", task.actor.identity.user);
  }
  book_.rules = origin.is_version && (book_.rules || changes != 0);
  book_.prunes = order.prune;
  book_.own_files_digest = candidate.own_files_digest;
  state.batch.named.push_back({std::string(kVersionBookName), wire::encode(book_)});
}

void VersionDesk::add_entry(wire::VersionEntry entry, const Sources& sources) {
  auto& records = service_.engine.state().batch.named;
  records.push_back({version_record_name(entry.number), wire::encode(sources)});
  book_.entries.push_back(std::move(entry));
  if (book_.entries.size() <= kMaxVersionsKept) return;
  records.push_back({version_record_name(book_.entries.front().number)});
  book_.entries.erase(book_.entries.begin());
}

std::string VersionDesk::version_for(const wire::VersionTaken& taken) const {
  if (!book_.rules) return {};
  wire::NodeVersion version{in_force(), origin_->scripts_digest, origin_->scripts_folder};
  if (taken.scripts != version.scripts_digest || taken.number + 1 < version.number) {
    std::ranges::copy_if(origin_->reading.sources.files, std::back_inserter(version.scripts),
                         [](const SourceFile& file) { return file.kind == SourceKind::NodeScript; });
  }
  return wire::encode(version);
}

wire::VersionReport VersionDesk::report(bool with_history) {
  wire::VersionReport answer{.in_force = in_force()};
  if (with_history) answer.history = book_.entries;
  if (!book_.rules) return answer;
  NodeCounter behind;
  NodeCounter away;
  NodeCounter failed;
  for (const auto& node : service_.engine.state().nodes) {
    const auto& name = node.record.name;
    const auto* peer = node.connected ? service_.nodes.find(name) : nullptr;
    if (peer == nullptr) {
      away.add(name);
    } else if (peer->taken.number != answer.in_force) {
      behind.add(name);
    } else if (!peer->taken.fault.empty()) {
      failed.add(name);
      answer.node_fault = peer->taken.fault;
    } else {
      ++answer.nodes_confirmed;
    }
  }
  answer.nodes_behind = behind.total();
  answer.nodes_away = away.total();
  answer.nodes_failed = failed.total();
  return answer;
}

}  // namespace sluice::controller
