//! Everything that chaos can strike. Each link runs through a relay, and the servers share one with no stickiness.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use unstick_core::api::ClusterState;

use crate::chart::{COLLECTOR, Pod};
use crate::clock;
use crate::control_plane::ControlPlane;
use crate::postgres::Postgres;
use crate::process::Scratch;
use crate::product::{Collector, Programs, RELEASED_REMEDIES, Server, with_program};
use crate::relay::Relay;

pub struct Cluster {
    pub collector: Collector,
    pub to_api_server: Relay,
    pub plane: ControlPlane,
}

pub struct Rig {
    pub clusters: Vec<Cluster>,
    pub to_servers: Relay,
    pub servers: [Server; 2],
    pub to_postgres: Relay,
    pub postgres: Postgres,
    /// A file for each program, with the offset of its clock.
    clocks: Scratch,
}

impl Rig {
    /// The servers and the collectors are of these programs.
    pub async fn start(programs: &Programs) -> Result<Self> {
        let (postgres, old, new) = tokio::try_join!(
            Postgres::start_on_small_disk(),
            ControlPlane::start("1.22.4"),
            ControlPlane::start("1.34.3")
        )?;
        let (clocks, to_postgres) = (Scratch::new("clocks")?, Relay::to(&[&postgres.address()]).await?);
        let mut command = programs.command("unstick-server");
        command.envs(clock::set_by(clocks.write("servers", "+0h\n")?).await?).env("UNSTICK_VERIFY_WITHIN", "20s");
        command.env("DATABASE_URL", postgres.url_via(&to_postgres.address));
        let first = Server::run(command, Scratch::new("server")?).await?;
        let servers = [first.replica().await?, first];
        let to_servers = Relay::to(&servers.each_ref().map(Server::address)).await?;
        let join_token = servers[0].add_join_token().await?;
        let mut clusters = Vec::new();
        for plane in [old, new] {
            let env = json!({
                "UNSTICK_STUCK_AFTER": "2s", "UNSTICK_HEARTBEAT": "1s", "UNSTICK_ROTATE_AFTER": "20s",
                "UNSTICK_LOG": "warn,unstick=info,unstick_cluster=debug", "UNSTICK_LOG_FORMAT": "text",
            });
            let (url, name) = (format!("http://{}", to_servers.address), plane.version);
            let values = json!({
                "serverUrl": url, "joinToken": join_token, "tokenSecret": "", "cluster": {"name": name}, "env": env,
                "allow": Vec::from_iter(RELEASED_REMEDIES.split(',').chain(["probe"])),
            });
            plane.install_collector(values).await?;
            let (mut pod, to_api_server) = (Pod::of(&plane, COLLECTOR).await?, Relay::to(&[&plane.address()]).await?);
            let kubeconfig = plane.account_kubeconfig(COLLECTOR).await?.to_string();
            pod.folder.write("kubeconfig", kubeconfig.replace(&plane.address(), &to_api_server.address))?;
            pod.command = with_program(&pod.command, programs.path(COLLECTOR));
            pod.command.envs(clock::set_by(clocks.write(name, "+0h\n")?).await?);
            clusters.push(Cluster { collector: Collector::of_pod(pod, name, &[])?, to_api_server, plane });
            servers[0].until_cluster_is(name, ClusterState::Live).await?;
        }
        Ok(Self { clusters, to_servers, servers, to_postgres, postgres, clocks })
    }

    /// `whose` is a cluster's name, or `servers`.
    pub fn set_clock(&self, whose: &str, hours_ahead: i32) -> Result<()> {
        Ok(std::fs::rename(self.clocks.write("next", format!("{hours_ahead:+}h\n"))?, self.clocks.path(whose))?)
    }

    pub fn keep_logs(&self) -> Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("unstick-chaos-").tempdir()?.keep();
        for (number, (server, cluster)) in self.servers.iter().zip(&self.clusters).enumerate() {
            std::fs::write(folder.join(format!("server-{number}.log")), server.process.log())?;
            std::fs::write(
                folder.join(format!("collector-{}.log", cluster.plane.version)),
                cluster.collector.process.log(),
            )?;
        }
        Ok(folder)
    }
}
