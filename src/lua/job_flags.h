// The numbers in which Slurm's scripts see a job's choices.
#pragma once

#include <cstdint>
#include <string_view>

namespace sluice::lua {

struct Constant {
  const char* name;
  std::int64_t value;
};

constexpr std::int64_t kSharedForce = 0x8000;
constexpr Constant kSharings[] = {{"JOB_SHARED_NONE", 0},
                                  {"JOB_SHARED_OK", 1},
                                  {"JOB_SHARED_USER", 2},
                                  {"JOB_SHARED_MCS", 3},
                                  {"JOB_SHARED_TOPO", 4}};

constexpr std::int64_t kKillOnInvalid = 1;
constexpr std::int64_t kKeepOnInvalid = 2;
constexpr std::int64_t kEnforceBinding = 16;
constexpr std::int64_t kSpread = 256;
constexpr std::int64_t kUseMinNodes = 512;
constexpr std::int64_t kDisableBinding = 524288;
constexpr Constant kJobFlags[] = {{"KILL_INV_DEP", kKillOnInvalid},       {"NO_KILL_INV_DEP", kKeepOnInvalid},
                                  {"GRES_ENFORCE_BIND", kEnforceBinding}, {"SPREAD_JOB", kSpread},
                                  {"USE_MIN_NODES", kUseMinNodes},        {"GRES_DISABLE_BIND", kDisableBinding}};

// In the order of Frequency::Level.
constexpr std::int64_t kFrequencyLevels[] = {0, 0x80000001, 0x80000002, 0x80000004, 0x80000003};
constexpr Constant kGovernors[] = {{"conservative", 0x88000000}, {"ondemand", 0x84000000},  {"performance", 0x82000000},
                                   {"powersave", 0x81000000},    {"userspace", 0x80800000}, {"schedutil", 0x80400000}};

struct MailType {
  std::string_view word;  // Of --mail-type.
  const char* constant;
  std::int64_t bit;
};

constexpr MailType kMailTypes[] = {
    {"ARRAY_TASKS", "MAIL_ARRAY_TASKS", 512},
    {"INVALID_DEPEND", "MAIL_INVALID_DEPEND", 1024},
    {"BEGIN", "MAIL_JOB_BEGIN", 1},
    {"END", "MAIL_JOB_END", 2},
    {"FAIL", "MAIL_JOB_FAIL", 4},
    {"REQUEUE", "MAIL_JOB_REQUEUE", 8},
    {"STAGE_OUT", "MAIL_JOB_STAGE_OUT", 256},
    {"TIME_LIMIT_50", "MAIL_JOB_TIME50", 128},
    {"TIME_LIMIT_80", "MAIL_JOB_TIME80", 64},
    {"TIME_LIMIT_90", "MAIL_JOB_TIME90", 32},
    {"TIME_LIMIT", "MAIL_JOB_TIME100", 16},
};

}  // namespace sluice::lua
