//! The real programs on real Postgres and real control planes. One binary, to keep linking short.

mod access;
mod admission;
mod approvals;
mod causes;
mod crashes;
mod demo;
mod fleet_wide;
mod founding;
mod guards;
mod outages;
mod pitfalls;
mod postgres;
mod protocol;
mod quiet;
mod quorum;
mod races;
mod records;
mod remedies;
mod requests;
mod retention;
mod rollout;
mod secrets;
mod standing;
mod support;
