# Run these through ./x, which installs the tools and points the build at LLVM 22.

set shell := ["bash", "-euo", "pipefail", "-c"]

target := env("CARGO_TARGET_DIR", justfile_directory() / "target")
python_sources := "lit/lit.cfg.py benchmarks"

# List the recipes
default:
    @just --list --unsorted

# Build the programs into target/release
build:
    cargo build --locked --release

# Lower a CUDA Fortran program, and show its device module and its constructor
demo: build
    mkdir -p "{{ target }}/demo"
    "{{ target }}/release/cuf-opt" --cuf-schedule=cuf-add-constructor --cuf-print-schedule
    flang -fc1 -emit-hlfir -module-dir "{{ target }}/demo" examples/three_globals.cuf -o - \
        | "{{ target }}/release/cuf-opt" --cuf-schedule=cuf-add-constructor \
        | sed -n '/^  gpu.module/,$p' | cut -c 1-160

# Run the Rust tests and the lit suite
test: && lit
    cargo test --locked --workspace

# Run the lit suite, or the tests under the given paths
lit *paths="lit":
    cargo build --locked --workspace
    CUFKIT_BIN="{{ target }}/debug" lit --succinct --verbose {{ paths }}

# Check formatting, lints and types
lint:
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets -- --deny warnings
    ruff format --check {{ python_sources }}
    ruff check {{ python_sources }}
    mypy --strict --ignore-missing-imports --scripts-are-modules --cache-dir "{{ target }}/mypy" {{ python_sources }}
    shellcheck x .ci/run
