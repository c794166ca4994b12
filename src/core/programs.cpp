#include "core/programs.h"

#include <algorithm>

#include "core/hooks.h"
#include "wire/codec.h"
#include "wire/programs.h"

namespace sluice::core {
namespace {

constexpr std::string_view kPrefix = "program/";

void run_stored(State& state, const std::string& name, wire::StoredProgram stored) {
  ++state.hooks->stored_programs[stored.label];
  const auto forget = [name, label = stored.label](State& later, const ProgramResult&) {
    --later.hooks->stored_programs[label];
    later.batch.named.push_back({name});
  };
  run_program(state, {std::move(stored.label), std::move(stored.program), forget, name, std::move(stored.chain)});
}

}  // namespace

void run_program(State& state, ProgramCall call) {
  state.effects.programs.push_back(std::make_shared<const ProgramCall>(std::move(call)));
}

void run_program_surely(State& state, std::string label, SiteProgram program, std::string chain) {
  if (state.hooks->stored_programs[label] >= kMaxStoredPrograms) {
    return state.note("{} is left out once: {} of its runs are waiting", label, kMaxStoredPrograms);
  }
  // Names sort in the order of their making.
  const auto name =
      format("{}{:08x}{:08x}-{}", kPrefix, state.counters.epoch, ++state.hooks->programs_numbered, state.now);
  wire::StoredProgram stored{std::move(label), std::move(program), std::move(chain)};
  state.batch.named.push_back({name, wire::encode(stored)});
  run_stored(state, name, std::move(stored));
}

Result<> restore_programs(State& state, const std::vector<NamedRecord>& stored) {
  std::vector<const NamedRecord*> programs;
  for (const auto& record : stored) {
    if (record.name.starts_with(kPrefix)) programs.push_back(&record);
  }
  std::ranges::sort(programs, {}, &NamedRecord::name);
  for (const NamedRecord* record : programs) {
    auto program = wire::decode<wire::StoredProgram>(record->bytes);
    if (!program) return fail(program.error());
    run_stored(state, record->name, std::move(*program));
  }
  return {};
}

}  // namespace sluice::core
