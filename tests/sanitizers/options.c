// Built in, since scenarios clear the environment and daemons have no standard error.
#define LOG "log_exe_name=1:log_path=" REPORTS "/report"

// LeakSanitizer stops a process with ptrace, which fails once the process has changed its user.
const char* __asan_default_options(void) { return LOG ":detect_leaks=0:handle_abort=1"; }
const char* __ubsan_default_options(void) { return LOG ":print_stacktrace=1"; }
const char* __tsan_default_options(void) { return LOG ":die_after_fork=0"; }
