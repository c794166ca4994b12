// What `sluice logs` says to `sluice serve-output`, after ServeOutput. The answers are FromJob: FromPlace with a file's
// position and its next bytes, Error, and in the end StepEnded.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sluice::wire {

struct OutputFile {
  std::string path;
  std::uint64_t offset = 0;
};

struct ReadOutput {
  std::vector<OutputFile> files;
  bool follow = false;  // Until the next frame, whatever that is.
  // If set, the one answer has an OutputWindow of the first file, with at most so many of its last bytes. `follow` then
  // only says that the file may be yet to come.
  std::uint64_t last_bytes = 0;
};

struct OutputWindow {
  std::uint64_t offset = 0;
  std::string bytes;
};

}  // namespace sluice::wire
