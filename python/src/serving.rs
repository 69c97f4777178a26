//! Work on another thread, while this one makes the calls into Python that it asks for. A user's function thus runs on
//! the thread that the user called from, where Ctrl-C, debuggers and settings of the thread work as anywhere else.

// This is where the engine meets the machine.
#![allow(clippy::disallowed_methods)]

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use polc::embed::STACK;
use pyo3::prelude::*;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

type Call = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The working thread's way to the calling one. None may outlive the work.
#[derive(Clone)]
pub struct Caller(Sender<Call>);

impl Caller {
    /// An exception ends the serving, and from then on there is no answer.
    pub fn call<T: Send + 'static>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static) -> Option<T> {
        let (reply, replies) = channel();
        self.0.send(Box::new(move |py| call(py).map(|answer| _ = reply.send(answer)))).ok()?;
        replies.recv().ok()
    }
}

/// `tick` runs after each call, and now and then between them. After an exception, `stop` is to end the work.
pub fn serve<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Caller) -> T + Send,
    tick: impl Fn(Python<'_>) -> PyResult<()> + Send,
    stop: impl Fn() + Send,
) -> PyResult<T> {
    py.detach(move || {
        std::thread::scope(|scope| {
            let (sender, calls) = channel::<Call>();
            let worker = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || work(&Caller(sender)))?;
            loop {
                let call = match calls.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    call => call.ok(),
                };
                let served = Python::attach(|py| {
                    call.into_iter().try_for_each(|call| call(py))?;
                    py.check_signals().and_then(|()| tick(py))
                });
                served.inspect_err(|_| stop())?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
