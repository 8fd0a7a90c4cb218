//! A launch, and the places of its blocks and threads.

use cuf_abi::cpu::{Arguments, Kernel};

#[derive(Clone, Copy)]
pub struct Launch {
    pub kernel: &'static Kernel,
    pub device: i32,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// In blocks. It divides the grid.
    pub cluster: [u32; 3],
    pub shared_bytes: usize,
    pub arguments: Arguments,
}

// SAFETY: the kernel's record and the arguments are only read while the launch runs.
unsafe impl Sync for Launch {}

impl Launch {
    pub fn blocks(&self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }
}

/// The inverse of [`index_of`].
pub fn number_of(index: [u32; 3], sizes: [u32; 3]) -> u64 {
    let ([x, y, z], [width, height, _]) = (index.map(u64::from), sizes.map(u64::from));
    x + width * (y + height * z)
}

/// `x` varies fastest.
pub fn index_of(number: u64, sizes: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = sizes.map(u64::from);
    if number < width {
        return [number as u32, 0, 0];
    }
    [number % width, number / width % height, number / width / height].map(|it| it as u32)
}
