/* The interface of SPANK plugins, as Sluice offers it. docs/spank.md says when each function is called.
 *
 * It matches the interface that Slurm documents in source, but not in binary: build each plugin against this file. */
#ifndef SLUICE_SLURM_SPANK_H
#define SLUICE_SLURM_SPANK_H

/* NOLINTBEGIN: this is C, with the names that plugins use. */
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
#define SPANK_EXPORT extern "C" __attribute__((visibility("default")))
extern "C" {
#else
#define SPANK_EXPORT __attribute__((visibility("default")))
#endif

/* The release of Slurm whose interface this is. */
#define SLURM_VERSION_NUM(major, minor, micro) (((major) << 16) + ((minor) << 8) + (micro))
#define SLURM_VERSION_NUMBER SLURM_VERSION_NUM(26, 5, 3)
#define SLURM_VERSION_MAJOR(number) (((number) >> 16) & 0xff)
#define SLURM_VERSION_MINOR(number) (((number) >> 8) & 0xff)
#define SLURM_VERSION_MICRO(number) ((number) & 0xff)

#define SLURM_SUCCESS 0
#define SLURM_ERROR (-1)

/* Values of S_JOB_STEPID. */
#define SLURM_INTERACTIVE_STEP 0xfffffffau
#define SLURM_BATCH_SCRIPT 0xfffffffbu
#define SLURM_EXTERN_CONT 0xfffffffcu
#define SLURM_PENDING_STEP 0xfffffffdu

/* Every plugin has this once. It tells Sluice that the plugin was built against this file. */
#define SLUICE_SPANK_INTERFACE 0x534c0001u
#define SPANK_PLUGIN(name, version)                                    \
  SPANK_EXPORT const char plugin_name[] = #name;                       \
  SPANK_EXPORT const char plugin_type[] = "spank";                     \
  SPANK_EXPORT const unsigned plugin_version = SLUICE_SPANK_INTERFACE; \
  SPANK_EXPORT const unsigned spank_plugin_version = version;

typedef struct spank_handle* spank_t;

typedef enum spank_err {
  ESPANK_SUCCESS = 0,
  ESPANK_ERROR = 3000,
  ESPANK_BAD_ARG,
  ESPANK_NOT_TASK,
  ESPANK_ENV_EXISTS,
  ESPANK_ENV_NOEXIST,
  ESPANK_NOSPACE,
  ESPANK_NOT_REMOTE,
  ESPANK_NOEXIST,
  ESPANK_NOT_EXECD,
  ESPANK_NOT_AVAIL,
  ESPANK_NOT_LOCAL,
  /* For `int slurm_spank_init_failure_mode`, which a plugin may define. */
  ESPANK_NODE_FAILURE,
  ESPANK_JOB_FAILURE
} spank_err_t;

typedef enum spank_context {
  S_CTX_ERROR,
  S_CTX_LOCAL,     /* srun */
  S_CTX_REMOTE,    /* A step or a batch script, on its node. */
  S_CTX_ALLOCATOR, /* sbatch, salloc and scrontab */
  S_CTX_SLURMD,    /* While the node daemon runs. */
  S_CTX_JOB_SCRIPT /* Beside a job's prolog or epilog. */
} spank_context_t;

/* What spank_get_item() can tell, with its further arguments. */
typedef enum spank_item {
  S_JOB_ID = 100,           /* uint32_t* */
  S_JOB_STEPID,             /* uint32_t* */
  S_JOB_ARRAY_ID,           /* uint32_t*; 0 outside an array. */
  S_JOB_ARRAY_TASK_ID,      /* uint32_t* */
  S_SLURM_RESTART_COUNT,    /* uint32_t* */
  S_JOB_UID,                /* uid_t* */
  S_JOB_GID,                /* gid_t* */
  S_JOB_SUPPLEMENTARY_GIDS, /* gid_t**, int* */
  S_JOB_ARGV,               /* int*, char*** */
  S_JOB_ENV,                /* char***; a copy. */
  S_JOB_NNODES,             /* uint32_t* */
  S_JOB_NODEID,             /* uint32_t* */
  S_JOB_TOTAL_TASK_COUNT,   /* uint32_t* */
  S_JOB_LOCAL_TASK_COUNT,   /* uint32_t* */
  S_JOB_NCPUS,              /* uint16_t*; on this node. */
  S_JOB_ALLOC_CORES,        /* char**, as "0-3,8" */
  S_JOB_ALLOC_MEM,          /* uint64_t*, in megabytes. */
  S_STEP_CPUS_PER_TASK,     /* uint32_t* */
  S_STEP_ALLOC_CORES,       /* char** */
  S_STEP_ALLOC_MEM,         /* uint64_t* */
  S_TASK_ID,                /* int*; on this node. */
  S_TASK_GLOBAL_ID,         /* uint32_t* */
  S_TASK_PID,               /* pid_t* */
  S_TASK_EXIT_STATUS,       /* int*, as from wait(). */
  S_JOB_PID_TO_GLOBAL_ID,   /* pid_t, uint32_t* */
  S_JOB_PID_TO_LOCAL_ID,    /* pid_t, uint32_t* */
  S_JOB_LOCAL_TO_GLOBAL_ID, /* uint32_t, uint32_t* */
  S_JOB_GLOBAL_TO_LOCAL_ID, /* uint32_t, uint32_t* */
  S_SLURM_VERSION,          /* char**, and so the next three. */
  S_SLURM_VERSION_MAJOR,
  S_SLURM_VERSION_MINOR,
  S_SLURM_VERSION_MICRO
} spank_item_t;

/* A plugin defines any of these. `argv` has its words from plugstack.conf. */
typedef int(spank_f)(spank_t spank, int argc, char* argv[]);
#pragma GCC visibility push(default)
spank_f slurm_spank_init, slurm_spank_init_post_opt, slurm_spank_local_user_init, slurm_spank_user_init,
    slurm_spank_task_init_privileged, slurm_spank_task_init, slurm_spank_task_post_fork, slurm_spank_task_exit,
    slurm_spank_exit, slurm_spank_job_prolog, slurm_spank_job_epilog, slurm_spank_slurmd_exit;

#define SPANK_OPTION_MAXLEN 75

typedef int (*spank_opt_cb_f)(int val, const char* optarg, int remote);

struct spank_option {
  char* name;
  char* arginfo;
  char* usage;
  int has_arg; /* 0, 1, or 2 for an optional argument. */
  int val;
  spank_opt_cb_f cb;
};

/* A plugin may define this table in place of calling spank_option_register(). sbatch and salloc do not read it. */
extern struct spank_option spank_options[];
#define SPANK_OPTIONS_TABLE_END {0, 0, 0, 0, 0, 0}

spank_context_t spank_context(void);
/* 1 in S_CTX_REMOTE, else 0; negative for a bad handle. */
int spank_remote(spank_t spank);
int spank_symbol_supported(const char* symbol);
const char* spank_strerror(spank_err_t error);

spank_err_t spank_get_item(spank_t spank, spank_item_t item, ...);

/* Only from slurm_spank_init. */
spank_err_t spank_option_register(spank_t spank, struct spank_option* option);
spank_err_t spank_option_getopt(spank_t spank, struct spank_option* option, char** argument);

/* The job's variables, in S_CTX_REMOTE. */
spank_err_t spank_getenv(spank_t spank, const char* name, char* buffer, int size);
spank_err_t spank_setenv(spank_t spank, const char* name, const char* value, int overwrite);
spank_err_t spank_unsetenv(spank_t spank, const char* name);

/* Variables for the job's prologs and epilogs, which get them as SPANK_NAME. In S_CTX_LOCAL and S_CTX_ALLOCATOR. */
spank_err_t spank_job_control_getenv(spank_t spank, const char* name, char* buffer, int size);
spank_err_t spank_job_control_setenv(spank_t spank, const char* name, const char* value, int overwrite);
spank_err_t spank_job_control_unsetenv(spank_t spank, const char* name);

/* Puts words before the task's command. Only from slurm_spank_task_init and slurm_spank_task_init_privileged. */
spank_err_t spank_prepend_task_argv(spank_t spank, int argc, const char* argv[]);

void slurm_error(const char* format, ...) __attribute__((format(printf, 1, 2)));
void slurm_info(const char* format, ...) __attribute__((format(printf, 1, 2)));
void slurm_verbose(const char* format, ...) __attribute__((format(printf, 1, 2)));
void slurm_debug(const char* format, ...) __attribute__((format(printf, 1, 2)));
void slurm_debug2(const char* format, ...) __attribute__((format(printf, 1, 2)));
void slurm_debug3(const char* format, ...) __attribute__((format(printf, 1, 2)));
/* A line for the user, as it is. */
void slurm_spank_log(const char* format, ...) __attribute__((format(printf, 1, 2)));
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
