//! A cleaner that owns what it borrows from, for callers that keep it between calls.
//!
//! No struct can hold both a value and a borrow of it without `unsafe`, but the state of an `async` block can. So the
//! cleaner lives in one, which takes a turn each time that it is polled.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::task::{Context, Poll, Waker};

use super::{Routine, Row};

pub struct Standalone {
    work: Pin<Box<dyn Future<Output = ()> + Send>>,
    /// It takes the next rows, or nothing at the end.
    inbox: Sender<Option<Vec<Row>>>,
    outbox: Receiver<Vec<Row>>,
}

impl Standalone {
    pub fn new<T: Send + 'static>(owner: T, routine: fn(&T) -> Routine<'_>) -> Self {
        let ((inbox, arrivals), (departures, outbox)) = (channel(), channel());
        let work = async move {
            let mut next = poll_fn(move |_| arrivals.try_recv().map_or(Poll::Pending, Poll::Ready));
            let routine = routine(&owner);
            let mut cleaner = routine.start();
            while let Some(rows) = (&mut next).await {
                _ = departures.send(cleaner.take(rows));
            }
            _ = departures.send(cleaner.finish(Vec::new()));
        };
        Self { work: Box::pin(work), inbox, outbox }
    }

    /// Takes the next rows, and gives those that have been through every step.
    pub fn take(&mut self, rows: Vec<Row>) -> Vec<Row> {
        self.turn(Some(rows))
    }

    /// Gives all that are left. No call may follow.
    pub fn finish(&mut self) -> Vec<Row> {
        self.turn(None)
    }

    fn turn(&mut self, rows: Option<Vec<Row>>) -> Vec<Row> {
        _ = self.inbox.send(rows);
        _ = self.work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        self.outbox.try_recv().expect("each turn gives an answer")
    }
}
