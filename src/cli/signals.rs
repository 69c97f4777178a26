//! What signals do to a command that writes files.
//!
//! An interrupt is the end of a live input. In any other case the command gives up: it is asked to first, so that it
//! stops between two rows, and is then ended from here, so that no long piece of work has to look out for signals.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::console;
use crate::io::bytes::{InputHandle, interrupt, waits, was_aborted};
use crate::io::connector::{Origin, Staged};

/// The exit status that shells give a program that an interrupt ended.
pub const INTERRUPTED: u8 = 130;

const POLL: Duration = Duration::from_millis(50);
/// One event can arrive twice, as `timeout` signals its child and then the child's group.
const ECHO: Duration = Duration::from_millis(100);
/// A pipe that ends no sooner before an interrupt may have lost its writer to that very interrupt.
const SAME_EVENT: Duration = Duration::from_millis(500);
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// For an output whose reader takes nothing.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// `inputs` are those that are still to be read.
pub fn catch(inputs: &[Origin]) {
    let is_live = inputs.iter().any(Origin::is_endless);
    let (sender, interrupts) = channel();
    let on_interrupt = move || {
        if !is_live {
            InputHandle::abort_all();
        }
        interrupt();
        let _ = sender.send(Instant::now());
    };
    keeping_hangups_apart(|| drop(ctrlc::set_handler(on_interrupt)));
    let _ = std::thread::Builder::new().spawn(move || {
        watch(&interrupts);
        Staged::discard_all();
        std::process::exit(INTERRUPTED.into());
    });
}

/// Returns when the program is to end at once.
fn watch(interrupts: &Receiver<Instant>) {
    let first = loop {
        std::thread::sleep(POLL);
        if let Some(first) = interrupts.try_recv().ok().or(was_aborted().then(Instant::now)) {
            break first;
        }
    };
    let mut may_advise = io::stderr().is_terminal();
    while !interrupts.try_iter().any(|next| next > first + ECHO) {
        if first.elapsed() > TIME_TO_STOP {
            let had_ended = InputHandle::end_of_last_pipe().is_some_and(|end| end + SAME_EVENT < first);
            if was_aborted() || had_ended {
                return;
            }
            if std::mem::take(&mut may_advise) {
                console::say("finishing the rows that have arrived; interrupt again to give up\n");
            }
        }
        // No message: standard error may be the very pipe that is full.
        if first.elapsed().min(waits::longest()) > LONGEST_WAIT {
            return;
        }
        std::thread::sleep(POLL);
    }
}

/// `ctrlc` takes a hangup for an interrupt, even under `nohup`. But nobody has asked for the input to end there.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_hangups_apart(set_handler: impl FnOnce()) {
    extern "C" fn give_up(_: libc::c_int) {
        InputHandle::abort_all();
    }
    // SAFETY: ignoring a signal runs no code.
    let is_ignored = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    set_handler();
    let action = if is_ignored { libc::SIG_IGN } else { give_up as *const () as libc::sighandler_t };
    // SAFETY: the handler does nothing but store to an atomic.
    unsafe { libc::signal(libc::SIGHUP, action) };
}

#[cfg(not(unix))]
fn keeping_hangups_apart(set_handler: impl FnOnce()) {
    set_handler();
}
