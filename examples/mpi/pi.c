/* Each rank integrates its share of 4 / (1 + x^2) from 0 to 1. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  const int slices = 1000000;
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  double share = 0, pi = 0;
  for (int slice = rank; slice < slices; slice += size) {
    const double x = (slice + 0.5) / slices;
    share += 4 / (1 + x * x) / slices;
  }
  MPI_Reduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks make pi %.9f\n", size, pi);
  return MPI_Finalize();
}
