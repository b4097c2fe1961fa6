//! Ctrl-C, SIGTERM and SIGHUP, turned into a request to stop.

use super::Status;
use crate::base::files::interrupt;
use std::{sync::atomic::Ordering, thread, time::Duration};

/// Call once, before any thread starts. Without a handler a signal still ends the program, only
/// with no cleaning up.
pub fn listen() {
    keeping_ignored(|| ctrlc::set_handler(on_signal).ok());
}

/// Asks the work to stop and clean up. Work that is blocked, as on a pipe, is given a few seconds.
fn on_signal() {
    if interrupt::REQUESTED.swap(true, Ordering::Relaxed) {
        Status::Interrupted.exit();
    }
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(5));
        Status::Interrupted.exit();
    });
}

/// Undoes `set_handler` for the signals that we were started ignoring, as by `nohup`.
///
/// They are blocked too. ffmpeg inherits that, and would otherwise handle them itself.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_ignored<T>(set_handler: impl FnOnce() -> T) {
    use nix::{
        libc,
        sys::signal::{SigHandler, SigSet, Signal, signal},
    };
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let is_ignored = |&which: &Signal| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(which as libc::c_int, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    let handled = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM];
    let ignored: SigSet = handled.into_iter().filter(is_ignored).collect();
    ignored.thread_block().ok();
    set_handler();
    for which in &ignored {
        // SAFETY: ignoring a signal runs no code, and the handler that it replaces is not called.
        unsafe { signal(which, SigHandler::SigIgn) }.ok();
    }
}

/// Windows calls no handler in a program that was started ignoring Ctrl-C.
#[cfg(not(unix))]
fn keeping_ignored<T>(set_handler: impl FnOnce() -> T) {
    set_handler();
}
