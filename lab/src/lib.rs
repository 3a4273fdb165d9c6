//! Real control planes and the real programs, for the demo, the benchmarks and the end-to-end tests. Not shipped.
//!
//! The API server, the controller manager, etcd and Postgres are real. [`node`] adds a real kubelet in a virtual
//! machine. Elsewhere [`kubelet`] writes Pod status through the API, as one would.

pub mod api;
pub mod audit_log;
pub mod bench;
pub mod chaos;
pub mod chart;
pub mod clock;
pub mod control_plane;
pub mod custom;
pub mod debian;
pub mod demo;
pub mod disk;
pub mod fake_collector;
pub mod fuzz;
pub mod inbox;
pub mod json;
pub mod kubelet;
pub mod node;
pub mod people;
pub mod pki;
pub mod postgres;
pub mod predict;
pub mod process;
pub mod product;
pub mod queries;
pub mod relay;
pub mod release;
pub mod shell;
pub mod simulation;
pub mod skew;
pub mod stage;
pub mod wait;
pub mod webhook;
