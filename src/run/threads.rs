//! The same work on several threads, of which the first to fail stops the rest.

use super::turns::Cancelled;
use crate::fault::Fault;

/// Leaves room for the interpreter on the deepest scenario.
const STACK: usize = 16 << 20;

pub enum Halt {
    Fault(Fault),
    Cancelled,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Halt::Fault(fault)
    }
}

impl From<Cancelled> for Halt {
    fn from(Cancelled: Cancelled) -> Self {
        Halt::Cancelled
    }
}

/// Runs `work` on each thread. When one fails or panics, `cancel` must free the others from their waits.
pub fn on_threads<T: Send>(
    threads: usize,
    work: impl Fn() -> Result<T, Halt> + Sync,
    cancel: impl Fn() + Sync,
) -> Result<Vec<T>, Fault> {
    let guarded = || {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&work));
        if !matches!(outcome, Ok(Ok(_))) {
            cancel();
        }
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, guarded).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let joined =
            others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [guarded()].into_iter().chain(joined).collect()
    });
    let mut results = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(result) => results.push(result),
            Err(Halt::Fault(fault)) => return Err(fault),
            Err(Halt::Cancelled) => {}
        }
    }
    Ok(results)
}
