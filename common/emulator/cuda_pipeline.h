// Asynchronous copies to shared memory. The destination holds poison until the thread waits for the
// copy, so a missing or a wrong wait gives a wrong result.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t newest_groups);
// NOLINTEND(bugprone-reserved-identifier)
