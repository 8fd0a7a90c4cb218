//! Takes each barrier, fence and wait in turn out of the test programs. The checks must report every
//! such mutant that goes wrong in some order of work that a GPU may choose.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Output};

use regex_lite::Regex;

use crate::programs::{all_tests, build};
use crate::sorted_entries;

/// Each with what takes its place. Without one that is marked `! for a status`, a call only answers otherwise.
fn waits(text: &str) -> Vec<(Range<usize>, &'static str)> {
    const ARGUMENTS: &str = r"(\(([^()]|\([^()]*\))*\))?";
    let forms = [
        (r"call (syncthreads|syncwarp|threadfence\w*)", "continue"),
        (r"cuda(\w+Synchronize|StreamWaitEvent)", "0"),
    ];
    let found = forms.map(|(form, stand_in)| {
        let form = Regex::new(&format!("(?i){form}{ARGUMENTS}")).unwrap();
        Vec::from_iter(form.find_iter(text).map(|it| (it.range(), stand_in)))
    });
    let counts = |start: usize| {
        let (before, after) = text.split_at(start);
        !before.rsplit('\n').next().unwrap().contains('!')
            && !after.lines().next().unwrap().ends_with("! for a status")
    };
    found.concat().into_iter().filter(|it| counts(it.0.start)).collect()
}

fn outcome(folder: &Path, setting: (&str, &str)) -> Output {
    let mut program = Command::new("timeout");
    program.arg("60").arg(folder.join("a.out")).envs([("CUFKIT_DEVICES", "2"), setting]);
    program.output().unwrap()
}

fn verdict(mutant: &Path) -> &'static str {
    let folder = tempfile::tempdir().unwrap();
    let (folder, usual) = (folder.path(), ("CUFKIT_WORK", "now"));
    let passes = |it: Output| it.stdout.trim_ascii().ends_with(b"PASS");
    build(mutant, folder, &["-O1", "-gpu=check"]).unwrap();
    let checked = outcome(folder, usual);
    if String::from_utf8_lossy(&checked.stderr).contains("check failed") {
        return "reported";
    }
    build(mutant, folder, &["-O1", "--offload-arch=cpu"]).unwrap();
    let orders = [usual, ("CUFKIT_WORK", "late"), ("CUFKIT_ENGINE", "reference")];
    match passes(checked) && orders.iter().all(|&order| passes(outcome(folder, order))) {
        true => "right in every order",
        false => "wrong, and not reported",
    }
}

#[test]
#[ignore = "takes minutes; `./x mutants` runs it"]
fn the_checks_report_every_mutant_that_goes_wrong() {
    let mut verdicts = BTreeMap::<_, Vec<String>>::new();
    for program in all_tests() {
        let sources = if program.is_dir() { sorted_entries(&program) } else { vec![program] };
        for source in &sources {
            let text = std::fs::read_to_string(source).unwrap();
            for (place, stand_in) in waits(&text) {
                let copy = tempfile::tempdir().unwrap();
                let beside = |it: &Path| copy.path().join(it.file_name().unwrap());
                sources.iter().for_each(|it| _ = std::fs::copy(it, beside(it)).unwrap());
                let mutant = [&text[..place.start], stand_in, &text[place.end..]].concat();
                let included = format!("! flags: -I{}\n", source.parent().unwrap().display());
                std::fs::write(beside(source), mutant + &included).unwrap();
                let line = text[..place.end].lines().count();
                let name = format!("{}:{line}", source.display());
                verdicts.entry(verdict(copy.path())).or_default().push(name);
            }
        }
    }
    verdicts.iter().for_each(|(verdict, names)| println!("{} {verdict}: {names:#?}", names.len()));
    assert!(verdicts["reported"].len() > 40);
    assert_eq!(verdicts.get("wrong, and not reported"), None);
}
