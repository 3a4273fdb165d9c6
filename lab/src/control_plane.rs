//! etcd, kube-apiserver and kube-controller-manager of one Kubernetes version, on loopback.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::process::Command;
use unstick_process::tether::Signal;
use uuid::Uuid;

use crate::api::Api;
use crate::journal::{self, Journal};
use crate::pki::Pki;
use crate::process::{Process, Scratch, free_port};
use crate::product::EVERY_REMEDY;
use crate::wait::until_true;

pub const VERSIONS: [&str; 3] = ["1.22.4", "1.30.3", "1.34.3"];
pub const NODE: &str = "node-1";
pub const COLLECTOR_USER: &str = "unstick-collector";
pub const CONTROLLER_USER: &str = "system:kube-controller-manager";

pub struct ControlPlane {
    pub version: &'static str,
    /// Calls as a cluster admin.
    pub api: Api,
    programs: PathBuf,
    port: u16,
    etcd_url: String,
    scheduler: Option<Process>,
    controllers: Option<Process>,
    api_server: Option<Process>,
    _etcd: Process,
    folder: Scratch,
}

/// Outside the checkout, so that every clone shares it.
pub fn cache() -> Result<PathBuf> {
    let chosen = std::env::var_os("UNSTICK_LAB_CACHE").map(PathBuf::from);
    chosen
        .or_else(|| Some(dirs::cache_dir()?.join("unstick-lab")))
        .context("there is no home folder; set UNSTICK_LAB_CACHE")
}

/// Returns the folders of etcd's programs and of this version's.
pub async fn install(version: &str) -> Result<(PathBuf, PathBuf)> {
    let etcd = unstick_conda::install(&cache()?, "etcd", &["etcd=3.4".to_owned()]).await?;
    let packages = ["server", "client"].map(|part| format!("kubernetes-{part}={version}"));
    Ok((etcd, unstick_conda::install(&cache()?, &format!("kubernetes-{version}"), &packages).await?))
}

impl ControlPlane {
    pub async fn start(version: &'static str) -> Result<Self> {
        unstick_process::install_tls_provider();
        let (etcd_programs, programs) = install(version).await?;
        let folder = Scratch::new(version)?;
        let port = free_port();
        let api = write_credentials(&folder, &format!("https://127.0.0.1:{port}"))?;
        let (etcd, etcd_url) = start_etcd(&etcd_programs, &folder)?;
        let mut plane = Self {
            version,
            api,
            programs,
            port,
            etcd_url,
            scheduler: None,
            controllers: None,
            api_server: None,
            _etcd: etcd,
            folder,
        };
        plane.start_api_server().await?;
        plane.start_controllers()?;
        plane.add_node(NODE, true).await?;
        plane.grant_collector().await?;
        Ok(plane)
    }

    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.folder.path("admin.kubeconfig")
    }

    /// Has the rights that the manual lists for a collector with every remedy, and no others.
    pub fn collector_kubeconfig(&self) -> PathBuf {
        self.folder.path(&kubeconfig_name(COLLECTOR_USER))
    }

    /// This version's kubectl, as a cluster admin.
    pub fn kubectl(&self) -> Command {
        let mut command = Command::new(self.kubectl_path());
        command.env("KUBECONFIG", self.admin_kubeconfig()).arg("--cache-dir").arg(self.folder.path("kubectl-cache"));
        command
    }

    pub fn kubectl_path(&self) -> PathBuf {
        self.programs.join("kubectl")
    }

    pub fn journal(&self) -> Result<Journal> {
        Journal::read(&self.folder.path("audit.log"))
    }

    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    pub fn stop_controllers(&mut self) {
        self.controllers = None;
    }

    pub async fn start_api_server(&mut self) -> Result<()> {
        let file = |name| self.folder.path(name).display().to_string();
        let flags = [
            format!("--etcd-servers={}", self.etcd_url),
            format!("--secure-port={}", self.port),
            format!("--tls-cert-file={}", file("tls.crt")),
            format!("--tls-private-key-file={}", file("tls.key")),
            format!("--token-auth-file={}", file("tokens.csv")),
            format!("--service-account-key-file={}", file("tls.pub")),
            format!("--service-account-signing-key-file={}", file("tls.key")),
            format!("--audit-log-path={}", file("audit.log")),
            format!("--audit-policy-file={}", self.folder.write("audit-policy.json", journal::policy())?.display()),
        ];
        let fixed = [
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--disable-admission-plugins=ServiceAccount",
        ];
        let mut process = self.spawn("kube-apiserver", &flags, &fixed)?;
        process.until_ready("the API server is ready", async || self.api.get("/readyz").await.map(|_| true)).await?;
        self.api_server = Some(process);
        Ok(())
    }

    pub fn start_controllers(&mut self) -> Result<()> {
        let kubeconfig = format!("--kubeconfig={}", self.folder.path(&kubeconfig_name(CONTROLLER_USER)).display());
        let fixed = [
            "--leader-elect=false",
            "--secure-port=0",
            "--controllers=job,cronjob,garbagecollector,ttl-after-finished,namespace,podgc,pvc-protection",
        ];
        self.controllers = Some(self.spawn("kube-controller-manager", &[kubeconfig], &fixed)?);
        Ok(())
    }

    pub fn start_scheduler(&mut self) -> Result<()> {
        let kubeconfig = format!("--kubeconfig={}", self.admin_kubeconfig().display());
        // 1.22 would also listen on a fixed insecure port.
        let insecure = self.version.starts_with("1.22.").then(|| "--port=0".to_owned());
        let flags: Vec<String> = [kubeconfig].into_iter().chain(insecure).collect();
        self.scheduler = Some(self.spawn("kube-scheduler", &flags, &["--leader-elect=false", "--secure-port=0"])?);
        Ok(())
    }

    fn spawn(&self, program: &str, flags: &[String], fixed: &[&str]) -> Result<Process> {
        let mut command = Command::new(self.programs.join(program));
        command.args(flags).args(fixed).env("NO_PROXY", "127.0.0.1");
        // As k3s sets it. From 1.25 it is on by default.
        if self.version.starts_with("1.22.") {
            command.arg("--feature-gates=JobTrackingWithFinalizers=true");
        }
        Process::spawn(&mut command, &self.folder.path(&format!("{program}.log")), Signal::SIGKILL)
    }

    pub async fn add_node(&self, name: &str, is_ready: bool) -> Result<()> {
        let status = json!({
            "conditions": [{"type": "Ready", "status": if is_ready { "True" } else { "Unknown" }, "lastTransitionTime": crate::kubelet::now()}],
            "nodeInfo": {"kubeletVersion": format!("v{}", self.version), "containerRuntimeVersion": "containerd://1.7.22"},
        });
        self.api.create("/api/v1/nodes", json!({"metadata": {"name": name}, "status": status})).await.map(drop)
    }

    async fn grant_collector(&self) -> Result<()> {
        let rbac = Path::new(env!("CARGO_MANIFEST_DIR")).join("../deploy/collector-rbac.yaml");
        let applied = self.kubectl().args(["create", "--validate=false", "-f"]).arg(rbac).output().await?;
        anyhow::ensure!(applied.status.success(), "kubectl: {}", String::from_utf8_lossy(&applied.stderr));
        for role in ["read", "probe"].into_iter().chain(EVERY_REMEDY.split(',')) {
            let binding = json!({
                "metadata": {"name": format!("lab-{role}")},
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": format!("unstick-{role}")},
                "subjects": [{"kind": "User", "name": COLLECTOR_USER}],
            });
            self.api.create("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", binding).await?;
        }
        let review =
            json!({"spec": {"user": COLLECTOR_USER, "resourceAttributes": {"verb": "list", "resource": "pods"}}});
        until_true("the collector's rights are in force", async || {
            Ok(
                self.api.create("/apis/authorization.k8s.io/v1/subjectaccessreviews", review.clone()).await?["status"]
                    ["allowed"]
                    == true,
            )
        })
        .await
    }
}

fn kubeconfig_name(user: &str) -> String {
    format!("{}.kubeconfig", user.trim_start_matches("system:"))
}

fn start_etcd(programs: &Path, folder: &Scratch) -> Result<(Process, String)> {
    let [client, peer] = [free_port(), free_port()].map(|port| format!("http://127.0.0.1:{port}"));
    let mut command = Command::new(programs.join("etcd"));
    command.arg("--data-dir").arg(folder.path("etcd")).arg("--unsafe-no-fsync").args([
        format!("--listen-client-urls={client}"),
        format!("--advertise-client-urls={client}"),
        format!("--listen-peer-urls={peer}"),
        format!("--initial-advertise-peer-urls={peer}"),
        format!("--initial-cluster=default={peer}"),
    ]);
    Ok((Process::spawn(&mut command, &folder.path("etcd.log"), Signal::SIGKILL)?, client))
}

/// Writes the certificate, and a token and a kubeconfig for each user. Returns the admin's client.
fn write_credentials(folder: &Scratch, url: &str) -> Result<Api> {
    let pki = Pki::generate()?;
    folder.write("tls.crt", &pki.certificate)?;
    folder.write("tls.key", &pki.key)?;
    folder.write("tls.pub", &pki.public_key)?;
    let users = [("admin", "system:masters"), (CONTROLLER_USER, "system:masters"), (COLLECTOR_USER, "collectors")];
    let users = users.map(|(user, group)| (user, group, Uuid::new_v4().to_string()));
    folder.write(
        "tokens.csv",
        users.iter().map(|(user, group, token)| format!("{token},{user},{user},{group}\n")).collect::<String>(),
    )?;
    for (user, _, token) in &users {
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": {"server": url, "certificate-authority-data": BASE64_STANDARD.encode(&pki.authority)}}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": user}}],
        });
        folder.write(&kubeconfig_name(user), kubeconfig)?;
    }
    Api::new(url, &users[0].2, &pki.authority)
}
