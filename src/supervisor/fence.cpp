#include "supervisor/fence.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdint>

#include "supervisor/raw_syscall.h"

namespace sluice::supervisor {

long Fence::join_groups() const {
  for (const std::string& path : group_files) {
    const long file = raw_call(SYS_openat, AT_FDCWD, path.c_str(), O_WRONLY | O_CLOEXEC);
    if (file < 0) return file;
    const long written = raw_call(SYS_write, file, "0", 1);
    raw_call(SYS_close, file);
    if (written < 0) return written;
  }
  return 0;
}

long Fence::join_namespaces() const {
  if (const long error = mounts ? raw_call(SYS_setns, mounts.get(), CLONE_NEWNS) : 0) return error;
  return users ? raw_call(SYS_setns, users.get(), CLONE_NEWUSER) : 0;
}

long Fence::lend_pids() const { return pids ? raw_call(SYS_setns, pids.get(), CLONE_NEWPID) : 0; }

void Fence::restore_pids() const {
  if (pids) raw_call(SYS_setns, own_pids.get(), CLONE_NEWPID);
}

#if defined(__x86_64__)
// libc has no clone3(). The child has a new stack, so it must never return from here.
long Fence::clone_inside(int (*enter)(void*), void* argument, char* stack, std::size_t stack_bytes) const {
  clone_args request{.flags = CLONE_VM | CLONE_INTO_CGROUP,
                     .exit_signal = SIGCHLD,
                     .stack = reinterpret_cast<std::uintptr_t>(stack),
                     .stack_size = stack_bytes,
                     .cgroup = static_cast<std::uint64_t>(group_folder.get())};
  long result = SYS_clone3;
  register auto* function asm("r8") = enter;
  register void* parameter asm("r9") = argument;
  asm volatile(
      "syscall\n"
      "test %%rax, %%rax\n"
      "jnz 1f\n"
      "xor %%ebp, %%ebp\n"
      "mov %%r9, %%rdi\n"
      "call *%%r8\n"
      "hlt\n"
      "1:"
      : "+a"(result)
      : "D"(&request), "S"(sizeof request), "r"(function), "r"(parameter)
      : "rcx", "r11", "cc", "memory");
  return result;
}
#else
long Fence::clone_inside(int (*)(void*), void*, char*, std::size_t) const { return -ENOSYS; }
#endif

}  // namespace sluice::supervisor
