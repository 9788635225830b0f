//! The allocator. A host makes many small objects on many threads, at which mimalloc is quicker than the system. A
//! worker stays with the system's, under which it takes a quarter less memory; and so do large blocks, which it
//! grows without copying and gives back at once.
#![expect(unsafe_code, reason = "an allocator's interface is unsafe")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use mimalloc::MiMalloc;

const LARGEST_SMALL: usize = 8 << 10;

struct Allocator {
    is_host: AtomicBool,
}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator { is_host: AtomicBool::new(false) };

/// Says that this process is no worker.
pub fn become_host() {
    ALLOCATOR.is_host.store(true, Ordering::Relaxed);
}

impl Allocator {
    fn prefers_mimalloc(&self, size: usize) -> bool {
        size <= LARGEST_SMALL && self.is_host.load(Ordering::Relaxed)
    }

    /// What was made before [`become_host`] is the system's, whatever its size.
    fn is_mimallocs(&self, block: *mut u8, size: usize) -> bool {
        // SAFETY: it takes any address.
        self.prefers_mimalloc(size) && unsafe { libmimalloc_sys::mi_any_heap_contains(block.cast()) }
    }
}

// SAFETY: each block goes back to the allocator that made it, with the caller's own guarantees.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe {
            if self.prefers_mimalloc(layout.size()) { MiMalloc.alloc(layout) } else { System.alloc(layout) }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match self.prefers_mimalloc(layout.size()) {
            true => unsafe { MiMalloc.alloc_zeroed(layout) },
            false => unsafe { System.alloc_zeroed(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.is_mimallocs(block, layout.size()) {
            true => unsafe { MiMalloc.dealloc(block, layout) },
            false => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (self.is_mimallocs(block, layout.size()), self.prefers_mimalloc(size)) {
            (true, true) => unsafe { MiMalloc.realloc(block, layout, size) },
            (false, false) => unsafe { System.realloc(block, layout, size) },
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
