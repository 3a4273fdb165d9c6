//! `unstick-server`. Each capability has a folder with up to three layers: `http` calls `store`, which calls `domain`.
//!
//! Postgres is the only state, queue and lock. Locks are taken in one order, which rules out deadlock:
//! the freezes, a join token, a cluster, a policy, remediations by id, then anything else.

mod access;
mod approvals;
mod background;
mod clusters;
mod collectors;
mod configuration;
mod database;
mod delivery;
mod digest;
mod encryption;
mod error;
mod events;
mod filters;
mod freezes;
mod http;
mod incidents;
mod input;
mod links;
mod metrics;
mod paging;
mod policies;
mod pruning;
mod remediations;
mod reports;
mod risks;
mod routes;
mod scope;
mod secret;
mod settings;
mod spreadsheet;
mod startup;
mod statistics;
mod tls;

pub use configuration::http::config_schema;
pub use routes::openapi;
pub use startup::run;
