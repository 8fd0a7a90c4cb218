# Run these through ./x, which installs the tools and points the build at LLVM 22.

set shell := ["bash", "-euo", "pipefail", "-c"]

target := env("CARGO_TARGET_DIR", justfile_directory() / "target")
python_sources := "lit benchmarks packaging"

# List the recipes
default:
    @just --list --unsorted

# Build the programs and libcufkit.so into target/release
build:
    cargo build --locked --release

# Pack the programs, the C library, man pages and completions into target/dist
dist: build
    packaging/dist "{{ target }}/release" "{{ target }}/dist"

# Lower one program to its constructor, then compile and run another
demo: build
    #!/usr/bin/env bash
    set -euo pipefail
    mkdir -p "{{ target }}/demo" && cd "{{ target }}/demo"
    examples="{{ justfile_directory() }}/examples" PATH="{{ target }}/release:$PATH"
    echo '$ flang-22 -fc1 -emit-hlfir three_globals.cuf -o - | cuf-opt --cuf-schedule=cuf-add-constructor'
    flang -fc1 -emit-hlfir "$examples/three_globals.cuf" -o - | cuf-opt --cuf-schedule=cuf-add-constructor \
        | sed -n '/^  gpu.module/,$p' | grep -E 'gpu\.(module|func)|fir.global @|llvm.func internal|[Rr]egister.*[@(]|ctors' \
        | cut -c 1-110
    printf '\n$ cufc examples/saxpy.cuf -o saxpy && ./saxpy\n'
    cufc -v "$examples/saxpy.cuf" -o saxpy 2>&1 | grep -E '^ ?[0-9]+\. |^cufc:'
    ./saxpy

# Run the Rust tests and the lit suite
test: && lit
    cargo test --locked --workspace

# Run the generators of programs, on the seeds that CUFKIT_TEST_SEEDS names
generated *names="engines rehearsals twins":
    cargo test --locked --workspace --test suite -- --nocapture {{ names }}

# Take each barrier and wait out of the test programs, and count those that the checks miss
mutants:
    cargo test --locked --workspace --test suite -- --ignored --nocapture mutants

# Run the lit suite, or the tests under the given paths
lit *paths="lit":
    cargo build --locked --workspace --lib --bins --tests
    CUFKIT_BIN="{{ target }}/debug" lit --succinct --verbose {{ paths }}

# Build the test programs into target/gpu-bundle, for a machine that has an NVIDIA GPU and nothing else
gpu-bundle architecture="sm_90" generated="": build
    tests/gpu-bundle/build "{{ target }}/release/cufc" {{ architecture }} "{{ target }}/gpu-bundle" "{{ generated }}"

# Check that the time of the passes grows linearly with their input
growth: build
    benchmarks/growth.py "{{ target }}/release/cuf-opt"

# Time the tools and the CPU device against their baselines: all rows, or those whose names hold these words
bench *rows: build
    benchmarks/bench.py "{{ target }}/release" --json "{{ target }}/bench.json" {{ rows }}

# Fuzz each of our readers for this many seconds
fuzz seconds="60":
    fuzz/run "{{ target }}/fuzz" {{ seconds }}

# Write cufkit.h again, after a change to the C API
header:
    CUFKIT_WRITE_HEADER=1 cargo test --locked --workspace --test header

# Write the manual's generated tables again, after a change to what they show
docs:
    CUFKIT_WRITE_DOCS=1 cargo test --locked --workspace --test suite documents

# Check formatting, lints and types
lint:
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets --features cufkit-fuzz/libfuzzer -- --deny warnings
    cargo clippy --locked --package cuf-runtime --features hip -- --deny warnings
    ruff format --check {{ python_sources }}
    ruff check {{ python_sources }}
    mypy --strict --ignore-missing-imports --scripts-are-modules --cache-dir "{{ target }}/mypy" {{ python_sources }}
    shellcheck x .ci/run fuzz/run packaging/{dist,stage} tests/gpu-bundle/* $(find lit -name "*.sh")
