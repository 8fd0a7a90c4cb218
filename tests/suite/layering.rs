//! The crates depend on one another as `docs/architecture.md` says.

use std::fs::read_to_string;

use crate::{root, sorted_entries};

fn dependencies(name: &str) -> Vec<String> {
    let manifest = read_to_string(root().join("crates").join(name).join("Cargo.toml")).unwrap();
    let names = manifest.lines().filter_map(|line| line.split(['.', ' ']).next());
    names
        .filter(|name| name.starts_with("cuf") || name.starts_with("melior"))
        .map(String::from)
        .collect()
}

#[test]
fn a_crate_depends_only_on_those_above_it_in_the_table() {
    let page = read_to_string(root().join("docs/architecture.md")).unwrap();
    let table: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let position = |name: &str| {
        table
            .iter()
            .position(|&row| row == name)
            .unwrap_or_else(|| panic!("{name} is not in the table"))
    };
    for folder in sorted_entries(&root().join("crates")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        for dependency in dependencies(name).iter().filter(|&dependency| dependency != "melior") {
            assert!(position(dependency) < position(name), "{name} depends on {dependency}");
        }
    }
}

#[test]
fn pass_crates_see_neither_one_another_nor_raw_mlir() {
    for name in ["cuf-device-global", "cuf-constructor", "cuf-lowering"] {
        let mut used = dependencies(name);
        used.retain(|dependency| {
            !["cuf-abi", "cuf-ir", "cuf-kernel-detect"].contains(&dependency.as_str())
        });
        assert_eq!(used, [""; 0], "{name}");
    }
}
