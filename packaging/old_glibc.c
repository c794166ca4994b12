// What the programs and their libraries use of a newer C library than glibc 2.28. Only make-package compiles it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// "Perhaps not" is always safe.
char __libc_single_threaded = 0;

typedef void Constructor(int, char**, char**);

static void run_constructors(int argc, char** argv, char** environment) {
  const struct link_map* program = _r_debug.r_map;
  Constructor** list = NULL;
  size_t count = 0;
  for (const ElfW(Dyn)* entry = program->l_ld; entry->d_tag != DT_NULL; ++entry) {
    const ElfW(Addr) address = program->l_addr + entry->d_un.d_ptr;
    if (entry->d_tag == DT_INIT) ((Constructor*)address)(argc, argv, environment);
    if (entry->d_tag == DT_INIT_ARRAY) list = (Constructor**)address;
    if (entry->d_tag == DT_INIT_ARRAYSZ) count = entry->d_un.d_val / sizeof *list;
  }
  for (size_t index = 0; index < count; ++index) list[index](argc, argv, environment);
}

// Before 2.34, a program had to pass the function that runs its constructors.
int __libc_start_main(void* main, int argc, char** argv, Constructor* init, void* fini, void* loader_fini,
                      void* stack) {
  __typeof__(__libc_start_main)* next = dlsym(RTLD_NEXT, "__libc_start_main");
  return next(main, argc, argv, init ? init : run_constructors, fini, loader_fini, stack);
}

static int find_in_object(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  struct dl_find_object* found = data;
  const ElfW(Addr) wanted = (ElfW(Addr))found->dlfo_map_start;
  ElfW(Addr) start = -1, end = 0, frames = 0;
  int has_it = 0;
  for (const ElfW(Phdr)* part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; ++part) {
    const ElfW(Addr) first = object->dlpi_addr + part->p_vaddr, last = first + part->p_memsz;
    if (part->p_type == PT_GNU_EH_FRAME) frames = first;
    if (part->p_type != PT_LOAD) continue;
    has_it |= first <= wanted && wanted < last;
    start = first < start ? first : start;
    end = last > end ? last : end;
  }
  if (has_it) {
    *found = (struct dl_find_object){
        .dlfo_map_start = (void*)start, .dlfo_map_end = (void*)end, .dlfo_eh_frame = (void*)frames};
  }
  return has_it;
}

// Exceptions unwind through it.
int _dl_find_object(void* address, struct dl_find_object* found) {
  found->dlfo_map_start = address;
  return dl_iterate_phdr(find_in_object, found) ? 0 : -1;
}

// On 64-bit Linux the kernel's struct stat is the library's.
int fstatat(int folder, const char* path, struct stat* status, int flags) {
  return syscall(SYS_newfstatat, folder, path, status, flags);
}
int stat(const char* path, struct stat* status) { return fstatat(AT_FDCWD, path, status, 0); }
int lstat(const char* path, struct stat* status) { return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }
int fstat(int fd, struct stat* status) { return syscall(SYS_fstat, fd, status); }
int fstatat64(int folder, const char* path, struct stat64* status, int flags) {
  return fstatat(folder, path, (struct stat*)status, flags);
}
int stat64(const char* path, struct stat64* status) { return stat(path, (struct stat*)status); }
int lstat64(const char* path, struct stat64* status) { return lstat(path, (struct stat*)status); }
int fstat64(int fd, struct stat64* status) { return fstat(fd, (struct stat*)status); }

int mknodat(int folder, const char* path, mode_t mode, dev_t device) {
  return syscall(SYS_mknodat, folder, path, mode, device);
}
int mknod(const char* path, mode_t mode, dev_t device) { return mknodat(AT_FDCWD, path, mode, device); }

pid_t gettid(void) { return syscall(SYS_gettid); }

int close_range(unsigned first, unsigned last, int flags) { return syscall(SYS_close_range, first, last, flags); }

// It runs between fork and exec, so it allocates nothing.
void closefrom(int first) {
  if (close_range(first, UINT_MAX, 0) == 0) return;
  const int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
  if (listing < 0) {
    for (long fd = first, end = sysconf(_SC_OPEN_MAX); fd < end; ++fd) close(fd);
    return;
  }
  struct Entry {
    uint64_t inode, offset;
    unsigned short length;
    char type, name[];
  };
  _Alignas(struct Entry) char entries[1024];
  for (long size; (size = syscall(SYS_getdents64, listing, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size; at += ((struct Entry*)(entries + at))->length) {
      const char* name = ((struct Entry*)(entries + at))->name;
      if (*name != '.' && atoi(name) >= first && atoi(name) != listing) close(atoi(name));
    }
  }
  close(listing);
}

void arc4random_buf(void* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(getrandom((char*)bytes + done, size - done, 0));
    if (count < 0) abort();
    done += count;
  }
}

uint32_t arc4random(void) {
  uint32_t number;
  arc4random_buf(&number, sizeof number);
  return number;
}

// For Kerberos and LDAP, which libpq and libcurl bring. These had other names, in a library that no command should
// load.
static void* resolver_function(const char* old_name) {
  void* library = dlopen("libresolv.so.2", RTLD_NOW);
  if (library == NULL) abort();
  void* function = dlsym(library, old_name);
  return function ? function : dlsym(library, old_name + strlen("__"));
}
#define RESOLVER(name) ((__typeof__(name)*)resolver_function("__" #name))

int res_nsearch(void* state, const char* name, int class, int type, unsigned char* answer, int size) {
  return RESOLVER(res_nsearch)(state, name, class, type, answer, size);
}
int res_query(const char* name, int class, int type, unsigned char* answer, int size) {
  return RESOLVER(res_query)(name, class, type, answer, size);
}
int dn_expand(const void* message, const void* end, const void* packed, char* name, int size) {
  return RESOLVER(dn_expand)(message, end, packed, name, size);
}

const char* strerrordesc_np(int error) { return strerror(error); }

// The wait follows the wall clock, so setting that back lengthens it.
int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const struct timespec* deadline) {
  const long second = 1000000000;
  struct timespec now, wall;
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &wall);
  const long nanoseconds = second + wall.tv_nsec + deadline->tv_nsec - now.tv_nsec;
  wall.tv_sec += deadline->tv_sec - now.tv_sec + nanoseconds / second - 1;
  wall.tv_nsec = nanoseconds % second;
  return pthread_cond_timedwait(condition, mutex, &wall);
}
