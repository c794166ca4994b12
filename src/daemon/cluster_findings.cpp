#include <algorithm>
#include <map>
#include <set>

#include "base/hostlist.h"
#include "base/time.h"
#include "base/version.h"
#include "config/config.h"
#include "daemon/findings.h"
#include "daemon/host_verbs.h"
#include "net/user_directory.h"
#include "wire/codec.h"
#include "wire/figures.h"
#include "wire/versions.h"

namespace sluice::daemon {
namespace {

constexpr Seconds kClockSlack = 5;
constexpr Seconds kCertificateNotice = 14 * 24 * 3600;
constexpr std::size_t kMaxJobsRead = 20'000;

// Hosts that have one trouble make one finding.
class HostGroups {
 public:
  void add(const std::string& host, std::string trouble, std::string remedy) {
    hosts_[{std::move(trouble), std::move(remedy)}].push_back(host);
  }
  std::vector<Finding> findings() const {
    std::vector<Finding> all;
    all.reserve(hosts_.size());
    for (const auto& [words, hosts] : hosts_)
      all.push_back({format("{}: {}", fold_hostlist(hosts), words.first), words.second});
    return all;
  }

 private:
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> hosts_;
};

}  // namespace

Findings check_controllers(const ClusterFolder& /*folder*/, const Setup& setup) {
  std::vector<Finding> findings;
  const auto pong = ask_once<wire::Pong>(setup, wire::Ping{});
  if (!pong) {
    findings.push_back({format("no controller answers: {}", describe(pong.error())),
                        setup.joined
                            ? format("See that one runs, and that this host reaches {} port {}. If so, read {}.",
                                     setup.controller_address, setup.port, setup.log_of(node_daemon(setup.node_name)))
                            : format("Read the end of {}.", setup.controller_log)});
    return findings;
  }
  for (const auto& controller : pong->controllers) {
    if (!controller.is_up)
      findings.push_back({format("the controller on {} is down", controller.host), "Run 'sluice doctor' there."});
  }
  return findings;
}

Findings check_clock(const ClusterFolder& /*folder*/, const Setup& setup) {
  const Instant before = wall_clock();
  const auto page = ask_once<wire::FigurePage>(setup, wire::GetFigures{std::make_shared<const wire::FigureQuery>()});
  SLUICE_TRY(page);
  const Instant theirs = page->figures->time;
  const Seconds lead = std::clamp(theirs, before, std::max(before, wall_clock())) - theirs;
  std::vector<Finding> findings;
  if (std::abs(lead) > kClockSlack) {
    findings.push_back(
        {format("this host's clock is {} s {} the controller's", std::abs(lead), lead > 0 ? "ahead of" : "behind"),
         "Have both follow one time server. Jobs' times and certificates depend on it."});
  }
  return findings;
}

Findings check_certificates(const ClusterFolder& /*folder*/, const Setup& setup) {
  const auto roster = ask_once<RosterList>(setup, ListRoster{});
  SLUICE_TRY(roster);
  HostGroups groups;
  for (const auto& [host, address] : roster->hosts) {
    if (host.revoked || !address.empty()) continue;
    if (host.expires < roster->now) {
      groups.add(host.name, "the certificate has ended",
                 "Have each join again, with a token from 'sluice hosts token --name HOST'.");
    } else if (host.expires < roster->now + kCertificateNotice) {
      groups.add(host.name, "away, and the certificate ends within 14 days",
                 "Start the daemon there, which renews it.");
    }
  }
  return groups.findings();
}

Findings check_nodes(const ClusterFolder& /*folder*/, const Setup& setup) {
  const auto nodes = ask_for_nodes(setup);
  SLUICE_TRY(nodes);
  HostGroups groups;
  for (const auto& node : *nodes) {
    const auto& record = node.record;
    const auto& name = node.config.name;
    if (record.future || record.power.stage != PowerStage::On || record.reboot == RebootStage::Issued) continue;
    if (!node.responding && !node.registered) {
      groups.add(name, "never heard from", "Have each join with 'sluice join', or correct its NodeName line.");
    } else if (!node.responding) {
      groups.add(
          name, "not connected",
          format("Run 'sluice doctor' there. Its daemon must run, and reach port {} of the controller.", setup.port));
    } else if (node.invalid_registration) {
      groups.add(name, format("it has less than its definition: {}", record.reason),
                 "Compare its NodeName line with that of 'sluice facts' there.");
    } else if (record.down || record.drain || record.fail) {
      groups.add(name, format("out of service: {}", record.reason),
                 "Once that is mended, 'scontrol update NodeName=NAME State=RESUME'.");
    } else if (!node.version.empty() && node.version != kVersion) {
      groups.add(name, format("release {}, where this host has {}", node.version, kVersion), "Finish the upgrade.");
    }
  }
  return groups.findings();
}

// Those who have jobs, as the controller knows them.
Findings check_users(const ClusterFolder& /*folder*/, const Setup& setup) {
  std::set<std::pair<std::string, UserId>> owners;
  std::size_t jobs = 0;
  SLUICE_TRY(ask(setup.socket_path, {.body = wire::ListJobs{.with_hidden = true}}, [&](const wire::Reply& reply) {
    const auto* page = std::get_if<wire::JobPage>(&reply);
    if (page == nullptr) return false;
    for (const auto& view : page->jobs) owners.emplace(view.job->owner.user, view.job->owner.uid);
    return page->more && (jobs += page->jobs.size()) < kMaxJobsRead;
  }));
  std::vector<Finding> findings;
  for (const auto& [name, uid] : owners) {
    const auto here = net::find_user(name);
    if (here && here->uid == uid) continue;
    findings.push_back({format("user {} has jobs as uid {}, but {}", name, uid,
                               here ? format("has uid {} here", here->uid) : "is unknown here"),
                        "Give each user the same name and uid on all hosts."});
  }
  return findings;
}

Findings check_configuration(const ClusterFolder& /*folder*/, const Setup& setup) {
  if (setup.joined) return fail("that is for the controller's host");
  std::vector<Finding> findings;
  if (!config::load_for_daemon(setup.config_path)) {
    findings.push_back(
        {format("the controller would not start again with {}", setup.config_path), "'sluice check' says why."});
    return findings;
  }
  const wire::VersionQuestion question{wire::VersionOrder{.from = wire::VersionOrder::From::InForce}};
  const auto answer = ask_once<wire::VersionsAnswer>(setup, wire::AskVersions{wire::encode(question)});
  const auto report = answer ? wire::decode<wire::VersionReport>(answer->answer) : fail(answer.error());
  SLUICE_TRY(report);
  if (!report->edited_files.empty())
    findings.push_back(
        {format("an edit of {} or of a file beside it is not in force", setup.config_path), "'sluice plan' shows it."});
  if (report->in_force != 0 && report->change_count + report->nodes_failed.count != 0)
    findings.push_back({format("the cluster differs from version {}", report->in_force), "'sluice drift' shows how."});
  return findings;
}

}  // namespace sluice::daemon
