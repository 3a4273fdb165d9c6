//! The real programs on real Postgres and real control planes. One binary, to keep linking short.

mod approvals;
mod demo;
mod founding;
mod guards;
mod outages;
mod postgres;
mod protocol;
mod requests;
mod secrets;
mod support;
