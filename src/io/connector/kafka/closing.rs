//! A limit on how long a client may take to close.

use std::ops::Deref;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Drops its client on another thread, and gives up waiting for that.
///
/// If a group rebalances just as a member leaves, librdkafka may never answer the call that gives the partitions back.
/// All output is acknowledged and committed by then, and the group drops a silent member by itself.
pub struct Closing<T: Send + 'static> {
    client: Option<T>,
    timer: Duration,
}

impl<T: Send + 'static> Closing<T> {
    pub fn within(timer: Duration, client: T) -> Self {
        Self { client: Some(client), timer }
    }
}

impl<T: Send + 'static> Deref for Closing<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.client.as_ref().expect("it is there until it is dropped")
    }
}

impl<T: Send + 'static> Drop for Closing<T> {
    fn drop(&mut self) {
        let (client, (closed, hears)) = (self.client.take(), mpsc::channel::<()>());
        // A tuple's fields are dropped in order. If no thread starts, they are dropped here.
        let _ = thread::Builder::new().spawn(move || drop((client, closed)));
        let _ = hears.recv_timeout(self.timer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It closes when its gate does, and then says so.
    struct Client {
        gate: mpsc::Receiver<()>,
        closed: mpsc::Sender<()>,
    }

    impl Drop for Client {
        fn drop(&mut self) {
            let _ = self.gate.recv();
            let _ = self.closed.send(());
        }
    }

    #[test]
    fn a_client_is_waited_for_unless_it_is_stuck() {
        let ((opener, gate), (closed, hears)) = (mpsc::channel(), mpsc::channel());
        drop(opener);
        drop(Closing::within(Duration::from_secs(60), Client { gate, closed }));
        assert_eq!(hears.try_recv(), Ok(()));

        let ((_opener, gate), (closed, hears)) = (mpsc::channel(), mpsc::channel());
        drop(Closing::within(Duration::from_millis(1), Client { gate, closed }));
        assert_eq!(hears.try_recv(), Err(mpsc::TryRecvError::Empty));
    }
}
