//! Running out of memory that was not [claimed](crate::base::memory::claim), as an error and not an abort.

use super::Status;
use std::{
    alloc::{GlobalAlloc, Layout, System},
    io::Write,
};

/// The system's allocator, which ends the program with a message when it has no more to give.
pub struct Allocator;

// SAFETY: each method hands its arguments to `System` unchanged, and returns its answer or exits.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { give_up() } else { memory }
}

#[cold]
fn give_up() -> ! {
    const MESSAGE: &[u8] = b"error: out of memory: this job passes the limit on the memory that \
        the system gives it; lower its canvas or --scale, its particles, bolts or fluid cells, or \
        --threads\n";
    // Other threads that run out wait at this lock, so the message comes once.
    let mut stderr = std::io::stderr().lock();
    stderr.write_all(MESSAGE).ok();
    Status::Trouble.exit()
}
