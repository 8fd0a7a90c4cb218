//! Checked thread loops clear whole tiles of threads at once. On generated kernels that have a fault in
//! few threads or in none, their verdicts and results must be those of a check of each access.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::programs::build;
use crate::seeds;

const KERNELS: usize = 20;
const RUNS: usize = 25;

const BLOCKS: [[i32; 3]; 7] =
    [[32, 8, 1], [16, 4, 1], [64, 1, 1], [37, 3, 1], [8, 4, 2], [3, 9, 1], [1, 12, 1]];

/// Subscripts, of which most give each thread an element of its own. `p` to `s` are the run's, and small.
const PLACES: [&str; 26] = [
    "i, j",
    "i, j",
    "i + p, j",
    "i, j + q",
    "i + p, j + q",
    "j, i",
    "n + 1 - i + p, j",
    "i, m + 1 - j + q",
    "(1 + abs(r)) * i + p, j",
    "2 * i + p, 2 * j + q",
    "i + r * j, j",
    "min(i + 1, n + p), max(j - 1, 1 + q)",
    "mod(i + 4, max(n + p, 1)) + 1, j",
    "(i + 1) / 2, 2 * j - mod(i, 2 + r)",
    "iand(i - 1, 15) + 1, j + (m + q) * ishft(i - 1, -4)",
    "merge(i, n + 6 - i + p, i < 5), j",
    "int(i + 100, 1) + 129 + p, j",
    "(1 + p) * i + 1, j",
    "i, (1 + q) * j + 1",
    "i + (n + p) * (k - 1) + 1, j",
    "merge(i, 2 * n - i, p == 0), j",
    "i, j + (m + q) * (k - 1)",
    "i + (n + p) * (k - 1), j",
    "3 * i + k - 3, j",
    "k + p, j",
    "1 + abs(s), 1",
];

const GUARDS: [&str; 8] = [
    "i <= n .and. j <= m",
    "i <= n .and. j <= m",
    "i <= n + s .and. j <= m",
    "i > 1 .and. i < n .and. j > 1 .and. j < m + s",
    "i <= j + s .and. i <= n .and. j <= m",
    "i + j <= n .and. j <= m",
    "i == n + s .and. j <= m",
    "i /= 7 .and. i <= n .and. j <= m + s",
];

const LOOPS: [&str; 5] = ["1, 1", "1, 1", "1, 3 + s", "2, 1, -1", "threadIdx%x, 40, 20 + r"];

fn pick<'t>(random: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[random.usize(..choices.len())]
}

/// The small numbers are zero in one of the grid's two layers, whose blocks may then be the first, which run singly.
/// No two threads store the same value, since the checks let that pass in only some orders.
fn kernel(number: usize, random: &mut Rng) -> String {
    let (written, guard, range) =
        (pick(random, &PLACES), pick(random, &GUARDS), pick(random, &LOOPS));
    let mut near = |one_in| if random.u8(..one_in) == 0 { pick(random, &PLACES) } else { written };
    let (first, second, own) = (near(1), near(2), near(4));
    let neighbour = pick(random, &["t", "t + s", "size + 1 - t", "min(t + 1, size + s)", "1"]);
    let exchange = match random.u8(..4) {
        0 => format!("tile(t) = v\n call syncthreads()\n v = v + tile({neighbour}) / 4"),
        1 => format!(
            "tile(t) = v\n call syncthreads()\n if (t <= size / 2) tile(t) = tile(t) + tile(t + size / 2 + s)\n call syncthreads()\n v = v + tile({neighbour}) / 8"
        ),
        _ => String::new(),
    };
    let terms = [
        " + b(i, j) * weight".into(),
        format!(" + c({own} + half)"),
        " + c(i, j + half) + c(i + p, j + q + half)".into(),
        " + c(i, j + m + half)".into(),
    ];
    let term = &terms[random.usize(..terms.len())];
    format!(
        "attributes(global) subroutine kernel{number}(a, b, c, n, m, p0, q0, r0, s0, shift)
           real :: a(:, :), c(side, *)
           real(8) :: b(side, side)
           integer, value :: n, m, p0, q0, r0, s0, shift
           real, shared :: tile(256)
           layer = blockIdx%z - 1
           p = p0 * layer; q = q0 * layer; r = r0 * layer; s = s0 * layer
           half = side * layer
           i = (blockIdx%x - 1) * blockDim%x + threadIdx%x
           j = ((blockIdx%y - 1) * blockDim%z + threadIdx%z - 1) * blockDim%y + threadIdx%y
           t = threadIdx%x + blockDim%x * (threadIdx%y - 1 + blockDim%y * (threadIdx%z - 1))
           size = blockDim%x * blockDim%y * blockDim%z
           v = 64 * (i + 256 * j) + 8 * shift
           {exchange}
           if ({guard}) then
             do k = {range}
               c({written} + half) = v + k / 64.0 + a({first}) + b({second}){term}
             end do
           end if
         end subroutine\n"
    )
}

fn program(random: &mut Rng) -> String {
    let kernels: String = (0..KERNELS).map(|number| kernel(number, random)).collect();
    let launch = |number| {
        format!(
            "if (which == {number}) call kernel{number}<<<grid, block, 0, stream>>>(a, b, c(:, 1 + shift:), n, m, p, q, r, s, shift)\n"
        )
    };
    let launches: String = (0..KERNELS).map(launch).collect();
    format!(
        "module m
           implicit integer (h-t)
           integer, parameter :: side = 300
           real, device :: weight = 2
         contains
           {kernels}
         end module
         program main
           use cudafor
           use m
           implicit integer (i-t)
           real, device, allocatable :: a(:, :), c(:, :)
           real(8), device, allocatable :: b(:, :)
           real :: h(side, 2 * side)
           integer :: which, hole(2), apart
           integer(cuda_stream_kind) :: stream
           type(dim3) :: grid, block
           read *, which, block, n, m, p, q, r, s, hole, apart
           allocate(a(side, side), b(side, side), c(side, 2 * side))
           h = reshape([(mod(i, 7), i = 1, size(h))], shape(h))
           b = real(h(:, :side), 8)
           c = -h
           if (hole(1) == 0) a = h(:, :side)
           if (hole(1) /= 0) then
             a(:hole(1) - 1, :) = 1
             a(hole(1) + 1:, :) = 2
             a(:, :hole(2) - 1) = 3
             a(:, hole(2) + 1:) = 4
           end if
           grid = dim3(n / block%x + 1, m / (block%y * block%z) + 1, 2)
           do shift = 0, apart, max(apart, 1)
             i = cudaStreamCreate(stream)
             {launches}
           end do
           h = c
           print *, sum(real(h, 8) * reshape([(mod(i, 11) + 1, i = 1, size(h))], shape(h)))
         end program\n"
    )
}

/// The kernel, its block, its sizes, its small numbers, an element that stays unset, and how many
/// columns further a second launch writes, in another stream.
fn input(kernel: usize, random: &mut Rng) -> String {
    let block = BLOCKS[random.usize(..BLOCKS.len())];
    let [n, m] =
        if random.bool() { [block[0], block[1]] } else { [random.i32(30..66), random.i32(9..26)] };
    let small = [(); 4].map(|()| if random.u8(..3) == 0 { random.i32(-1..=1) } else { 0 });
    let hole =
        if random.u8(..5) == 0 { [random.i32(1..n + 3), random.i32(1..m + 3)] } else { [0, 0] };
    let apart = if random.u8(..4) == 0 { m * random.i32(1..=2) + random.i32(-1..=1) } else { 0 };
    let numbers = [&[kernel as i32][..], &block, &[n, m], &small, &hole, &[apart]].concat();
    numbers.iter().map(|it| format!("{it} ")).collect()
}

/// What it prints, or `None` if the checks find a fault.
fn outcome(folder: &Path, input: &str, engine: &str) -> Option<Vec<u8>> {
    std::fs::write(folder.join("input"), input).unwrap();
    let stdin = std::fs::File::open(folder.join("input")).unwrap();
    let output = Command::new(folder.join("a.out"))
        .stdin(stdin)
        .env("CUFKIT_ENGINE", engine)
        .output()
        .unwrap();
    let is_reported = String::from_utf8_lossy(&output.stderr).contains("check failed");
    assert!(
        output.status.code() == Some(is_reported.into()),
        "{input}in {}: {output:?}",
        folder.display()
    );
    (!is_reported).then_some(output.stdout)
}

#[test]
fn tiles_get_the_verdicts_of_their_single_accesses() {
    let (mut faulty, mut right) = (0, 0);
    for seed in seeds() {
        let (mut random, mut folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        folder.disable_cleanup(true);
        let source = folder.path().join("generated.cuf");
        std::fs::write(&source, program(&mut random)).unwrap();
        build(&source, folder.path(), &["-O2", "-gpu=check"]).unwrap();
        for kernel in (0..KERNELS).flat_map(|it| [it; RUNS]) {
            let input = input(kernel, &mut random);
            let [singly, in_tiles] =
                ["reference", "loops-only"].map(|it| outcome(folder.path(), &input, it));
            assert_eq!(in_tiles, singly, "seed {seed}, with {input}in {}", folder.path().display());
            *if singly.is_some() { &mut right } else { &mut faulty } += 1;
        }
        folder.disable_cleanup(false);
    }
    println!("{right} runs are right, and {faulty} have a fault");
    assert!(right > faulty / 5 && faulty > right / 5);
}
