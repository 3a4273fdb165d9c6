//! The real programs on real Postgres and real control planes. One binary, to keep linking short.

mod admission;
mod approvals;
mod causes;
mod demo;
mod founding;
mod guards;
mod outages;
mod postgres;
mod protocol;
mod quiet;
mod requests;
mod secrets;
mod support;
