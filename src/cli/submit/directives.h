// The options that a batch script carries in its comments, as words for sbatch's command line.
#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/job_options.h"

namespace sluice::cli {

using LineWords = std::vector<std::string>;

// The words of each line of `script` that starts with `marker`. Blanks separate them, quotes group them, a backslash
// protects the next character, and "#" starts a comment.
std::expected<std::vector<LineWords>, Refusal> directive_lines(std::string_view script, std::string_view marker);

// The #SBATCH lines before the first command: a list for each component, so at least one.
std::expected<std::vector<LineWords>, Refusal> read_sbatch_directives(std::string_view script);

struct ForeignDirectives {
  LineWords words;
  std::optional<std::uint32_t> umask;
};

// The #PBS and #BSUB lines of the whole script, translated.
std::expected<ForeignDirectives, Refusal> read_foreign_directives(std::string_view script);

}  // namespace sluice::cli
