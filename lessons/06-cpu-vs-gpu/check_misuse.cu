#include "host_pointers.cuh"
#include "testing/testing.cuh"

TEST_CASE("host pointers give a fault and no sum, unless the GPU can reach pageable memory") {
  NEEDS_GPU();
  const bool can_reach = stopwatch::device_attribute(cudaDevAttrPageableMemoryAccess) != 0;
  OnHost host(sum_job({33, 17}));
  const Outcome outcome = add_through_host_pointers(host);
  CHECK(outcome.at_wait == (can_reach ? cudaSuccess : cudaErrorIllegalAddress));
  CHECK(outcome.fault.empty() == can_reach);
}
