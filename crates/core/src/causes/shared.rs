//! What the rules of several causes have in common.

pub(super) mod backoff;
pub(super) mod content;
pub(crate) mod controller;
pub(super) mod conversion;
pub(super) mod finalizers;
pub(super) mod idle_job;
pub(crate) mod node;
pub(super) mod terminating;
pub(crate) mod tracking;
