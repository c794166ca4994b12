#include "store/archive_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/file.h"
#include "base/text.h"
#include "store/store.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::store::Archive);

namespace sluice::store {
namespace {

constexpr std::string_view kFormatName = "Sluice archive ";
constexpr std::string_view kFirstLine = "Sluice archive 1\n";
constexpr std::size_t kDigestBytes = 32;
constexpr std::size_t kMaxFileBytes = 256 << 20;
// Each record may touch a page of its own in the index of names.
constexpr std::uint64_t kRecordsPerEdit = 128;

// Unlike format_instant(), it does not follow SLURM_TIME_FORMAT.
std::string stamp(Instant instant) {
  const std::time_t time = instant;
  std::tm parts{};
  std::array<char, 64> text{};
  ::localtime_r(&time, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%T", &parts)};
}

}  // namespace

void Archive::cover(Instant from, Instant to) {
  begin = end == 0 ? from : std::min(begin, from);
  end = std::max(end, to);
}

HistoryEdit& Parcel::next_edit() { return records++ % kRecordsPerEdit == 0 ? edits.emplace_back() : edits.back(); }

Result<std::string> write_archive(const std::string& folder, const Archive& archive) {
  SLUICE_TRY(make_folders(folder, 0700));
  const auto stem = resolve_path(folder, format("{}_{}_table_archive_{}_{}", archive.cluster, archive.table,
                                                stamp(archive.begin), stamp(archive.end)));
  auto path = stem;
  struct stat status{};
  for (int copy = 2; ::lstat(path.c_str(), &status) == 0; ++copy) path = format("{}.{}", stem, copy);
  const auto body = wire::encode(archive);
  SLUICE_TRY(replace_file(path, format("{}{}{}", kFirstLine, digest_of(body), body), 0600, Durability::PowerLoss));
  return path;
}

Result<Archive> read_archive(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail_errno(path);
  if (!S_ISREG(status.st_mode)) return fail(format("{} is not a regular file", path));
  const auto bytes = read_file(path, kMaxFileBytes);
  if (!bytes) return fail(bytes.error());
  std::string_view rest = *bytes;
  if (!rest.starts_with(kFirstLine)) {
    return fail(format("{} is {}", path,
                       rest.starts_with(kFormatName) ? "an archive in a format that this release does not know"
                                                     : "not an archive of Sluice's"));
  }
  rest.remove_prefix(kFirstLine.size());
  if (rest.size() < kDigestBytes || digest_of(rest.substr(kDigestBytes)) != rest.substr(0, kDigestBytes)) {
    return fail(format("{} is cut short or damaged", path));
  }
  return wire::decode<Archive>(rest.substr(kDigestBytes));
}

}  // namespace sluice::store
