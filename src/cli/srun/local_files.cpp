#include "cli/srun/local_files.h"

#include <fcntl.h>

#include <cerrno>

#include "base/text.h"

namespace sluice::cli {
namespace {

Result<> open_unless_open(UniqueFd& fd, std::string_view stream, const std::string& path, int flags) {
  if (fd || path.empty()) return {};
  const auto open = [&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666); };
  fd.reset(open());
  if (!fd && errno == ENOENT && (flags & O_CREAT) != 0) {
    // As for a file on a node. If this fails, so does the second try.
    std::ignore = make_folders(std::string(folder_of(path)), 0777);
    fd.reset(open());
  }
  return fd ? Result<>() : fail_errno(format("Could not open {} file {}", stream, printable(path)));
}

}  // namespace

Result<> LocalFiles::open(const std::string& input, const std::string& output, const std::string& error) {
  constexpr int kWriting = O_WRONLY | O_CREAT | O_APPEND;
  SLUICE_TRY(open_unless_open(input_, "stdin", input, O_RDONLY));
  SLUICE_TRY(open_unless_open(output_, "stdout", output, kWriting));
  return open_unless_open(error_, "stderr", error, kWriting);
}

Result<> LocalFiles::open_fixed(const wire::StepSpec& spec) {
  const auto fixed_path = [](const wire::StreamSpec& stream) {
    const bool fixed = stream.route == wire::Route::Srun && stream.pattern.find_first_of("%\\") == std::string::npos;
    return fixed ? stream.pattern : "";
  };
  return open(fixed_path(spec.input), fixed_path(spec.output), fixed_path(spec.error));
}

Result<> LocalFiles::open_rest(const wire::StepLayout& layout) {
  SLUICE_TRY(open(layout.input_path, layout.output_path, layout.error_path));
  for (const auto* fd : {&output_, &error_}) {
    // A pipe or a device cannot be emptied, and need not be.
    if (*fd && !layout.append && ::ftruncate(fd->get(), 0) != 0 && errno != EINVAL) {
      return fail_errno("Could not empty the output file");
    }
  }
  return {};
}

}  // namespace sluice::cli
