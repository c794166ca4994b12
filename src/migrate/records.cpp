#include "migrate/records.h"

#include <algorithm>
#include <ctime>
#include <fstream>

#include "base/file.h"
#include "base/text.h"
#include "base/time.h"

namespace sluice::migrate {
namespace {

constexpr Seconds kDay = Seconds{24} * 60 * 60;
// slurmdbd holds a whole answer in memory, so recent history is asked for in pieces.
constexpr Seconds kPiece = 30 * kDay;
constexpr int kPieces = 60;

// The last is never a user's text.
constexpr std::string_view kJobColumns =
    "JobID,JobIDRaw,JobName,User,UID,Group,GID,Account,Partition,QOS,WCKey,Reservation,State,ExitCode,DerivedExitCode,"
    "Submit,Eligible,Start,End,Suspended,Timelimit,NodeList,NTasks,ReqTRES,AllocTRES,UserCPU,SystemCPU,MaxRSS,AveCPU,"
    "AveRSS,MaxVMSize,MaxDiskRead,MaxDiskWrite,MaxPages,Comment,AdminComment,Constraints,WorkDir,Priority";
// Those that the usual list leaves out. An old release may not know the later ones.
constexpr std::string_view kMoreQosColumns[] = {"GrpJobsAccrue", "MaxJobsAccruePU",  "MaxJobsAccruePA",  "MinPrioThres",
                                                "LimitFactor",   "MaxTRESRunMinsPU", "MaxTRESRunMinsPA", "Description"};

// sacct does not quote, so a name or comment with a line break spreads its job over several lines.
Result<> append_jobs(const Slurm& slurm, const std::string& piece, std::ofstream& all) {
  const auto columns = static_cast<std::size_t>(std::ranges::count(kJobColumns, ',')) + 1;
  std::ifstream lines(piece);
  std::string record;
  for (std::string line; std::getline(lines, line);) {
    record += line;
    if (cut_at(record, slurm.delimiter()).size() < columns) {
      record += ' ';
    } else {
      all << std::exchange(record, {}) << '\n';
    }
  }
  if (!record.empty() || lines.bad()) return fail("the answer of Slurm's sacct is cut short");
  return all.flush() ? Result<>() : fail_errno(slurm.scratch_file("jobs"));
}

std::string sacct_time(Instant time) {
  std::tm parts{};
  const std::time_t seconds = time;
  ::localtime_r(&seconds, &parts);
  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &parts));
  return text;
}

Result<std::string> export_jobs(const Slurm& slurm, Instant since, Instant now) {
  auto path = slurm.scratch_file("jobs");
  const auto piece = slurm.scratch_file("piece");
  std::ofstream all(path);
  all << join(split_copy(kJobColumns), slurm.delimiter()) << '\n';
  Instant start = std::max(since, 2 * kDay);
  for (int left = kPieces; left >= 0; --left) {
    const Instant end = now + 1 - left * kPiece;
    if (end <= start) continue;
    // The pieces overlap, in case a local time comes twice.
    std::vector<std::string> command{"sacct",
                                     "-aDPn",
                                     "--noconvert",
                                     "--local",
                                     "--delimiter=" + slurm.delimiter(),
                                     "-o",
                                     std::string(kJobColumns),
                                     "-S",
                                     sacct_time(start - kDay / 12),
                                     "-E",
                                     left == 0 ? "now+1minutes" : sacct_time(end)};
    SLUICE_TRY(slurm.ask_into(piece, command));
    SLUICE_TRY(append_jobs(slurm, piece, all));
    // A job that ended before it became eligible shows only to one who names its state.
    command.emplace_back("--state=CA,DL,F");
    SLUICE_TRY(slurm.ask_into(piece, command));
    SLUICE_TRY(append_jobs(slurm, piece, all));
    start = end;
  }
  return path;
}

Result<> export_qos(const Slurm& slurm, std::vector<std::string>& paths) {
  const auto keep = [&](std::string_view table) {
    std::string text;
    for (const auto line : split(table, "\n")) {
      const auto cells = cut_at(line, "|");
      text += join(std::vector<std::string>(cells.begin(), cells.end()), slurm.delimiter()) + '\n';
    }
    return text;
  };
  const auto save = [&](const std::string& text) {
    return replace_file(paths.emplace_back(slurm.scratch_file(format("qos-{}", paths.size()))), text, 0600,
                        Durability::ProcessCrash);
  };
  const auto usual = slurm.ask({"sacctmgr", "-P", "show", "qos"});
  SLUICE_TRY(usual ? save(keep(*usual)) : fail(usual.error()));
  for (const auto column : kMoreQosColumns) {
    const auto table = slurm.ask({"sacctmgr", "-Pn", "show", "qos", format("format=Name,{}", column)});
    if (!table && describe(table.error()).contains("Unknown field")) continue;
    if (!table) return fail(table.error());
    auto text = format("Name{}{}\n", slurm.delimiter(), column);
    for (const auto line : split(*table, "\n")) {
      if (const auto [name, value] = split_once(line, '|'); value)
        text += format("{}{}{}\n", name, slurm.delimiter(), *value);
    }
    SLUICE_TRY(save(text));
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> export_records(const Slurm& slurm, Instant since, Instant now) {
  std::vector<std::string> paths{slurm.scratch_file("accounts")};
  SLUICE_TRY(slurm.ask({"sacctmgr", "dump", std::string(slurm.setting("ClusterName")), "file=" + paths.front()}));
  SLUICE_TRY(export_qos(slurm, paths));
  auto jobs = export_jobs(slurm, since, now);
  if (!jobs) return fail(jobs.error());
  paths.push_back(std::move(*jobs));
  return paths;
}

}  // namespace sluice::migrate
