"""programs.py [NAME [fixed]]: small Python programs for the doctor, named as in timing.cuh."""

import contextlib
import datetime
import fcntl
import importlib
import logging
import os
import sys
import tempfile
import time
import timeit

FIXED = len(sys.argv) > 2
PROGRAMS = {}


def program(name, *packages):
    """The program gets its packages as arguments."""

    def add(function):
        PROGRAMS[name] = (function, packages or ("torch",))

    return add


def show(seconds):
    print(f"{1e6 * seconds:.2f} us")


def warm_matrix(torch):
    a = torch.randn(4096, 4096, device="cuda")
    for _ in range(2):
        (a @ a).sum().item()
    return a


@program("no-sync.time")
def _(torch):
    a = warm_matrix(torch)
    start = time.time()
    a @ a
    if FIXED:
        torch.cuda.synchronize()
    show(time.time() - start)


@program("no-sync.datetime")
def _(torch):
    a = warm_matrix(torch)
    start = datetime.datetime.now(tz=datetime.timezone.utc)
    a @ a
    if FIXED:
        torch.cuda.synchronize()
    stop = datetime.datetime.now(tz=datetime.timezone.utc)
    show((stop - start).total_seconds())


@program("no-sync.timeit")
def _(torch):
    a = warm_matrix(torch)
    wait = torch.cuda.synchronize if FIXED else lambda: None
    show(timeit.timeit(lambda: (a @ a, wait()), number=5))  # It starts and stops a clock.


@program("no-sync.context-manager")
def _(torch):
    @contextlib.contextmanager
    def timer():
        start = time.perf_counter()
        yield
        if FIXED:
            torch.cuda.synchronize()
        show(time.perf_counter() - start)

    a = warm_matrix(torch)
    with timer():
        a @ a


@program("no-sync.cupy", "cupy")
def _(cupy):
    a = cupy.ones((4096, 4096), dtype="float32")
    (a @ a).get()
    start = time.perf_counter()
    a @ a
    if FIXED:
        cupy.cuda.Device().synchronize()
    show(time.perf_counter() - start)


@program("no-sync.jax", "jax")
def _(jax):
    a = jax.numpy.ones((8192, 8192))
    square = jax.jit(lambda a: a @ a)
    square(a).block_until_ready()
    start = time.perf_counter()
    result = square(a)
    if FIXED:
        result.block_until_ready()
    show(time.perf_counter() - start)
    result.block_until_ready()


@program("earlier-work.unfinished-warm-up")
def _(torch):
    a = warm_matrix(torch)
    for _ in range(3):
        a @ a
    if FIXED:
        torch.cuda.synchronize()
    start = time.perf_counter()
    a @ a
    torch.cuda.synchronize()
    show(time.perf_counter() - start)


@program("other-stream.pytorch")
def _(torch):
    other = torch.cuda.Stream()
    with torch.cuda.stream(other):
        a = warm_matrix(torch)
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record(other if FIXED else None)
    with torch.cuda.stream(other):
        a @ a
    stop.record(other if FIXED else None)
    torch.cuda.synchronize()
    show(start.elapsed_time(stop) / 1e3)


@program("first-launch.triton", "torch", "triton")
def _(torch, triton):
    global tl  # Triton looks for it there.
    tl = triton.language

    @triton.jit
    def twice(pointer):
        offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        tl.store(pointer + offsets, 2 * tl.load(pointer + offsets))

    x = torch.zeros(1 << 30, device="cuda")
    if FIXED:
        twice[(x.numel() // 1024,)](x)
    torch.cuda.synchronize()
    start = time.perf_counter()
    twice[(x.numel() // 1024,)](x)
    torch.cuda.synchronize()
    show(time.perf_counter() - start)


@program("first-launch.cudnn-autotuning")
def _(torch):
    torch.backends.cudnn.benchmark = True
    weight = torch.randn(256, 256, 3, 3, device="cuda")
    small, large = (torch.randn(32, 256, side, side, device="cuda") for side in (64, 128))
    torch.conv2d(large if FIXED else small, weight)
    torch.conv2d(large if FIXED else small, weight)
    torch.cuda.synchronize()
    start = time.perf_counter()
    torch.conv2d(large, weight)
    torch.cuda.synchronize()
    show(time.perf_counter() - start)


@program("repeated-setup.fft-plan", "cupy")
def _(cupy):
    cupy.fft.config.get_plan_cache().set_size(16 if FIXED else 0)
    signals = cupy.ones((1 << 16, 4096), dtype="complex64")
    cupy.fft.fft(signals)
    cupy.cuda.Device().synchronize()
    for _ in range(5):
        start = time.perf_counter()
        cupy.fft.fft(signals)
        cupy.cuda.Device().synchronize()
        show(time.perf_counter() - start)


@program("launch-bound.pytorch")
def _(torch):
    x = torch.zeros(1 << 26 if FIXED else 1, device="cuda").add_(1)
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(100):
        x.add_(1)
    torch.cuda.synchronize()
    show(time.perf_counter() - start)


@program("correct.training-with-a-progress-bar", "torch", "tqdm")
def _(torch, tqdm):
    a = warm_matrix(torch)
    weight = torch.randn_like(a, requires_grad=True)
    for step in tqdm.trange(10):
        logging.getLogger(__name__).warning("%s: step %d", time.time(), step)
        start = time.perf_counter()
        (a @ weight).sum().backward()
        torch.cuda.synchronize()
        show(time.perf_counter() - start)


@program("correct.laps")
def _(torch):
    a = warm_matrix(torch)
    last = time.perf_counter()
    for _ in range(10):
        (a @ a).sum().item()
        now = time.perf_counter()
        show(now - last)
        last = now


@program("correct.pytorch-events")
def _(torch):
    a = warm_matrix(torch)
    pairs = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(10)]
    for start, stop in pairs:
        start.record()
        a @ a
        stop.record()
    torch.cuda.synchronize()
    for start, stop in pairs:
        show(start.elapsed_time(stop) / 1e3)


@program("correct.pytorch-graph")
def _(torch):
    x = torch.zeros(1, device="cuda").add_(1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(1000):
            x.add_(1)
    graph.replay()
    torch.cuda.synchronize()
    start = time.perf_counter()
    graph.replay()
    torch.cuda.synchronize()
    show(time.perf_counter() - start)


@program("correct.do-bench", "torch", "triton.testing")
def _(torch, testing):
    a = torch.randn(4096, 4096, device="cuda")
    print(testing.do_bench(lambda: a @ a), "ms")


@program("correct.pytorch-benchmark", "torch", "torch.utils.benchmark")
def _(torch, benchmark):
    a = torch.randn(4096, 4096, device="cuda")
    print(benchmark.Timer("a @ a", globals={"a": a}).timeit(10).median, "s")


@program("correct.cupy-benchmark", "cupy", "cupyx.profiler")
def _(cupy, profiler):
    a = cupy.ones((4096, 4096), dtype="float32")
    print(profiler.benchmark(cupy.matmul, (a, a), n_repeat=10))


@program("correct.cupy-events", "cupy")
def _(cupy):
    a = cupy.ones((4096, 4096), dtype="float32")
    a @ a
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    a @ a
    stop.record()
    stop.synchronize()
    show(cupy.cuda.get_elapsed_time(start, stop) / 1e3)


if len(sys.argv) == 1:
    print(*PROGRAMS, sep="\n")
else:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    function, packages = PROGRAMS[sys.argv[1]]
    modules = [importlib.import_module(package) for package in packages]
    # Imports are slow, so the tests start several programs at once. Only one may use the GPU.
    fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_EX)
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        function(*modules)
