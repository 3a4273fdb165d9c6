//! This replica's commits since it last looked for a restore, each as the id and the time of an audit entry.

use std::sync::{Mutex, MutexGuard};

use chrono::{DateTime, Utc};

pub type Commit = (i64, DateTime<Utc>);

fn all() -> MutexGuard<'static, Vec<Commit>> {
    static ALL: Mutex<Vec<Commit>> = Mutex::new(Vec::new());
    ALL.lock().expect("no holder panics")
}

pub(super) fn note(commit: Commit) {
    all().push(commit);
}

/// The oldest first.
pub fn unchecked() -> Vec<Commit> {
    all().clone()
}

/// The look that has checked them is a later commit, and stands for them from now on.
pub fn forget(oldest: usize) {
    all().drain(..oldest);
}
