//! The geometry of a tile's accesses, against a list of them all.

#[path = "../../src/checks/sweeps.rs"]
mod sweeps;

use std::collections::HashSet;

use cuf_abi::cpu::Sweep;
use fastrand::Rng;

use self::sweeps::{Lattice, Run, Tile};

const WIDTH: usize = 8;

fn sweep(random: &mut Rng) -> Sweep {
    let mut stride = || {
        [0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 48][random.usize(..11)] * [-1, 1, 1][random.usize(..3)]
    };
    let (strides, step) = ([stride(), stride()], stride());
    Sweep {
        site: std::ptr::null(),
        start: 1000 + 2 * random.usize(..9),
        bytes: random.usize(1..3),
        strides,
        step,
        repeats: random.usize(1..4),
    }
}

/// Each access's address and thread.
fn accesses(sweep: &Sweep, tile: Tile) -> HashSet<(usize, usize)> {
    let mut all = HashSet::new();
    for (x, y) in (0..tile.size[0]).flat_map(|x| (0..tile.size[1]).map(move |y| (x, y))) {
        let first =
            sweep.start as isize + sweep.strides[0] * x as isize + sweep.strides[1] * y as isize;
        all.extend(
            (0..sweep.repeats as isize)
                .map(|it| ((first + sweep.step * it) as usize, x + WIDTH * y)),
        );
    }
    all
}

fn tile(random: &mut Rng) -> Tile {
    Tile { size: [random.usize(1..5), random.usize(1..4)], width: WIDTH }
}

#[test]
fn threads_that_share_a_byte_are_never_cleared() {
    let (mut random, mut cleared_within_hulls) = (Rng::with_seed(1), 0);
    for _ in 0..100_000 {
        let (tile, one, mut other) = (tile(&mut random), sweep(&mut random), sweep(&mut random));
        other.strides = if random.bool() { one.strides } else { other.strides };
        let [first, second] = [&one, &other].map(|it| Lattice::new(it, tile).unwrap());
        if first.may_meet(&second) {
            continue;
        }
        cleared_within_hulls +=
            usize::from(first.hull.start < second.hull.end && second.hull.start < first.hull.end);
        let others = accesses(&other, tile);
        for (address, thread) in accesses(&one, tile) {
            let meets = |&(start, by): &(usize, usize)| {
                by != thread && start < address + one.bytes && address < start + other.bytes
            };
            assert!(!others.iter().any(meets), "at {address}");
        }
    }
    assert!(cleared_within_hulls > 2000, "{cleared_within_hulls}");
}

#[test]
fn runs_reach_every_place_with_one_of_its_threads() {
    let mut random = Rng::with_seed(2);
    for _ in 0..20_000 {
        let (tile, sweep, mut seen) = (tile(&mut random), sweep(&mut random), HashSet::new());
        let (lattice, all) = (Lattice::new(&sweep, tile).unwrap(), accesses(&sweep, tile));
        lattice.each_run(|Run { start, count, stride, thread, thread_step }| {
            seen.extend((0..count).map(|it| {
                (start + it * stride, thread.wrapping_add_signed(thread_step * it as isize))
            }));
        });
        let places = |accesses: &HashSet<(usize, usize)>| {
            HashSet::<usize>::from_iter(accesses.iter().map(|it| it.0))
        };
        assert!(seen.is_subset(&all) && places(&seen) == places(&all));
        let (least, most) = (all.iter().min().unwrap().0, all.iter().max().unwrap().0);
        assert_eq!(lattice.hull, least..most + lattice.bytes);
        assert_eq!(lattice.is_aligned(0, 4), all.iter().all(|it| it.0 % 4 == 0));
    }
}
