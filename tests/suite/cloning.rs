//! Whatever is in the device module already, cloning ends with the same closure.

use std::collections::BTreeSet;

use cufkit::Context;
use cufkit::ir::Side;
use proptest::prelude::*;

use crate::{parse, pipeline, seeded, text};

const GLOBALS: usize = 9;

#[derive(Clone, Debug)]
struct Global {
    is_device: bool,
    is_used_by_kernel: bool,
    is_present: bool,
    /// The globals whose addresses its initialiser takes, perhaps its own.
    refers_to: Vec<usize>,
}

fn globals() -> impl Strategy<Value = Vec<Global>> {
    let rare = || prop::bool::weighted(0.2);
    let parts = (rare(), rare(), any::<bool>(), prop::collection::vec(0..GLOBALS, 0..3));
    let global = parts.prop_map(|(is_device, is_used_by_kernel, is_present, refers_to)| Global {
        is_device,
        is_used_by_kernel,
        is_present,
        refers_to,
    });
    prop::collection::vec(global, GLOBALS)
}

fn closure(globals: &[Global]) -> BTreeSet<usize> {
    let mut reached: BTreeSet<usize> =
        (0..GLOBALS).filter(|&i| globals[i].is_device || globals[i].is_used_by_kernel).collect();
    for _ in 0..GLOBALS {
        reached.extend(reached.clone().into_iter().flat_map(|i| &globals[i].refers_to));
    }
    reached
}

fn addresses(targets: impl Iterator<Item = usize>) -> String {
    targets
        .enumerate()
        .map(|(n, target)| format!("%a{n} = fir.address_of(@g{target}) : !fir.ref<i64>\n"))
        .collect()
}

fn source(globals: &[Global], present: &[usize]) -> String {
    let define = |i: usize| {
        let attributes =
            if globals[i].is_device { "{data_attr = #cuf.cuda<device>}" } else { "constant" };
        let addresses = addresses(globals[i].refers_to.iter().copied());
        format!(
            "fir.global @g{i} {attributes} : i64 {{\n{addresses}%z = fir.zero_bits i64\nfir.has_value %z : i64\n}}\n"
        )
    };
    let (host, device): (String, String) =
        ((0..GLOBALS).map(define).collect(), present.iter().copied().map(define).collect());
    let uses = addresses((0..GLOBALS).filter(|&i| globals[i].is_used_by_kernel));
    format!(
        "{host}gpu.module @cuda_device_mod {{\ngpu.func @kernel() kernel {{\n{uses}gpu.return\n}}\n{device}}}"
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_missing_part_of_the_closure_is_cloned_once_and_in_module_order(globals in globals()) {
        let (present, missing): (Vec<usize>, Vec<usize>) = closure(&globals).into_iter().partition(|&i| globals[i].is_present);
        let context = Context::new();
        let mut module = parse(&context, &source(&globals, &present));
        pipeline(&["cuf-device-global"]).run(&mut module).unwrap();

        let found: Vec<_> = module.unit().symbols_on(Side::Device).skip(1).map(|symbol| symbol.name().to_owned()).collect();
        let expected: Vec<_> = present.iter().chain(&missing).map(|i| format!("g{i}")).collect();
        prop_assert_eq!(found, expected);

        let once = text(&module);
        pipeline(&["cuf-device-global"]).run(&mut module).unwrap();
        prop_assert_eq!(text(&module), once);
    }
}
