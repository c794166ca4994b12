// The eBPF program that keeps a group of version 2 from some devices.
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

#include "base/file.h"
#include "confine/limits.h"

namespace sluice::confine {
namespace {

constexpr int kMinorBits = 20;
constexpr std::uint8_t kVerdict = BPF_REG_0;
constexpr std::uint8_t kRequest = BPF_REG_1;
constexpr std::uint8_t kAsked = BPF_REG_2;
constexpr std::uint8_t kScratch = BPF_REG_3;

class Program {
 public:
  void load(std::uint8_t to, std::size_t offset) {
    add(BPF_LDX | BPF_MEM | BPF_W, to, kRequest, static_cast<std::int16_t>(offset), 0);
  }
  void compute(std::uint8_t operation, std::uint8_t to, std::int32_t value) {
    add(BPF_ALU64 | operation | BPF_K, to, 0, 0, value);
  }
  void append_field(std::size_t offset, int bits) {
    compute(BPF_LSH, kAsked, bits);
    load(kScratch, offset);
    add(BPF_ALU64 | BPF_OR | BPF_X, kAsked, kScratch, 0, 0);
  }
  void deny_if_asked(std::uint32_t kind, std::uint32_t number) {
    // NOLINTNEXTLINE(misc-redundant-expression): two of the kernel's names are 0
    add(BPF_LD | BPF_DW | BPF_IMM, kScratch, 0, 0, static_cast<std::int32_t>(number));
    add(0, 0, 0, 0, static_cast<std::int32_t>(kind));
    add(BPF_JMP | BPF_JNE | BPF_X, kAsked, kScratch, 2, 0);
    answer(false);
  }
  void answer(bool allowed) {
    compute(BPF_MOV, kVerdict, allowed ? 1 : 0);
    add(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
  }
  const std::vector<bpf_insn>& code() const { return code_; }

 private:
  void add(int operation, std::uint8_t to, std::uint8_t from, std::int16_t offset, std::int32_t value) {
    code_.push_back({static_cast<std::uint8_t>(operation), to, from, offset, value});
  }

  std::vector<bpf_insn> code_;
};

// One comparison for each device, so the kernel checks it in linear time however many there are.
Program program_for(std::span<const Device> denied) {
  Program program;
  program.load(kAsked, offsetof(bpf_cgroup_dev_ctx, access_type));
  program.compute(BPF_AND, kAsked, 0xffff);
  program.append_field(offsetof(bpf_cgroup_dev_ctx, major), 32 - kMinorBits);
  program.append_field(offsetof(bpf_cgroup_dev_ctx, minor), kMinorBits);
  for (const Device& device : denied) {
    program.deny_if_asked(device.is_block ? BPF_DEVCG_DEV_BLOCK : BPF_DEVCG_DEV_CHAR,
                          device.major << kMinorBits | device.minor);
  }
  program.answer(true);
  return program;
}

}  // namespace

// It asks for no log, so none can be too small.
Result<> deny_devices(const std::string& group, std::span<const Device> denied) {
  const Program program = program_for(denied);
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
  request.insn_cnt = program.code().size();
  request.insns = reinterpret_cast<std::uintptr_t>(program.code().data());
  request.license = reinterpret_cast<std::uintptr_t>("");
  const UniqueFd loaded(static_cast<int>(::syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request)));
  if (!loaded) return fail_errno("cannot load the filter of devices");

  const UniqueFd folder(::open(group.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return fail_errno(group);
  std::memset(&request, 0, sizeof request);
  request.target_fd = folder.get();
  request.attach_bpf_fd = loaded.get();
  request.attach_type = BPF_CGROUP_DEVICE;
  request.attach_flags = BPF_F_ALLOW_MULTI;
  if (::syscall(SYS_bpf, BPF_PROG_ATTACH, &request, sizeof request) != 0)
    return fail_errno("cannot attach the filter of devices");
  return {};
}

}  // namespace sluice::confine
