//! A release's programs with this checkout's, on a real control plane.

use anyhow::{Context, Result, ensure};
use unstick_core::api::{ClusterState, Outcome};
use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;

use crate::control_plane::ControlPlane;
use crate::people::People;
use crate::process;
use crate::product::{Collector, Programs, RELEASED_REMEDIES, Server};
use crate::stage::Scene;

pub const RELEASE: &str = "f04971d";

pub async fn run(commit: &str) -> Result<()> {
    let (released, current) = (Programs::of_commit(commit, "dev").await?, Programs::get().await?);
    let plane = ControlPlane::start("1.22.4").await?;
    let settings = [("UNSTICK_STUCK_AFTER", "3s"), ("UNSTICK_ALLOW", RELEASED_REMEDIES)];
    for (name, servers, collectors) in [("old-collector", current, &released), ("old-server", &released, current)] {
        let server = Server::start_from(servers, &[]).await?;
        let (people, token) = (People::of(&server).await, server.add_cluster(name).await?);
        let collector = Collector::start(collectors, &server.url, name, &token, &plane, &settings)?;
        server.until_cluster_is(name, ClusterState::Live).await.with_context(|| collector.process.log())?;
        let leaked = Scene::leaked_finalizer(&plane.api, &format!("{name}-leak")).await?;
        let stalled = Scene::stalled_kubelet(&plane.api, &format!("{name}-stall")).await?;
        for (scene, cause, remedy) in [
            (leaked, Cause::JobFinalizerLeaked, Remedy::ReleaseFinalizer),
            (stalled, Cause::KubeletTerminationStalled, Remedy::ForceDeletePod),
        ] {
            let finding = server.until_found(&collector, &scene, &cause).await?;
            let plan = people.carry_out(remedy.clone(), &[&finding]).await;
            ensure!(plan.targets.iter().all(|target| target.outcome == Some(Outcome::Freed)), "{plan:?}");
            let mut show = collectors.command("unstick");
            show.env("UNSTICK_SERVER_URL", &server.url).env("UNSTICK_TOKEN", &server.admin_token);
            let shown = process::run(show.args(["remediations", &plan.summary.id.to_string()])).await?;
            ensure!(shown.contains("freed"), "the CLI showed: {shown}");
            println!("{name}: {cause} was found, freed by {remedy} and shown by the CLI");
        }
    }
    Ok(())
}
