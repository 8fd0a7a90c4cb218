//! The runtime archives and the Fortran modules, which cufc carries since `cargo install` copies
//! only executables.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use cufkit::Rejection;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// The folder that holds them. It is named after their contents, so versions never mix.
pub fn unpack() -> Result<PathBuf, Rejection> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = match variable("CUFKIT_CACHE") {
        Some(chosen) => vec![chosen],
        None => {
            let usual =
                variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
            usual
                .map(|cache| cache.join("cufkit"))
                .into_iter()
                .chain(private_temporary_folder())
                .collect()
        }
    };
    let mut failure = String::new();
    for cache in caches {
        match unpack_in(&cache) {
            Ok(folder) => return Ok(folder),
            Err(error) => failure = format!(" in '{}': {error}", cache.display()),
        }
    }
    Err(Rejection::unlocated(format!(
        "cannot unpack the runtime{failure}; set CUFKIT_CACHE to a folder that can be written"
    )))
}

/// For a user with no home to write in. A folder that someone else made is not trusted.
fn private_temporary_folder() -> Option<PathBuf> {
    let user = fs::metadata("/proc/self").ok()?.uid();
    let folder = env::temp_dir().join(format!("cufkit-{user}"));
    fs::symlink_metadata(&folder)
        .ok()
        .is_none_or(|existing| existing.uid() == user)
        .then_some(folder)
}

/// Each file appears whole or not at all, so compiles that start together do no harm.
fn unpack_in(cache: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(cache)?.join(DIGEST);
    for (name, bytes) in FILES {
        let path = folder.join(name);
        if !fs::metadata(&path).is_ok_and(|metadata| metadata.len() == bytes.len() as u64) {
            fs::create_dir_all(&folder)?;
            let partial = folder.join(format!(".{name}.{}", std::process::id()));
            fs::write(&partial, bytes)
                .and_then(|()| fs::rename(&partial, path))
                .inspect_err(|_| drop(fs::remove_file(&partial)))?;
        }
    }
    Ok(folder)
}
