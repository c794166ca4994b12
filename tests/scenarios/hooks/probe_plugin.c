/* A SPANK plugin that notes each call in the file that its first argument names.
 * PROBE=MOOD:FUNCTION:CONTEXT, in the job's variables or as the second argument, makes that call fail, crash, exit,
 * hang or flood. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

SPANK_PLUGIN(probe, 1)
#ifdef BLAME_JOB
int slurm_spank_init_failure_mode = ESPANK_JOB_FAILURE;
#endif

static const char* colour = "none";

static int take_colour(int value, const char* argument, int remote) {
  colour = argument;
  return strcmp(argument, "plaid") == 0 ? -1 : 0;
}

static struct spank_option colour_option = {"probe-colour", "NAME", "the tasks' colour", 1, 0, take_colour};
static struct spank_option mood_option = {"probe-mood", "MOOD", "as PROBE", 1, 0, NULL};
static struct spank_option root_option = {"probe-root", "FOLDER", "the tasks' root folder", 1, 0, NULL};
struct spank_option spank_options[] = {{"probe-nice", "LEVEL", "runs tasks under nice", 2, 0, NULL},
                                       SPANK_OPTIONS_TABLE_END};

static const char* context(void) {
  switch (spank_context()) {
    case S_CTX_LOCAL: return "local";
    case S_CTX_REMOTE: return "remote";
    case S_CTX_ALLOCATOR: return "allocator";
    case S_CTX_SLURMD: return "slurmd";
    case S_CTX_JOB_SCRIPT: return "job_script";
    default: return "error";
  }
}

static int recurse(volatile char* above) {
  volatile char frame[4096] = {*above};
  return frame[0] != 0 ? recurse(frame) + frame[1] : 0;
}

static int overflow_stack(void) {
  setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  return recurse("x");
}

static int misbehave(spank_t spank, const char* function, char* site_mood) {
  char wanted[100], own[100] = "", *mood = site_mood != NULL ? site_mood : getenv("PROBE");
  if (spank_remote(spank) && spank_getenv(spank, "PROBE", own, sizeof own) == ESPANK_SUCCESS) mood = own;
  if (spank_context() == S_CTX_JOB_SCRIPT) spank_option_getopt(spank, &mood_option, &mood);
  snprintf(wanted, sizeof wanted, ":%s:%s", function, context());
  if (mood == NULL || strchr(mood, ':') == NULL || strcmp(strchr(mood, ':'), wanted) != 0) return 0;
  if (strncmp(mood, "crash", 5) == 0) return overflow_stack();
  if (strncmp(mood, "exit", 4) == 0) exit(0);
  if (strncmp(mood, "hang", 4) == 0) pause();
  for (int line = 0; strncmp(mood, "flood", 5) == 0 && line < 5000; ++line) slurm_error("probe: %060d", line);
  slurm_error("probe: out of sorts");
  return -1;
}

static int note(spank_t spank, char* words[], const char* function, const char* detail) {
  const int file = open(words[0], O_WRONLY | O_APPEND | O_CLOEXEC);
  dprintf(file, "%s %s %s%s\n", context(), function, geteuid() == 0 ? "root" : "user", detail);
  if (geteuid() == 0 && getenv("UNWANTED") != NULL) dprintf(file, "%s has a variable of the user's\n", context());
  close(file);
  return misbehave(spank, function, words[1]);
}

static uint32_t number(spank_t spank, spank_item_t item) {
  uint32_t value = 0;
  return spank_get_item(spank, item, &value) == ESPANK_SUCCESS ? value : 999;
}

#define HOOK(name) int slurm_spank_##name(spank_t spank, int count, char* words[])
#define NOTE(name, ...)                             \
  char detail[500];                                 \
  snprintf(detail, sizeof detail, " " __VA_ARGS__); \
  return note(spank, words, #name, detail)

HOOK(init) {
  spank_option_register(spank, &colour_option);
  spank_option_register(spank, &mood_option);
  spank_option_register(spank, &root_option);
  return note(spank, words, "init", "");
}

HOOK(init_post_opt) {
  spank_job_control_setenv(spank, "COLOUR", colour, 1);
  NOTE(init_post_opt, "colour=%s", colour);
}

HOOK(local_user_init) {
  int argc = 0;
  char** argv = NULL;
  spank_get_item(spank, S_JOB_ARGV, &argc, &argv);
  setenv("FROM_SRUN", "yes", 1);
  NOTE(local_user_init, "job=%u tasks=%u argv=%s+%d", number(spank, S_JOB_ID), number(spank, S_JOB_TOTAL_TASK_COUNT),
       argv[0], argc - 1);
}

HOOK(user_init) {
  spank_setenv(spank, "COLOUR", colour, 1);
  spank_unsetenv(spank, "UNWANTED");
  if (strcmp(colour, "loud") == 0) slurm_spank_log("probe: a word for the user");
  NOTE(user_init, "job=%u step=%d nodes=%u here=%u", number(spank, S_JOB_ID), (int)number(spank, S_JOB_STEPID),
       number(spank, S_JOB_NNODES), number(spank, S_JOB_LOCAL_TASK_COUNT));
}

HOOK(task_post_fork) { NOTE(task_post_fork, "task=%u", number(spank, S_TASK_GLOBAL_ID)); }

HOOK(task_init_privileged) {
  char* root = NULL;
  const int result = note(spank, words, "task_init_privileged", "");
  if (spank_option_getopt(spank, &root_option, &root) == ESPANK_SUCCESS && chroot(root) != 0) return -1;
  return result;
}

HOOK(task_init) {
  char* level = NULL;
  if (spank_option_getopt(spank, &spank_options[0], &level) == ESPANK_SUCCESS) {
    spank_prepend_task_argv(spank, 3, (const char*[]){"nice", "-n", level != NULL ? level : "1"});
  }
  NOTE(task_init, "own_pid=%d", (pid_t)number(spank, S_TASK_PID) == getpid());
}

HOOK(task_exit) { NOTE(task_exit, "status=%d", WEXITSTATUS(number(spank, S_TASK_EXIT_STATUS))); }
HOOK(exit) { return note(spank, words, "exit", ""); }

HOOK(job_prolog) {
  char* given = "none";
  spank_option_getopt(spank, &colour_option, &given);
  NOTE(job_prolog, "job=%u colour=%s", number(spank, S_JOB_ID), given != NULL ? given : "none");
}

HOOK(job_epilog) { NOTE(job_epilog, "job=%u", number(spank, S_JOB_ID)); }
HOOK(slurmd_exit) { return note(spank, words, "slurmd_exit", ""); }
