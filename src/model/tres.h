// Trackable resources (TRES): what jobs are charged for and limits are set on.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice {

// In the order of Slurm's ids.
enum class TresType : std::uint8_t {
  Cpu,
  Memory,  // In megabytes, as are VirtualMemory, FileSystem and BurstBuffer.
  Energy,
  Node,
  Billing,
  FileSystem,
  VirtualMemory,
  Pages,
  Gres,
  License,
  BurstBuffer,
  Interconnect,
};

struct Tres {
  TresType type = TresType::Cpu;
  std::string name;  // What follows the slash: "disk", "gpu", "gpu:a100", "ansys".
  auto operator<=>(const Tres&) const = default;
};

struct TresCount {
  Tres tres;
  std::uint64_t count = 0;
  bool operator==(const TresCount&) const = default;
};

// Ascending by `tres`, without repeats. What is absent is not set, which for a limit differs from 0.
using TresList = std::vector<TresCount>;

// What "-1" reads as.
constexpr std::uint64_t kClearedTres = ~std::uint64_t{0};

std::optional<std::uint64_t> find_count(const TresList& list, TresType type, std::string_view name = {});
inline std::optional<std::uint64_t> find_count(const TresList& list, const Tres& tres) {
  return find_count(list, tres.type, tres.name);
}
// The entry's count, which is made with 0 if need be.
std::uint64_t& count_of(TresList& list, const Tres& tres);
void add_to(TresList& sum, const TresList& part);
// Adds the entries of `fallback` that `list` lacks.
void fill_gaps(TresList& list, const TresList& fallback);

bool is_size(TresType type);
std::string_view type_name(TresType type);  // "mem"
// "cpu", "Mem", "gres/gpu:a100", "license/ansys"
std::optional<Tres> parse_tres(std::string_view text);
std::string to_string(const Tres& tres);
// "cpu=4,mem=2G,gres/gpu=-1". The error's detail names the piece that is wrong.
Result<TresList> parse_tres_list(std::string_view text);

enum class TresOrder : std::uint8_t {
  ByName,  // sacct and sacctmgr
  ById,    // scontrol, squeue and sshare
};
enum class TresSizes : std::uint8_t { WithUnits, Plain };
std::string to_string(const TresList& list, TresOrder order = TresOrder::ByName,
                      TresSizes sizes = TresSizes::WithUnits);

// Those that every cluster tracks, with the ids 1 to 8.
const std::vector<Tres>& standard_tres();

}  // namespace sluice
