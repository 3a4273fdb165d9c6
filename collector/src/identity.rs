//! Which cluster this is.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use unstick_cluster::{Error, Reader};
use unstick_core::view::Kind;
use uuid::Uuid;

/// An API server that is starting answers 403 until it has loaded its RBAC rules.
const REFUSALS_TO_BELIEVE: u32 = 4;

/// The UID of `kube-system`, or `None` if it may not be read. It waits for the API server, since a session that
/// opened without it could clear the findings of another cluster.
pub async fn cluster_uid(reader: &Reader) -> Option<Uuid> {
    let waits = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_delay(Duration::from_secs(10))
        .without_max_times();
    let (mut refusals, mut last_error) = (0, None);
    let read = || async { reader.get(Kind::Namespace, "", "kube-system").await?.ok_or(Error::Garbled) };
    let read = read.retry(waits).notify(|error, _| {
        if last_error.replace(error.clone()).as_ref() != Some(error) {
            tracing::warn!("cannot read the Namespace kube-system: {error}; retrying");
        }
    });
    let read = read.when(|error| {
        refusals += u32::from(!error.is_passing());
        refusals < REFUSALS_TO_BELIEVE
    });
    let uid = read.await.ok().and_then(|namespace| namespace.metadata().uid.parse().ok());
    if uid.is_none() {
        tracing::warn!("without the UID of kube-system, the server cannot tell if another cluster uses this token");
    }
    uid
}
