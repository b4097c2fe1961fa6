//! Asking for memory before it is used, so that an error can say what needed it.
//!
//! The limit is whatever the system grants, so a job is never refused on a machine that can hold it.

use crate::Error;
use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering},
};

/// What must be left over for all the small allocations that do not ask.
const HEADROOM: usize = 96 << 20;
/// Small claims are put to the system only when they add up to this.
const STEP: usize = 8 << 20;

static UNCHECKED: AtomicUsize = AtomicUsize::new(0);

/// The system would not grant a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

impl Exhausted {
    /// `what` needed the memory, and `fix` makes it need less.
    pub fn error(self, what: &str, fix: &str) -> Error {
        Error::input(format!("{what} would pass the limit of this process's memory; {fix}"))
    }
}

/// Says whether there is room for `bytes` more, which the caller is about to allocate.
pub fn claim(bytes: usize) -> Result<(), Exhausted> {
    static TURN: Mutex<()> = Mutex::new(());
    if bytes < STEP && UNCHECKED.fetch_add(bytes, Ordering::Relaxed) + bytes < STEP {
        return Ok(());
    }
    let _turn = TURN.lock().expect("no holder panics");
    // Memory that is never written costs nothing but the asking. This asks the system itself, since
    // the program's allocator ends the run when it is refused.
    memmap2::MmapMut::map_anon(bytes.saturating_add(HEADROOM)).map_err(|_| Exhausted)?;
    UNCHECKED.store(0, Ordering::Relaxed);
    Ok(())
}

/// Makes room for `more` items, if there is any.
#[inline(always)]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), Exhausted> {
    #[cold]
    fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<(), Exhausted> {
        let capacity = (items.len() + more).max(2 * items.capacity());
        claim((capacity - items.capacity()) * size_of::<T>())?;
        items.try_reserve_exact(capacity - items.len()).map_err(|_| Exhausted)
    }
    if more <= items.capacity() - items.len() { Ok(()) } else { grow(items, more) }
}

#[test]
fn a_claim_is_refused_only_when_there_is_no_room() {
    assert_eq!([1, STEP, usize::MAX / 4].map(claim), [Ok(()), Ok(()), Err(Exhausted)]);
}
