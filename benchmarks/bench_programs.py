"""The programs of benchmarks/programs: the CPU device against the host."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from measure import Command, Cost, Failure, run, side_by_side
from results import Benchmark, Result, mean_of

PROGRAMS = Path(__file__).resolve().with_name("programs")
OPTIMISE = ["-O3", "-march=native"]
AS_OPENMP = ["-fopenmp", "-cpp", "-x", "f95-cpp-input", "-ffree-form"]
REPEATS = 5
NO_BARRIER_TARGET, BARRIER_TARGET = 1.25, 1.1
WARP_TARGET, LIBRARY_TARGET = 2.0, 1.5
POLYBENCH_ROW_TARGET, POLYBENCH_MEAN_TARGET = 1.5, 1.0
BASELINE_LIBRARIES = {
    "libraries/dgemm": ["-l:libopenblas.so.0"],
    "libraries/fft_3d": ["-I/usr/include", "-lfftw3_threads", "-lfftw3"],
}
LAUNCH = "overheads/launch"

# Matrices avoid powers of two, at which the cache's sets would decide the time.
VECTOR = 12_000_000
STREAM = [op + form for op in ("copy", "scale", "add", "triad") for form in ("", "_loop")]
POLYBENCH_SIZES = {
    "2dconv": 4000,
    "3dconv": 200,
    "2mm": 400,
    "3mm": 400,
    "atax": 3000,
    "bicg": 3000,
    "corr": 600,
    "covar": 600,
    "fdtd_2d": 1500,
    "gemm": 500,
    "gesummv": 3000,
    "gramschm": 600,
    "mvt": 3000,
    "syr2k": 400,
    "syrk": 500,
}
SIZES_AND_TARGETS: dict[str, tuple[int, float]] = {
    **{f"stream/{name}": (VECTOR, NO_BARRIER_TARGET) for name in [*STREAM, "dot_loop"]},
    "stream/jacobi_loop": (3500, NO_BARRIER_TARGET),
    "barriers/dot_tree": (VECTOR, BARRIER_TARGET),
    "barriers/matmul": (1000, BARRIER_TARGET),
    "barriers/reduction": (2 * VECTOR, BARRIER_TARGET),
    "barriers/transpose": (4000, BARRIER_TARGET),
    "loops/mandelbrot": (1000, NO_BARRIER_TARGET),
    "loops/n_body": (6000, BARRIER_TARGET),
    "warps/histogram": (VECTOR, 1.5),
    "warps/volatile_tail": (2 * VECTOR, WARP_TARGET),
    "warps/warp_dot": (VECTOR, WARP_TARGET),
    LAUNCH: (20_000, 3),
    "overheads/memcpy": (2 * VECTOR, 1.1),
    "libraries/dgemm": (2000, LIBRARY_TARGET),
    "libraries/fft_3d": (192, LIBRARY_TARGET),
    **{f"polybench/{name}": (size, POLYBENCH_ROW_TARGET) for name, size in POLYBENCH_SIZES.items()},
}


def time_program(program: Path, size: int, repeats: int) -> Cost:
    cost, printed = run([program, str(size), str(repeats)], program.parent)
    report = re.fullmatch(r"seconds +(\S+)\nPASS\n", printed)
    if not report or not float(report[1]) > 0:
        raise Failure(f"{program.name} did not print a time and PASS\n{printed}")
    return replace(cost, seconds=float(report[1]))


def build_and_compare(
    ours: Command, baseline: Command, size: int, repeats: int, folder: Path
) -> tuple[Cost, Cost]:
    contenders = []
    for name, compile_command in (("ours", ours), ("baseline", baseline)):
        # The two builds write module files of the same names.
        (folder / name).mkdir()
        run([*compile_command, "-o", name], folder / name)
        contenders.append(partial(time_program, folder / name / name, size, repeats))
    return side_by_side(*contenders)


def measure_on_cpu(name: str, cufc: Path, folder: Path) -> list[Result]:
    size, target = SIZES_AND_TARGETS[name]
    source = PROGRAMS / f"{name}.cuf"
    ours, baseline = build_and_compare(
        [cufc, *OPTIMISE, "--offload-arch=cpu", source],
        ["flang", *OPTIMISE, *AS_OPENMP, source, *BASELINE_LIBRARIES.get(name, [])],
        size,
        REPEATS,
        folder,
    )
    operations = size if name == LAUNCH else 1
    return [Result(name, ours.seconds / operations, baseline.seconds / operations, target)]


def polybench_mean(results: list[Result]) -> Result | None:
    parts = [result for result in results if result.work.startswith("polybench/")]
    return mean_of("polybench", parts, len(POLYBENCH_SIZES), POLYBENCH_MEAN_TARGET)


def benchmarks(tools: Path) -> Iterator[Benchmark]:
    cufc = tools / "cufc"
    for name in SIZES_AND_TARGETS:
        yield Benchmark(name, partial(measure_on_cpu, name, cufc))
