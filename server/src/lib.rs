//! `unstick-server`. One module for each capability holds its routes, its logic and its SQL.
//!
//! Postgres is the only state, queue and lock. Row locks are taken in one order, which rules out
//! deadlock: a cluster, then remediations by id, then anything else.

mod audit;
mod auth;
mod clusters;
mod collectors;
mod database;
mod findings;
mod health;
mod http;
mod incidents;
mod ingest;
mod known_issues;
mod principals;
mod remediations;
mod routes;
mod settings;
mod startup;
mod stats;

pub use routes::openapi;
pub use startup::run;
