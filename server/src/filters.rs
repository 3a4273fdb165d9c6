//! A filter that matches nothing known must not read as "nothing is stuck".
//!
//! Filters mean the same on every route, so they are looked up before any handler runs. The list is still answered,
//! since programs poll for clusters that have yet to join, but with warnings.
//!
//! | Filter | Takes | If a value is not known |
//! |---|---|---|
//! | `cluster` | Names between commas; on `/clusters`, one name | A warning, or 400 if strict |
//! | `label` | Labels that a cluster must all have | A warning, or 400 if strict |
//! | `minor` | Minors or patches between commas: `1.22`, `v1.22`, `v1.22.4+k3s1`. A patch matches only that patch | A warning, or 400 if strict |
//! | `cause` | One cause | 400 |
//! | `namespace`, `team` | Names between commas | A warning |
//! | `culprit` | `webhook/NAME`, or the name alone | A warning |
//! | `version` | One version, for `/known-issues` | A warning that the catalogue does not cover it |
//!
//! A warning is in the answer's `warnings`, and in a `Warning` header. **An empty list with a warning is not an all-clear.**
//! For strict handling send `Prefer: handling=strict`, as the command line and the console do. The error's type is then
//! `urn:unstick:problem:unknown-filter-value`. `/clusters` only ever warns, and statistics on no cluster always get 400.
//!
//! - The server knows a namespace only by its findings: the open ones and the latest 20,000 in the selected clusters. It
//!   cannot tell a healthy namespace from a misspelt one, and the warning says so.
//! - `/incidents` and `/findings` also warn if a cluster that the list covers is not watched, unless it is simulated.
//! - What lies outside the caller's scope gets the same answer as what does not exist.
//! - A list takes up to 100 values. If a cluster's name holds a comma, that name comes before the list.

pub mod domain;
pub mod http;
pub mod store;
