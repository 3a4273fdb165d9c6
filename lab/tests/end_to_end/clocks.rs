//! A collector cannot tell whether its own clock is behind or the API server's is ahead.

use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;
use unstick_lab::clock;
use unstick_lab::process::Scratch;
use unstick_lab::stage::Scene;

use crate::support::{Fleet, assert_refused, until_logged};

#[tokio::test]
async fn what_is_overdue_only_by_the_api_servers_clock_is_reported_and_not_written() {
    let folder = Scratch::new("clock").unwrap();
    let behind = clock::set_by(folder.write("clock", "-3h\n").unwrap()).await.unwrap();
    let fleet = Fleet::start("1.30.3", &behind.each_ref().map(|(name, value)| (*name, value.to_str().unwrap()))).await;
    let scene = Scene::stalled_kubelet(&fleet.plane.api, "stalled").await.unwrap();
    let found = fleet.found(&scene, Cause::KubeletTerminationStalled).await;
    let plan = fleet.people.request(Remedy::ForceDeletePod, &[&found]).await.unwrap();
    fleet.people.approve(&plan).await;
    assert_refused(&fleet.people.until_ended(&plan).await, "stuck");
    assert!(fleet.writes().is_empty());
    until_logged(&fleet.collector.process, "from the API server's").await;
}
