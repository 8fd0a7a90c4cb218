#!/usr/bin/env python3
"""Check that the passes are linear: growth.py CUF_OPT.

For each shape of gen_fir.py, ten times the size may cost at most 15 times the time. The time is
that of the passes alone, from --mlir-timing, and the best of three runs.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from gen_fir import SHAPES

# MLIR's own verifier is quadratic in the number of launches, so larger modules take minutes.
SMALL, LARGE, MOST_GROWTH = 300, 3_000, 15
RUNS = 3


def pass_seconds(cuf_opt: str, shape: str, size: int) -> float:
    passes = "--cuf-gpu-convert-to-llvm" if shape == "lowered" else "--cuf-lower"
    with tempfile.NamedTemporaryFile(suffix=".mlir") as module:
        generator = Path(__file__).with_name("gen_fir.py")
        subprocess.run([sys.executable, generator, shape, str(size)], stdout=module, check=True)
        command = [
            cuf_opt,
            passes,
            "--mlir-timing",
            "--emit-bytecode",
            module.name,
            "-o",
            "/dev/null",
        ]
        reports = [
            subprocess.run(command, capture_output=True, text=True, check=True).stderr
            for _ in range(RUNS)
        ]
    return min(sum(map(float, re.findall(r"([\d.]+) \(.*\)  cuf-", report))) for report in reports)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: growth.py CUF_OPT")
    too_steep = []
    for shape in SHAPES:
        small, large = (pass_seconds(sys.argv[1], shape, size) for size in (SMALL, LARGE))
        print(f"{shape:10} {small:8.3f} s {large:8.3f} s {large / small:6.1f} times", flush=True)
        if large > MOST_GROWTH * small:
            too_steep.append(shape)
    if too_steep:
        sys.exit(f"more than {MOST_GROWTH} times: {', '.join(too_steep)}")


if __name__ == "__main__":
    main()
