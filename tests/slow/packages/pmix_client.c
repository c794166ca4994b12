#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS || PMIx_Fence(NULL, 0, NULL, 0) != PMIX_SUCCESS) return 1;
  printf("rank %u\n", self.rank);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}
