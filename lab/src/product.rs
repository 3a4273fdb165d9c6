//! Unstick's own programs, built from this checkout and run as a user runs them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::OnceCell;
use unstick::client::Client;
use unstick_core::api::{ClusterState, FleetFinding, JoinToken, NewCluster, NewPrincipal, Role, WithToken};
use unstick_process::child::Signal;
use uuid::Uuid;

use crate::chart::Pod;
use crate::control_plane::{ControlPlane, cache};
use crate::postgres::copy_empty_data;
use crate::process::{Process, Scratch, free_port, run};
use crate::stage::Scene;
use crate::wait::{until, until_true};
use unstick_core::cause::Cause;

/// Environment variables. A later one overrides an earlier.
pub type Settings<'a> = &'a [(&'a str, &'a str)];

pub const EVERY_REMEDY: &str = "release-finalizer,force-delete-pod,delete-finished,nudge,delete-pending-pod,remove-finalizer,delete-job,release-via-status,finalize-namespace";
/// The release's collector does not start if it is allowed a remedy that it does not know.
pub const RELEASED_REMEDIES: &str = "release-finalizer,force-delete-pod,delete-finished,nudge,delete-pending-pod,remove-finalizer,delete-job,release-via-status";

pub struct Programs(HashMap<String, PathBuf>);

impl Programs {
    /// Built once for this process, in the lab's own profile, or else those in the folder `UNSTICK_LAB_PROGRAMS`.
    pub async fn get() -> Result<&'static Self> {
        static BUILT: OnceCell<Programs> = OnceCell::const_new();
        let find = async || match std::env::var_os("UNSTICK_LAB_PROGRAMS") {
            Some(folder) => {
                let files = std::fs::read_dir(folder).context("UNSTICK_LAB_PROGRAMS is no folder")?.flatten();
                Ok(Self(files.map(|file| (file.file_name().to_string_lossy().into_owned(), file.path())).collect()))
            }
            None => Self::build(if cfg!(debug_assertions) { "dev" } else { "release" }).await,
        };
        BUILT.get_or_try_init(find).await
    }

    pub async fn build(profile: &str) -> Result<Self> {
        Self::build_with(cargo().args(["build", "--bins", "--profile", profile])).await
    }

    /// Those of an earlier commit, built from this checkout's history and kept in the lab's cache.
    pub async fn of_commit(commit: &str, profile: &str) -> Result<Self> {
        let git = || {
            let mut git = Command::new("git");
            git.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
            git
        };
        let id = run(git().args(["rev-parse", "--verify", &format!("{commit}^{{commit}}")])).await;
        let id = id.with_context(|| format!("this checkout has no commit {commit}; fetch its whole history"))?;
        let folder = cache()?.join("commits").join(id.trim());
        std::fs::create_dir_all(folder.join("source"))?;
        // The files get the commit's time, so nothing is built twice.
        run(git().args(["archive", id.trim(), "--output"]).arg(folder.join("source.tar"))).await?;
        run(Command::new("tar").current_dir(&folder).args(["-xf", "source.tar", "-C", "source"])).await?;
        let mut build = cargo();
        build.current_dir(folder.join("source")).env("CARGO_TARGET_DIR", folder.join("target"));
        let programs = ["unstick", "unstick-server", "unstick-collector"].map(|name| format!("--bin={name}"));
        Self::build_with(build.args(["build", "--locked", "--profile", profile]).args(programs)).await
    }

    async fn build_with(cargo: &mut Command) -> Result<Self> {
        cargo.args(["--workspace", "--message-format=json-render-diagnostics"]);
        let output = cargo.stdout(Stdio::piped()).spawn()?.wait_with_output().await?;
        ensure!(output.status.success(), "cargo build failed");
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
        let built = |message: Value| {
            Some((message["target"]["name"].as_str()?.to_owned(), message["executable"].as_str()?.into()))
        };
        Ok(Self(messages.filter_map(built).collect()))
    }

    pub fn path(&self, program: &str) -> &Path {
        &self.0[program]
    }

    /// Inherits no setting, so the lab can never reach a real cluster or database.
    pub fn command(&self, program: &str) -> Command {
        isolated(self.path(program))
    }
}

pub fn isolated(program: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["UNSTICK_", "DATABASE_URL", "KUBERNETES_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.env("KUBECONFIG", "/dev/null").env("NO_PROXY", "127.0.0.1");
    command
}

/// Another program, with the same environment.
pub fn with_program(command: &Command, program: &Path) -> Command {
    let mut other = isolated(program);
    other.envs(command.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
    other
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Some build scripts watch the variables that the outer cargo has set, and would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).kill_on_drop(true);
    cargo
}

/// A server on its own embedded Postgres.
pub struct Server {
    pub url: String,
    pub admin_token: String,
    pub admin: Client,
    pub process: Process,
    command: Command,
    pub folder: Scratch,
}

impl Server {
    pub async fn start(settings: Settings<'_>) -> Result<Self> {
        Self::start_from(Programs::get().await?, settings).await
    }

    pub async fn start_from(programs: &Programs, settings: Settings<'_>) -> Result<Self> {
        let folder = Scratch::new("server")?;
        if !settings.iter().any(|(name, _)| ["DATABASE_URL", "UNSTICK_POSTGRES_BIN"].contains(name)) {
            copy_empty_data(&folder.path("data")).await?;
        }
        let mut command = programs.command("unstick-server");
        command.env("UNSTICK_DATA_DIR", folder.path("data")).envs(settings.iter().copied());
        Self::run(command, folder).await
    }

    /// Another server on this one's database, with its settings.
    pub async fn replica(&self) -> Result<Self> {
        let mut command = with_program(&self.command, self.command.as_std().get_program().as_ref());
        if let Ok(url) = self.database_url() {
            command.env("DATABASE_URL", url);
        }
        Self::run_with_token(command, Scratch::new("replica")?, self.admin_token.clone()).await
    }

    pub async fn run(command: Command, folder: Scratch) -> Result<Self> {
        Self::run_with_token(command, folder, Uuid::new_v4().to_string()).await
    }

    async fn run_with_token(mut command: Command, folder: Scratch, admin_token: String) -> Result<Self> {
        unstick_process::install_tls_provider();
        let address = format!("127.0.0.1:{}", free_port());
        let url = format!("http://{address}");
        command.env("UNSTICK_LISTEN", address).env("UNSTICK_ADMIN_TOKEN", &admin_token);
        let admin = Client::new(&url, &admin_token)?;
        let process = Self::launch(&mut command, &folder, &admin).await?;
        Ok(Self { url, admin_token, admin, process, command, folder })
    }

    /// Starts it on the same port and data with these settings changed, after its process has been ended.
    pub async fn start_again(&mut self, settings: Settings<'_>) -> Result<()> {
        self.command.envs(settings.iter().copied());
        self.process = Self::launch(&mut self.command, &self.folder, &self.admin).await?;
        Ok(())
    }

    /// Stops it, and starts this checkout's in its place.
    pub async fn upgrade(&mut self) -> Result<()> {
        self.process.end_with(Signal::SIGTERM);
        self.command = with_program(&self.command, Programs::get().await?.path("unstick-server"));
        self.start_again(&[]).await
    }

    async fn launch(command: &mut Command, folder: &Scratch, admin: &Client) -> Result<Process> {
        let mut process = Process::spawn(command, &folder.path("server.log"), Signal::SIGTERM)?;
        process.until_ready("the server answers", async || Ok(admin.clusters(&[]).await.map(|_| true)?)).await?;
        Ok(process)
    }

    pub fn database_url(&self) -> Result<String> {
        Ok(std::fs::read_to_string(self.folder.path("data/database-url"))?.trim().to_owned())
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub async fn add_join_token(&self) -> Result<String> {
        Ok(self.admin.post::<WithToken<JoinToken>>("join-tokens", &json!({})).await?.token)
    }

    /// Returns its client and its token.
    pub async fn add_principal(&self, name: &str, role: Role) -> Result<(Client, String)> {
        let token = self
            .admin
            .create_principal(&NewPrincipal { name: name.to_owned(), role, clusters: Default::default() })
            .await?
            .token;
        Ok((Client::new(&self.url, &token)?, token))
    }

    /// Returns its collector's token.
    pub async fn add_cluster(&self, name: &str) -> Result<String> {
        Ok(self
            .admin
            .create_cluster(&NewCluster { name: name.to_owned(), labels: BTreeMap::new(), simulated: false })
            .await?
            .token)
    }

    pub async fn until_cluster_is(&self, name: &str, state: ClusterState) -> Result<()> {
        until_true(&format!("cluster {name} is {state}"), async || {
            Ok(self.admin.clusters(&[("cluster", name)]).await?.pop().context("no such cluster")?.state == state)
        })
        .await
    }

    /// The scene's open finding, once it has this cause.
    pub async fn until_found(&self, collector: &Collector, scene: &Scene, cause: &Cause) -> Result<FleetFinding> {
        let filters = [("state", "open"), ("cluster", &collector.cluster), ("namespace", &scene.namespace)];
        let what = format!("{cause} is found in {} of {}", scene.namespace, collector.cluster);
        until(&what, async || {
            let findings = self.admin.findings(&filters).await?;
            let found = findings.iter().find(|found| found.finding.cause == *cause).cloned();
            if found.is_none() {
                let [job, pod] =
                    [scene.api.get(&scene.job).await.ok(), scene.api.get(&scene.pod).await.ok()].map(|object| {
                        object.map(|object| json!([object["metadata"]["finalizers"], object["status"]]).to_string())
                    });
                bail!("the findings are {findings:?}, the Job is {job:?}, and the Pod is {pod:?}");
            }
            Ok(found)
        })
        .await
    }

    /// Adds the control plane as a cluster, and returns its collector once that is watching.
    pub async fn enrol(&self, plane: &ControlPlane, settings: Settings<'_>) -> Result<Collector> {
        let cluster = format!("lab-{}", plane.version);
        let token = self.add_cluster(&cluster).await?;
        let collector = Collector::start(Programs::get().await?, &self.url, &cluster, &token, plane, settings)?;
        self.until_cluster_is(&cluster, ClusterState::Live).await.with_context(|| collector.process.log())?;
        Ok(collector)
    }
}

pub struct Collector {
    pub cluster: String,
    pub token: String,
    pub process: Process,
    command: Command,
    folder: Scratch,
}

impl Collector {
    pub fn start(
        programs: &Programs,
        server_url: &str,
        cluster: &str,
        token: &str,
        plane: &ControlPlane,
        settings: Settings<'_>,
    ) -> Result<Self> {
        let folder = Scratch::new("collector")?;
        let mut command = programs.command("unstick-collector");
        command
            .env("UNSTICK_SERVER_URL", server_url)
            .env("UNSTICK_TOKEN", token)
            .env("KUBECONFIG", plane.collector_kubeconfig());
        let process =
            Process::spawn(command.envs(settings.iter().copied()), &folder.path("collector.log"), Signal::SIGTERM)?;
        Ok(Self { cluster: cluster.to_owned(), token: token.to_owned(), process, command, folder })
    }

    /// As its chart has it, with no token of its own.
    pub fn of_pod(Pod { mut command, folder, .. }: Pod, cluster: &str, settings: Settings<'_>) -> Result<Self> {
        let process =
            Process::spawn(command.envs(settings.iter().copied()), &folder.path("collector.log"), Signal::SIGTERM)?;
        Ok(Self { cluster: cluster.to_owned(), token: String::new(), process, command, folder })
    }

    /// Stops it, and starts this checkout's in its place.
    pub async fn upgrade(&mut self) -> Result<()> {
        self.process.end_with(Signal::SIGTERM);
        self.command = with_program(&self.command, Programs::get().await?.path("unstick-collector"));
        self.start_again(&[])
    }

    /// Starts it with these settings changed, after its process has been ended.
    pub fn start_again(&mut self, settings: Settings<'_>) -> Result<()> {
        self.command.envs(settings.iter().copied());
        self.process = Process::spawn(&mut self.command, &self.folder.path("collector.log"), Signal::SIGTERM)?;
        Ok(())
    }
}
