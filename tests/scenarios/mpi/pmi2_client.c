/* Uses each part of libpmi2. With the argument "abort" or "leave", the last rank does that instead of entering the
 * fence. */
#include <pmi2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) \
  if ((call) != PMI2_SUCCESS) return fprintf(stderr, "failed: %s\n", #call), 1

int main(int argc, char** argv) {
  int spawned, size, rank, appnum, found, length, place, places;
  char key[PMI2_MAX_KEYLEN], value[PMI2_MAX_VALLEN], job[64], port[64], mapping[64], left[16], right[16];
  MUST(PMI2_Init(&spawned, &size, &rank, &appnum));
  MUST(PMI2_Job_GetId(job, sizeof job));
  if (argc > 1 && rank == size - 1) return strcmp(argv[1], "abort") == 0 ? PMI2_Abort(1, "out of\nluck") : 0;

  sprintf(key, "key-%d", rank);
  sprintf(value, "a;b = %d;", rank);
  MUST(PMI2_KVS_Put(key, value));
  if (rank == 0) MUST(PMI2_Nameserv_publish("oracle", NULL, "delphi"));
  MUST(PMI2_KVS_Fence());
  MUST(PMI2_Nameserv_lookup("oracle", NULL, port, sizeof port));
  sprintf(key, "key-%d", (rank + 1) % size);
  MUST(PMI2_KVS_Get(job, PMI2_ID_NULL, key, value, sizeof value, &length));
  MUST(PMI2_Info_GetJobAttr("PMI_process_mapping", mapping, sizeof mapping, &found));

  int neighbours[64], count;
  char own[16], leader[16];
  sprintf(own, "%d", rank);
  MUST(PMI2_Info_GetNodeAttrIntArray("localRanks", neighbours, 64, &count, &found));
  if (rank == neighbours[0]) MUST(PMI2_Info_PutNodeAttr("leader", own));
  MUST(PMI2_Info_GetNodeAttr("leader", leader, sizeof leader, &found, 1));
  MUST(PMIX_Ring(own, &place, &places, left, right, sizeof left));

  printf("%d of %d: next '%s', leader %s, ring %s<%d>%s, %s, %s\n", rank, size, value, leader, left, place, right, port,
         mapping);
  return PMI2_Finalize();
}
