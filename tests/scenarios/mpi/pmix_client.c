/* A PMIx client. Each rank shares a value, and prints what it knows of the next rank. The argument varies that:
 *   collect  the fence carries the values        direct  they are fetched when they are wanted
 *   large    as collect, with 3 MB a rank        pairs   ranks fence in pairs
 *   abort    the last rank calls PMIx_Abort      leave   the last rank exits before the fence
 *   hold     after the fence, print the session's folder and wait for standard input to end */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void must(pmix_status_t status, const char* what) {
  if (status == PMIX_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", what, PMIx_Error_string(status));
  exit(1);
}

static pmix_value_t* get(pmix_proc_t process, pmix_rank_t rank, const char* key) {
  pmix_value_t* value;
  process.rank = rank;
  must(PMIx_Get(&process, key, NULL, 0, &value), key);
  return value;
}

/* Bytes that do not compress. */
static pmix_byte_object_t noise(unsigned seed, size_t size) {
  pmix_byte_object_t object = {malloc(size), size};
  for (size_t i = 0; i < size; ++i) object.bytes[i] = (char)(rand_r(&seed) >> 8);
  return object;
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "collect";
#define MODE(name) (strcmp(mode, name) == 0)
  pmix_proc_t self;
  must(PMIx_Init(&self, NULL, 0), "PMIx_Init");
  const unsigned size = get(self, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE)->data.uint32;
  const unsigned next = MODE("pairs") ? self.rank ^ 1 : (self.rank + 1) % size;
  if (self.rank == size - 1 && MODE("abort")) PMIx_Abort(7, "out of luck", NULL, 0);
  if (self.rank == size - 1 && (MODE("abort") || MODE("leave"))) return 0;

  const size_t bytes = MODE("large") ? 3000000 : 100;
  pmix_value_t shared = {.type = PMIX_BYTE_OBJECT, .data.bo = noise(self.rank, bytes)};
  must(PMIx_Put(PMIX_GLOBAL, "shared", &shared), "PMIx_Put");
  must(PMIx_Commit(), "PMIx_Commit");
  pmix_info_t collect = {0};
  const bool wanted = !MODE("direct");
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &wanted, PMIX_BOOL);
  pmix_proc_t pair[2] = {self, self};
  pair[0].rank &= ~1U;
  pair[1].rank |= 1U;
  must(PMIx_Fence(MODE("pairs") ? pair : NULL, MODE("pairs") ? 2 : 0, &collect, 1), "PMIx_Fence");

  const pmix_byte_object_t got = get(self, next, "shared")->data.bo;
  if (MODE("hold")) {
    puts(get(self, PMIX_RANK_WILDCARD, PMIX_TMPDIR)->data.string);
    fflush(stdout);
    while (getchar() != EOF) continue;
  } else {
    printf("%u of %u, with %s: %u is task %u on %s, and its value is %s\n", self.rank, size,
           get(self, PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS)->data.string, next,
           get(self, next, PMIX_LOCAL_RANK)->data.uint16, get(self, next, PMIX_HOSTNAME)->data.string,
           got.size == bytes && memcmp(got.bytes, noise(next, bytes).bytes, bytes) == 0 ? "right" : "wrong");
  }
  must(PMIx_Fence(NULL, 0, NULL, 0), "PMIx_Fence");
  must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
  return 0;
}
