#include "documents/exit_code.h"

#include <array>
#include <string>

#include "base/signals.h"

namespace sluice::documents {

const render::Object<ExitStatus>& exit_code_schema() {
  using namespace render;
  using E = const ExitStatus&;
  static const Object<ExitStatus> schema{
      "process_exit_code_verbose",
      {
          {"status", "How it ended", Names{"INVALID,PENDING,SUCCESS,ERROR,SIGNALED,CORE_DUMPED"},
           [](E e) { return std::array{e.signal != 0 ? "SIGNALED"
                                       : e.code != 0 ? "ERROR"
                                                     : "SUCCESS"}; }},
          {"return_code", "Its exit code, unless a signal ended it",
           [](E e) { return e.signal != 0 ? Number() : Number(e.code); }},
          {"signal.id", "The signal that ended it",
           [](E e) { return e.signal != 0 ? Number16(e.signal) : Number16(); }},
          {"signal.name", "That signal's name",
           [](E e) { return e.signal != 0 ? signal_name(static_cast<int>(e.signal)) : std::string(); }},
      }};
  return schema;
}

}  // namespace sluice::documents
