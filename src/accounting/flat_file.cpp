#include "accounting/flat_file.h"

#include <algorithm>
#include <optional>

#include "accounting/listing.h"
#include "accounting/record_keys.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kHeading =
    "# Accounts, for sacctmgr load. Each line has a title, a name and its settings:\n"
    "#   Account - 'physics':Description='the physics department':Fairshare=10:GrpTRES=cpu=100\n"
    "# Accounts and users belong to the Parent that was last named, which must be defined before.\n";

// A colon also occurs inside bare values: in 1:00:00, and in gres/gpu:a100=2.
bool continues_value(std::string_view value, std::string_view rest) {
  const auto last_entry = value.substr(value.rfind(',') + 1);
  const auto next = rest.substr(0, rest.find_first_of(":#"));
  const bool in_time = parse_number<std::uint32_t>(trim(next)).has_value() && !value.contains('=');
  return in_time || (istarts_with(last_entry, "gres/") && !last_entry.contains('='));
}

// Takes a name or a value from the start of `rest`, with the colon that ends it.
Result<std::string_view> take_value(std::string_view& rest) {
  rest = trim(rest);
  std::string_view value;
  if (rest.starts_with('\'') || rest.starts_with('"')) {
    // Slurm writes an apostrophe as it is, so only a quote before the next setting closes the text.
    auto end = rest.find(rest.front(), 1);
    const auto closes = [&] {
      return std::string_view(":#").contains((std::string(trim(rest.substr(end + 1, 80))) + ':')[0]);
    };
    while (end != kNowhere && !closes()) end = rest.find(rest.front(), end + 1);
    if (end == kNowhere) return fail("a quote is not closed");
    value = rest.substr(1, end - 1);
    rest = trim(rest.substr(end + 1));
  } else {
    auto end = rest.find_first_of(":#");
    while (end != kNowhere && rest[end] == ':' && continues_value(rest.substr(0, end), rest.substr(end + 1))) {
      end = rest.find_first_of(":#", end + 1);
    }
    value = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end, rest.size()));
  }
  rest = rest.starts_with(':') ? trim(rest.substr(1)) : rest;
  if (rest.starts_with('#')) rest = {};
  return value;
}

Result<std::vector<Term>> take_terms(std::string_view rest) {
  std::vector<Term> terms;
  while (!rest.empty()) {
    const auto mark = rest.find_first_of("=:");
    if (mark == kNowhere || rest[mark] == ':') {
      return fail(
          format("'{}' is not of the form KEY=VALUE", printable(rest.substr(0, std::min<std::size_t>(mark, 80)))));
    }
    const auto key = rest.substr(0, mark);
    rest.remove_prefix(mark + 1);
    const auto value = take_value(rest);
    if (!value) return fail(value.error());
    // Slurm's word for what is not set.
    if (*value != "(null)") terms.push_back(make_term(key, *value));
  }
  return terms;
}

std::optional<Term> extract(std::vector<Term>& terms, std::string_view spellings) {
  const auto found = std::ranges::find_if(terms, [&](const Term& term) { return spells(spellings, term.key); });
  if (found == terms.end()) return std::nullopt;
  Term term = std::move(*found);
  terms.erase(found);
  return term;
}

class Parser {
 public:
  explicit Parser(std::string_view cluster) : other_cluster_(cluster) {}

  Result<> read(std::string_view line, std::uint32_t number) {
    auto [title, rest] = split_once(line, '-');
    title = trim(title);
    const auto name = rest ? take_value(*rest) : fail("it is not of the form TITLE - NAME:KEY=VALUE");
    if (!name) return fail(name.error());
    auto terms = take_terms(*rest);
    if (!terms) return fail(terms.error());
    AccountChange change{AccountChange::Verb::Ensure, {}, {.names = {std::string(*name)}}, std::move(*terms), number};
    if (iequals(title, "QOS")) return add_qos(std::move(change));
    if (iequals(title, "Cluster")) return add_cluster(std::move(change));
    if (!iequals(title, "Parent") && !iequals(title, "Account") && !iequals(title, "User")) {
      return fail(format("'{}' is none of QOS, Cluster, Parent, Account and User", printable(title.substr(0, 80))));
    }
    if (file_.cluster.empty()) return fail("the Cluster line must come first");
    if (iequals(title, "Parent")) {
      parent_ = *name;
      return change.set.empty() ? Result<>() : fail("a Parent line takes no settings");
    }
    change.where.clusters = {file_.cluster};
    if (iequals(title, "Account")) {
      change.entity = Entity::Account;
      change.set.push_back({.key = "Parent", .value = parent_});
    } else {
      change.entity = Entity::User;
      change.where.accounts = {parent_};
      if (auto partition = extract(change.set, "Pa/rtition")) change.where.partitions = {std::move(partition->value)};
    }
    file_.changes.push_back(std::move(change));
    return {};
  }

  FlatFile finish() && {
    file_.changes.insert(file_.changes.end(), preemptions_.begin(), preemptions_.end());
    return std::move(file_);
  }

 private:
  Result<> add_qos(AccountChange change) {
    change.entity = Entity::Qos;
    // It may name a QOS of a later line.
    if (auto preempt = extract(change.set, "Pre/empt")) preemptions_.emplace_back(change).set = {std::move(*preempt)};
    file_.changes.push_back(std::move(change));
    return {};
  }

  Result<> add_cluster(AccountChange change) {
    if (!file_.cluster.empty()) return fail("a file describes only one cluster");
    change.entity = Entity::Cluster;
    if (!other_cluster_.empty()) change.where.names = {other_cluster_};
    file_.cluster = change.where.names.front();
    if (file_.cluster.empty()) return fail("the cluster has no name");
    file_.changes.push_back(std::move(change));
    return {};
  }

  std::string other_cluster_;
  std::string parent_{kRootName};
  FlatFile file_;
  std::vector<AccountChange> preemptions_;
};

template <class Record>
std::string settings_of(const Directory& directory, const Record& record) {
  std::string text;
  for (const auto& key : keys_of<Record>()) {
    const auto value = key.dump(record, directory);
    if (!value.empty()) text += format(":{}={}", full_name(key.spellings), value);
  }
  return text;
}

std::string line_of(const Directory& directory, const Association& association) {
  if (association.user.empty()) {
    return format("Account - {}{}{}\n", quoted(association.account),
                  settings_of(directory, *directory.find_account(association.account)),
                  settings_of(directory, association));
  }
  std::vector<std::string> wckeys;
  for (const auto* wckey : directory.wckeys_of(association.user)) {
    if (wckey->cluster == association.cluster) wckeys.push_back(wckey->name);
  }
  return format("User - {}{}{}{}{}\n", quoted(association.user),
                association.partition.empty() ? "" : ":Partition=" + quoted(association.partition),
                settings_of(directory, *directory.find_user(association.user)),
                wckeys.empty() ? "" : ":WCKeys=" + quoted(join(wckeys)), settings_of(directory, association));
}

void dump_children(const Directory& directory, const Association& parent, std::string& text) {
  std::vector<const Association*> children;
  for (const auto id : directory.children(parent.id)) children.push_back(directory.association(id));
  if (children.empty()) return;
  sort_as_tree(directory, children);
  text += format("Parent - {}\n", quoted(parent.account));
  for (const auto* child : children) text += line_of(directory, *child);
  for (const auto* child : children) dump_children(directory, *child, text);
}

}  // namespace

Result<FlatFile> parse_flat_file(std::string_view text, std::string_view cluster) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return fail("it is in UTF-16; save it as UTF-8");
  if (text.contains('\0')) return fail("it has NUL bytes, so it is not text in UTF-8");
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Parser parser(cluster);
  const char line_end = text.contains('\n') ? '\n' : '\r';
  std::uint32_t number = 0;
  for (std::optional<std::string_view> rest = text; rest;) {
    const auto [line, after] = split_once(*rest, line_end);
    rest = after;
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    if (const auto read = parser.read(trim(line), number); !read) {
      return fail(format("line {}: {}", number, read.error().detail));
    }
  }
  auto file = std::move(parser).finish();
  if (file.changes.empty()) return fail("it defines nothing");
  return file;
}

std::string dump_cluster(const Directory& directory, ClusterId cluster) {
  std::string text(kHeading);
  for (const auto& qos : directory.all_qos()) {
    if (qos && !qos->deleted) text += format("QOS - {}{}\n", quoted(qos->name), settings_of(directory, *qos));
  }
  const auto& top = *directory.find_association(kRootName, {}, {}, cluster);
  const auto& record = *directory.cluster(cluster);
  text +=
      format("Cluster - {}{}{}\n", quoted(record.name), settings_of(directory, record), settings_of(directory, top));
  dump_children(directory, top, text);
  return text;
}

}  // namespace sluice::accounting
