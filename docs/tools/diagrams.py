"""The pictures that explain an idea. They show no measurements."""

from __future__ import annotations

from collections.abc import Callable

from svg import (
    BLACK,
    BLUE,
    GRAY,
    LIGHT_BLUE,
    LIGHT_GRAY,
    LIGHT_ORANGE,
    MARGIN,
    ORANGE,
    WHITE,
    WIDTH,
    Canvas,
)

# A part of a timeline: its start and end (0 to 100), its label, and its color.
Span = tuple[float, float, str, str]


def timeline_x(time: float) -> float:
    return 92 + time * (WIDTH - MARGIN - 92) / 100


def text_color_on(fill: str) -> str:
    return WHITE if fill in (BLUE, GRAY) else BLACK


def timeline(canvas: Canvas, name: str, spans: list[Span]) -> None:
    y = canvas.bottom + 6
    canvas.text(MARGIN, y + 13, name)
    canvas.line([(timeline_x(0), y + 13), (timeline_x(100), y + 13)], LIGHT_GRAY)
    for start, end, words, fill in spans:
        left, right = timeline_x(start), timeline_x(end)
        canvas.box(left, y, right - left, 26, fill, GRAY)
        canvas.text((left + right) / 2, y + 13, words, text_color_on(fill), "middle")
    canvas.bottom = y + 26


def interval(canvas: Canvas, start: float, end: float, words: str) -> None:
    """Marks a period of time below a timeline. The label is aligned with its start or its end."""
    y, left, right = canvas.bottom + 12, timeline_x(start), timeline_x(end)
    canvas.line([(left, y - 8), (left, y), (right, y), (right, y - 8)], ORANGE, 2)
    if start < 50:
        canvas.text(left, y + 13, words)
    else:
        canvas.text(right, y + 13, words, anchor="end")
    canvas.bottom = y + 20


def heading(canvas: Canvas, words: str) -> None:
    canvas.paragraph(words, bold=True, gap=16)


def key(canvas: Canvas, entries: dict[str, str]) -> None:
    """Says what each color means."""
    canvas.bottom += 12
    for fill, words in entries.items():
        canvas.box(MARGIN, canvas.bottom + 2, 10, 14, fill, GRAY)
        canvas.text(MARGIN + 18, canvas.bottom + 9, words)
        canvas.bottom += 19


def launch_and_synchronize() -> Canvas:
    canvas = Canvas("A kernel launch is asynchronous")
    canvas.paragraph(
        "The launch returns before the kernel has finished. Time runs from left to right."
        " At t0 and t1, the host reads its clock.",
        GRAY,
    )
    launch: list[Span] = [(0, 6, "t0", LIGHT_ORANGE), (6, 19, "launch", LIGHT_GRAY)]
    kernel: list[Span] = [(17, 92, "kernel", BLUE)]

    heading(canvas, "Wrong: without synchronization")
    timeline(canvas, "host (CPU)", [*launch, (19, 25, "t1", LIGHT_ORANGE)])
    timeline(canvas, "GPU", kernel)
    interval(canvas, 3, 22, "t1 - t0 measures only the launch overhead")

    heading(canvas, "Correct: synchronize before reading the clock again")
    synchronize: Span = (19, 94, "cudaDeviceSynchronize() blocks the host", LIGHT_GRAY)
    timeline(canvas, "host (CPU)", [*launch, synchronize, (94, 100, "t1", LIGHT_ORANGE)])
    timeline(canvas, "GPU", kernel)
    interval(canvas, 3, 97, "t1 - t0 includes the whole kernel")
    return canvas


def events() -> Canvas:
    def host_calls(t: float) -> list[Span]:
        return [
            (t, t + 16, "record start", LIGHT_ORANGE),
            (t + 16, t + 34, "launch kernel", LIGHT_GRAY),
            (t + 34, t + 50, "record stop", LIGHT_ORANGE),
        ]

    def start(t: float) -> Span:
        return t, t + 8, "start", LIGHT_ORANGE

    def kernel_and_stop(t: float) -> list[Span]:
        return [(t, t + 15, "kernel", BLUE), (t + 15, t + 23, "stop", LIGHT_ORANGE)]

    canvas = Canvas("Two events measure everything between them")
    canvas.paragraph(
        "The host only adds an event to the GPU's queue. The GPU records a timestamp when it"
        " reaches the event. Time runs from left to right.",
        GRAY,
    )
    heading(canvas, "On an idle GPU, the start event runs before the kernel is launched")
    timeline(canvas, "host (CPU)", host_calls(0))
    timeline(canvas, "GPU", [start(12), (20, 34, "idle", WHITE), *kernel_and_stop(34)])
    interval(canvas, 16, 53, "measured: idle time (launch overhead) + kernel")

    heading(canvas, "A delay kernel keeps the GPU busy while the host queues the work")
    timeline(canvas, "host (CPU)", [(0, 17, "launch delay", LIGHT_GRAY), *host_calls(17)])
    delay: Span = (15, 69, "delay kernel", LIGHT_BLUE)
    timeline(canvas, "GPU", [delay, start(69), *kernel_and_stop(77)])
    interval(canvas, 73, 96, "measured: kernel + a small timer overhead")
    return canvas


def chunks() -> Canvas:
    def stages(start: float, length: float) -> list[Span]:
        parts = [("H2D", LIGHT_ORANGE), ("kernel", BLUE), ("D2H", LIGHT_GRAY)]
        return [
            (start + k * length, start + (k + 1) * length, name, fill)
            for k, (name, fill) in enumerate(parts)
        ]

    canvas = Canvas("Streams let transfers overlap with kernels")
    canvas.paragraph(
        "H2D is a host-to-device transfer, and D2H is a device-to-host transfer. Time runs from"
        " left to right.",
        GRAY,
    )
    heading(canvas, "All the data at once: each stage starts when the previous one ends")
    timeline(canvas, "stream 1", stages(0, 33))
    heading(canvas, "The same data in three chunks, with one stream per chunk")
    for k in range(3):
        timeline(canvas, f"stream {k + 1}", stages(11 * k, 11))
    interval(canvas, 55, 99, "time saved")
    canvas.paragraph(
        "This needs pinned (page-locked) host memory, and a GPU with two copy engines.", GRAY, gap=8
    )
    return canvas


def sectors() -> Canvas:
    canvas = Canvas("Coalescing: how many memory sectors does one warp access?")
    canvas.paragraph(
        "A warp is 32 threads, t = 0 to 31. Here each thread writes one float. The GPU accesses"
        " memory in sectors of 32 bytes (8 floats). Accessing fewer sectors is faster.",
        GRAY,
    )
    cases = [
        ("Coalesced: thread t writes out[t]", range(32)),
        ("Misaligned: thread t writes out[t + 1]", range(1, 33)),
        ("Strided: thread t writes out[16 * t]", range(0, 512, 16)),
    ]
    cell, sector_width = 10.5, 90
    for words, floats in cases:
        heading(canvas, words)
        y, accessed = canvas.bottom + 22, {i // 8 for i in floats}
        for i in range(48):
            x = MARGIN + sector_width * (i // 8) + cell * (i % 8)
            fill = BLUE if i in floats else LIGHT_ORANGE if i // 8 in accessed else WHITE
            canvas.box(x, y, cell, 22, fill, WHITE if i // 8 in accessed else LIGHT_GRAY)
            if i in floats and (floats.step > 1 or floats.index(i) in (0, 8, 16, 24, 31)):
                canvas.text(x, y - 10, f"t={floats.index(i)}", GRAY)
            if i % 8 == 7:
                canvas.box(x - 7 * cell, y, 8 * cell, 22, "none", BLACK)
        canvas.text(MARGIN + 6 * sector_width, y + 11, "...")
        canvas.bottom = y + 24
        count, used = len(accessed), 4 * len(floats)
        canvas.paragraph(
            f"{count} sectors: the warp uses {used} of their {32 * count} bytes"
            f" ({100 * used / (32 * count):.3g}%)."
        )
    key(
        canvas,
        {
            BLUE: "a float that a thread writes (each black frame is one sector)",
            LIGHT_ORANGE: "wasted: a float in an accessed sector that the warp does not write",
            WHITE: "not accessed",
        },
    )
    return canvas


def tile_in_banks(canvas: Canvas, left: float, top: float, padding: int) -> None:
    side, cell = 4, 32
    name = "With padding" if padding else "Without padding"
    canvas.text(left, top, f"{name}: tile[{side}][{side + padding}]", bold=True)
    grid, reads = left + 58, [0] * side
    for row in range(side):
        y = top + 14 + cell * row
        canvas.text(left, y + cell / 2, f"thread {row}", GRAY)
        for column in range(side + padding):
            bank = (row * (side + padding) + column) % side
            reads[bank] += column == 0
            x, fill = grid + cell * column, {0: BLUE, side: LIGHT_ORANGE}.get(column, WHITE)
            canvas.box(x, y, cell, cell, fill, LIGHT_GRAY)
            canvas.text(x + cell / 2, y + cell / 2, str(bank), text_color_on(fill), "middle")

    y = top + 38 + cell * side
    canvas.text(left, y, "bank", GRAY)
    canvas.text(left, y + 26, "reads", GRAY)
    for bank, count in enumerate(reads):
        x, fill = grid + cell * bank, BLUE if count else WHITE
        canvas.text(x + cell / 2, y, str(bank), anchor="middle")
        canvas.box(x, y + 10, cell, cell, fill, LIGHT_GRAY)
        canvas.text(x + cell / 2, y + 26, str(count), text_color_on(fill), "middle")
    verdict, reason = (
        ("No bank conflict", f"The {side} reads happen at the same time.")
        if max(reads) == 1
        else (f"{max(reads)}-way bank conflict", "Bank 0 serves one read after another.")
    )
    canvas.text(left, y + 60, verdict, bold=True)
    canvas.text(left, y + 77, reason)
    canvas.bottom = y + 86


def banks() -> Canvas:
    canvas = Canvas("Bank conflicts: reading a column of a tile in shared memory")
    canvas.paragraph(
        "Consecutive floats are in consecutive banks, and a bank serves one float at a time. Each"
        " square is a float, and its number is its bank. This picture has 4 banks and 4 threads."
        " A real GPU has 32 banks, and a warp has 32 threads.",
        GRAY,
    )
    top = canvas.bottom + 24
    tile_in_banks(canvas, MARGIN, top, padding=0)
    tile_in_banks(canvas, WIDTH / 2 + 6, top, padding=1)
    key(
        canvas,
        {
            BLUE: "the column that is read: thread t reads tile[t][0]",
            LIGHT_ORANGE: "padding: one unused float, which shifts the next row by one bank",
        },
    )
    return canvas


def shifted_tile() -> Canvas:
    canvas = Canvas("Aligning each block's stores with the memory sectors")
    canvas.paragraph(
        "Memory is accessed in sectors of 8 floats. The black lines are their boundaries. These"
        " output rows are 31 floats long, so most of them start inside a sector. One block writes"
        " a segment of 16 floats in each row. Accessing fewer sectors is faster.",
        GRAY,
    )
    cell, length, piece, column, left = 14.5, 31, 16, 8, 60
    cases = [
        (False, "Plain tiles: each segment starts at the same column"),
        (True, "Aligned stores: each segment moves to the left, to a sector boundary"),
    ]
    for shifted, words in cases:
        heading(canvas, words)
        for row in range(3):
            y, start = canvas.bottom + 8, row * length  # `start` is the row's offset in memory.
            first = column - (start % 8 if shifted else 0)
            written = range(first, first + piece)
            accessed = {(start + i) // 8 for i in written}
            canvas.text(MARGIN, y + 9, f"row {row}", GRAY)
            for i in range(length):
                in_sector = LIGHT_ORANGE if (start + i) // 8 in accessed else WHITE
                fill = BLUE if i in written else in_sector
                canvas.box(left + cell * i, y, cell, 18, fill, LIGHT_GRAY)
            for i in range(-start % 8, length + 1, 8):
                canvas.box(left + cell * i - 1, y - 2, 2, 22, BLACK)
            canvas.text(WIDTH - MARGIN, y + 9, f"{len(accessed)} sectors", anchor="end")
            canvas.bottom = y + 18
    key(
        canvas,
        {
            BLUE: "written by this block",
            LIGHT_ORANGE: "written by a neighboring block, in a sector that this block also writes",
            WHITE: "written by other blocks",
        },
    )
    return canvas


def matmul_tiles() -> Canvas:
    canvas = Canvas("A larger tile of C uses each loaded value more often")
    canvas.paragraph(
        "An element of C needs the row of A on its left, and the column of B above it.", GRAY
    )
    top, side, cell = canvas.bottom + 24, 104, 13
    cases = [
        (MARGIN, 1, "One element", "2 loads, 1 multiply-add"),
        (WIDTH / 2 + 6, 4, "A tile of 4 x 4 elements", "8 loads, 16 multiply-adds"),
    ]
    for a_x, count, name, per_k in cases:
        canvas.text(a_x, top, name, bold=True)
        b_y, first, length = top + 16, 3 * cell, count * cell
        c_x, c_y = a_x + side + 10, b_y + side + 10
        canvas.box(a_x, c_y + first, side, length, LIGHT_BLUE)
        canvas.box(c_x + first, b_y, length, side, LIGHT_BLUE)
        canvas.box(a_x + first, c_y + first, cell, length, BLUE)
        canvas.box(c_x + first, b_y + first, length, cell, BLUE)
        canvas.box(c_x + first, c_y + first, length, length, ORANGE)
        for x, y, matrix in ((a_x, c_y, "A"), (c_x, b_y, "B"), (c_x, c_y, "C")):
            canvas.box(x, y, side, side, "none", BLACK)
            canvas.text(x + 6, y + 13, matrix, bold=True)
        canvas.text(a_x, c_y + side + 18, f"For each k: {per_k}")
        canvas.bottom = c_y + side + 24
    key(
        canvas,
        {
            ORANGE: "the results",
            LIGHT_BLUE: "the inputs that they need",
            BLUE: "the inputs for one k: a piece of A's column k, and a piece of B's row k",
        },
    )
    return canvas


# The diagrams, by the names of their files in docs/pictures/.
DIAGRAMS: dict[str, Callable[[], Canvas]] = {
    "launch-and-synchronize": launch_and_synchronize,
    "events": events,
    "chunks": chunks,
    "sectors": sectors,
    "banks": banks,
    "shifted-tile": shifted_tile,
    "matmul-tiles": matmul_tiles,
}
