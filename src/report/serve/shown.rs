//! What a live page shows, and how the page learns that it has changed.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::{Request, Resource};

/// A page asks again after so long without news.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub struct Shown<T> {
    /// Tells this server from the next on its port. Other web sites can neither read nor guess it.
    token: String,
    /// Locked only to copy or replace the pointer, so a publisher never waits for a page to be made or sent.
    latest: Mutex<(u64, Arc<T>)>,
    published: Condvar,
}

impl<T> Shown<T> {
    pub fn new(first: T) -> Self {
        let token = format!("{:016x}", RandomState::new().hash_one(()));
        Self { token, latest: Mutex::new((0, Arc::new(first))), published: Condvar::new() }
    }

    pub fn publish(&self, next: T) {
        let next = Arc::new(next);
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        *latest = (latest.0 + 1, next);
        self.published.notify_all();
    }

    /// With its revision.
    pub fn latest(&self) -> (Arc<T>, String) {
        let latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        (Arc::clone(&latest.1), self.revision(latest.0))
    }

    /// The latest revision, as soon as it is another than the one that the page has seen.
    pub fn next_revision(&self, request: &Request) -> Resource {
        let latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_seen = |(count, _): &mut (u64, _)| request.value("seen") == Some(&self.revision(*count));
        let waited = self.published.wait_timeout_while(latest, LONGEST_WAIT, is_seen);
        let (latest, _) = waited.unwrap_or_else(PoisonError::into_inner);
        Resource { media_type: "text/plain", body: self.revision(latest.0) }
    }

    /// Whether it comes from a page that this server made.
    pub fn is_asked_by_own_page(&self, request: &Request) -> bool {
        request.value("seen").and_then(|seen| seen.split_once('.')).is_some_and(|(token, _)| token == self.token)
    }

    fn revision(&self, count: u64) -> String {
        format!("{}.{count}", self.token)
    }
}
