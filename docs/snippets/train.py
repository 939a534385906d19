import time

import torch

a = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
for _ in range(3):
    b = a @ a
torch.cuda.synchronize()

start = time.time()
for _ in range(10):
    b = a @ a
seconds = (time.time() - start) / 10
print(f"{2 * 8192**3 / seconds / 1e12:.0f} TFLOP/s")
