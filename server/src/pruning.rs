//! Forgets history, as the settings allow. The audit log is pruned in `events`, which archives it first.

pub mod store;
