#pragma once

#include <termios.h>

#include <optional>

#include "wire/step_spec.h"

namespace sluice::cli {

// Nothing unless `fd` is a terminal.
std::optional<wire::TerminalSize> terminal_size(int fd);

// Puts a terminal's modes back as it found them. It does nothing for another kind of descriptor.
class TerminalModes {
 public:
  explicit TerminalModes(int fd);
  ~TerminalModes() { restore(); }
  TerminalModes(const TerminalModes&) = delete;
  TerminalModes& operator=(const TerminalModes&) = delete;

  // Every byte goes to the task's own terminal, Ctrl-C too.
  void make_raw() const;
  void restore() const;

 private:
  int fd_;
  std::optional<termios> saved_;
};

// A closed standard stream would be taken for the next socket that is opened.
void open_standard_streams();

}  // namespace sluice::cli
