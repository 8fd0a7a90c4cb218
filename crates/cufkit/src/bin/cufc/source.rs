//! What kind of file a name stands for.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    CudaFortran,
    /// CUDA Fortran too, under `-cuda`.
    Fortran,
    Mlir,
}

impl Source {
    /// `None` for a file that is for the linker.
    pub fn of(path: &Path) -> Option<Self> {
        let language = match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "cuf" => Language::CudaFortran,
            "f" | "for" | "fpp" | "f77" | "f90" | "f95" | "f03" | "f08" | "f18" => {
                Language::Fortran
            }
            "mlir" | "fir" => Language::Mlir,
            _ => return None,
        };
        Some(Self { path: path.into(), language })
    }
}

/// The driver that links would try to compile such a file.
pub fn is_another_language(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| {
        ["c", "cc", "cpp", "cxx", "C", "cu", "hip"].iter().any(|it| suffix == *it)
    })
}
