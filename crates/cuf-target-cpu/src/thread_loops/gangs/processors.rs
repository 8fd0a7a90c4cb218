//! The vectors that gangs are compiled for.
//!
//! A kernel for a processor that has none gets a gang for each kind, and picks when it runs. Those round
//! as the kernel's own processor does, so that one program gives one result on every machine.

use cuf_llvm_ir::Backend;
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::values::FunctionValue;

/// The bits in a vector, and the features that the builtin `vector_bits` looks for.
const KINDS: [(u32, &str); 2] =
    [(512, "+avx2,+bmi,+avx512f,+avx512vl,+avx512dq,+avx512bw"), (256, "+avx2,+bmi")];

#[derive(Clone, Copy)]
pub(super) struct Processor {
    bits: u32,
    /// Unless the kernel's own processor has them.
    added_features: Option<&'static str>,
    /// Whether the kernel's own can fuse a multiplication with an addition.
    pub may_fuse: bool,
}

/// The widest first.
pub(super) fn for_kernel(backend: &Backend, kernel: FunctionValue<'_>) -> Vec<Processor> {
    let preferred = text_of(kernel, "prefer-vector-width").and_then(|it| it.parse().ok());
    let may_fuse = backend.has_features(kernel, "+fma");
    let allowed = KINDS.into_iter().filter(|it| it.0 <= preferred.unwrap_or(u32::MAX));
    let all = Vec::from_iter(allowed.map(|(bits, features)| Processor {
        bits,
        added_features: Some(features).filter(|it| !backend.has_features(kernel, it)),
        may_fuse,
    }));
    all.iter().find(|it| it.added_features.is_none()).map_or(all.clone(), |&own| vec![own])
}

fn text_of(function: FunctionValue<'_>, key: &str) -> Option<String> {
    let attribute = function.get_string_attribute(AttributeLoc::Function, key)?;
    Some(attribute.get_string_value().to_string_lossy().into_owned())
}

impl Processor {
    pub(super) fn lanes(self) -> u32 {
        self.bits / 32
    }

    pub(super) fn needed_bits(self) -> Option<u32> {
        self.added_features.map(|_| self.bits)
    }

    /// Whether it has a quick instruction that loads, and one that stores, so many bytes at each lane's address.
    pub(super) fn gathers(self, bytes: u64) -> bool {
        self.bits == 512 && bytes >= 4
    }

    /// `gang` has the kernel's processor so far.
    pub(super) fn adopt(self, gang: FunctionValue<'_>) {
        let context = gang.get_type().get_context();
        let set = |key, value: &str| {
            gang.add_attribute(AttributeLoc::Function, context.create_string_attribute(key, value));
        };
        set("prefer-vector-width", &self.bits.to_string());
        if let Some(added) = self.added_features {
            let own = text_of(gang, "target-features").filter(|it| !it.is_empty());
            set("target-features", &own.map_or(added.into(), |own| format!("{own},{added}")));
        }
    }
}
