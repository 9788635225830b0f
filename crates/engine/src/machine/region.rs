//! Address space for the stacks: reserved once, so that they never move, and paid for only when touched.

use super::Cell;

/// The part of a region that stays in memory between requests, and that uses small pages.
const WARM_BYTES: usize = 64 << 10;

pub struct Region {
    base: *mut Cell,
    bytes: usize,
}

impl Region {
    /// Reserves `bytes` of zeroed memory, or nothing where the system caps the address space below that.
    pub fn reserve(bytes: usize) -> Option<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
        // SAFETY: an anonymous mapping at an address of the system's choice touches nothing that exists.
        let base =
            unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind | libc::MAP_NORESERVE, -1, 0) };
        let region = (base != libc::MAP_FAILED).then(|| Self { base: base.cast(), bytes })?;
        #[cfg(target_os = "linux")]
        region.advise(1 << 20, bytes, libc::MADV_HUGEPAGE);
        Some(region)
    }

    #[inline(always)]
    pub fn base(&self) -> *mut Cell {
        self.base
    }

    pub fn capacity(&self) -> usize {
        self.bytes
    }

    /// The bytes from the base up to `top`.
    #[inline(always)]
    pub fn used<T>(&self, top: *const T) -> usize {
        top as usize - self.base as usize
    }

    /// The words from the base up to `top`.
    pub fn words<T>(&self, top: *const T) -> &[Cell] {
        assert!(self.used(top) <= self.bytes);
        // SAFETY: the whole region is mapped, and any bits are a word.
        unsafe { std::slice::from_raw_parts(self.base, self.used(top) / 8) }
    }

    /// Hands the pages above `top` back to the system.
    pub fn release_above<T>(&self, top: *const T) {
        self.advise((self.used(top) + 1).next_multiple_of(WARM_BYTES), self.bytes, libc::MADV_DONTNEED);
    }

    fn advise(&self, from: usize, to: usize, advice: libc::c_int) {
        if from < to {
            // SAFETY: the range lies in the mapping, and holds nothing live if its pages are dropped.
            unsafe { libc::madvise(self.base.byte_add(from).cast(), to - from, advice) };
        }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and the machine that pointed into it is gone.
        unsafe { libc::munmap(self.base.cast(), self.bytes) };
    }
}
