"""Times one matrix multiplication correctly, in each of four frameworks."""

import time

import cupy
import cupyx.profiler
import jax
import torch
import triton.testing

# listing: pytorch
a = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
for _ in range(3):  # The warm-up.
    b = a @ a
torch.cuda.synchronize()  # Otherwise the clock also waits for the warm-up.
start = time.perf_counter()
for _ in range(10):
    b = a @ a
torch.cuda.synchronize()  # Otherwise the clock stops before the GPU does.
print(f"PyTorch: {(time.perf_counter() - start) / 10 * 1e3:.2f} ms")
# end of listing

# listing: triton
ms = triton.testing.do_bench(lambda: a @ a, return_mode="median")
print(f"Triton's do_bench: {ms:.2f} ms")
# end of listing

# listing: cupy
x = cupy.random.rand(4096, 4096, dtype="float32")
times = cupyx.profiler.benchmark(cupy.matmul, (x, x), n_repeat=20)
print(f"CuPy: {times.gpu_times.mean() * 1e3:.2f} ms")
# end of listing

# listing: jax
y = jax.random.normal(jax.random.key(0), (8192, 8192), "bfloat16")
square = jax.jit(lambda y: y @ y)
for _ in range(3):  # The first call compiles it.
    z = square(y)
z.block_until_ready()
start = time.perf_counter()
for _ in range(10):
    z = square(y)
z.block_until_ready()
print(f"JAX: {(time.perf_counter() - start) / 10 * 1e3:.2f} ms")
# end of listing
