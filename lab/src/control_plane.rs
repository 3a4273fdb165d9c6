//! etcd, kube-apiserver and kube-controller-manager of one Kubernetes version, on loopback.

mod etcd;

use std::path::PathBuf;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::process::Command;
use unstick_process::child::Signal;
use uuid::Uuid;

use self::etcd::Etcd;
use crate::api::{self, Api};
use crate::audit_log::{self, AuditLog};
use crate::chart::{self, COLLECTOR, NAMESPACE};
use crate::pki::Pki;
use crate::process::{Process, Scratch, free_port, run};
use crate::product::EVERY_REMEDY;
use crate::wait::until_true;

pub const VERSIONS: [&str; 3] = ["1.22.4", "1.30.3", "1.34.3"];
pub const NODE: &str = "node-1";
/// The API server dials a kubelet by this name, and so reaches the port that is forwarded into the guest.
pub const REAL_NODE: &str = "localhost";
/// Where Pods find the API server.
pub const API_SERVICE: &str = "10.96.0.1";
const KUBELET_USER: &str = "system:node:localhost";
pub const COLLECTOR_USER: &str = "system:serviceaccount:unstick:unstick-collector";
pub const CONTROLLER_USER: &str = "system:kube-controller-manager";

pub struct ControlPlane {
    pub version: &'static str,
    /// Calls as a cluster admin.
    pub api: Api,
    /// For the API server's next start.
    pub more_flags: Vec<&'static str>,
    has_real_node: bool,
    programs: PathBuf,
    pub port: u16,
    authority: String,
    scheduler: Option<Process>,
    controllers: Option<Process>,
    api_server: Option<Process>,
    etcd: Etcd,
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
        let plane = Self::launch(version, false).await?;
        plane.add_node(NODE, true).await?;
        // 1.30 goes without the policy, since its empty list of policies is a case of its own.
        let policy = if version == "1.30.3" { json!(false) } else { json!("auto") };
        plane.install_collector(json!({"admissionPolicy": policy})).await?;
        Ok(plane)
    }

    /// With the scheduler, and the admission and controllers that a kubelet and a Deployment need.
    pub async fn start_for_real_node(version: &'static str) -> Result<Self> {
        let mut plane = Self::launch(version, true).await?;
        plane.start_scheduler().map(|()| plane)
    }

    async fn launch(version: &'static str, has_real_node: bool) -> Result<Self> {
        unstick_process::install_tls_provider();
        let (etcd_programs, programs) = install(version).await?;
        let folder = Scratch::new(version)?;
        let port = free_port();
        let pki = Pki::generate()?;
        let api = write_credentials(&folder, port, &pki)?;
        let etcd = Etcd::start(&etcd_programs, &folder)?;
        let mut plane = Self {
            version,
            api,
            more_flags: Vec::new(),
            has_real_node,
            programs,
            port,
            authority: pki.authority,
            scheduler: None,
            controllers: None,
            api_server: None,
            etcd,
            folder,
        };
        plane.start_api_server().await?;
        plane.start_controllers().map(|()| plane)
    }

    /// As the guest reaches the API server.
    pub fn kubelet_kubeconfig(&self) -> Result<String> {
        let on_host = std::fs::read_to_string(self.folder.path(&kubeconfig_name(KUBELET_USER)))?;
        Ok(on_host.replace(&self.address(), API_SERVICE))
    }

    /// Every service account token that was issued before is then refused.
    pub async fn replace_signing_key(&mut self) -> Result<()> {
        write_signing_key(&self.folder)?;
        self.stop_api_server();
        self.start_api_server().await
    }

    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.folder.path("admin.kubeconfig")
    }

    /// The chart's service account.
    pub fn collector_kubeconfig(&self) -> PathBuf {
        self.folder.path("collector.kubeconfig")
    }

    /// With a token such as a Pod gets.
    pub async fn account_kubeconfig(&self, account: &str) -> Result<Value> {
        Ok(kubeconfig(self.port, &self.authority, &self.account_token(account).await?))
    }

    async fn account_token(&self, account: &str) -> Result<String> {
        let path = format!("/api/v1/namespaces/{NAMESPACE}/serviceaccounts/{account}/token");
        let issued = self.api.create(&path, json!({"spec": {"expirationSeconds": 30 * 86_400}})).await?;
        issued["status"]["token"].as_str().map(str::to_owned).context("no token was issued")
    }

    /// Calls as the chart's service account.
    pub async fn collector_api(&self) -> Result<Api> {
        self.api_with(&self.account_token(COLLECTOR).await?)
    }

    pub fn api_with(&self, token: &str) -> Result<Api> {
        Api::new(&format!("https://{}", self.address()), token, &self.authority)
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The API server's cache then starts afresh, and answers 410 to every watch that resumes.
    pub async fn expire_watches(&mut self) -> Result<()> {
        self.etcd.compact_and_restart(&self.folder).await?;
        until_true("the API server is ready", async || self.api.get("/readyz").await.map(|_| true)).await
    }

    pub async fn back_up_etcd(&mut self) -> Result<()> {
        self.copy_etcd("etcd", "etcd-backup").await
    }

    /// Its revision goes back too, as after a restore that does not bump it.
    pub async fn restore_etcd(&mut self) -> Result<()> {
        self.copy_etcd("etcd-backup", "etcd").await
    }

    async fn copy_etcd(&mut self, from: &str, to: &str) -> Result<()> {
        self.stop_api_server();
        let (from, to) = (self.folder.path(from), self.folder.path(to));
        let copy = async || {
            run(Command::new("rm").arg("-rf").arg(&to)).await?;
            run(Command::new("cp").arg("-R").args([&from, &to])).await.map(drop)
        };
        self.etcd.restart_after(Signal::SIGTERM, &self.folder, copy).await?;
        self.start_api_server().await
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

    pub fn audit_log(&self) -> Result<AuditLog> {
        AuditLog::read(&self.folder.path("audit.log"))
    }

    pub fn api_server_and_etcd(&self) -> impl Iterator<Item = &Process> {
        self.api_server.iter().chain([&self.etcd.process])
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
            format!("--etcd-servers={}", self.etcd.url),
            format!("--secure-port={}", self.port),
            format!("--tls-cert-file={}", file("tls.crt")),
            format!("--tls-private-key-file={}", file("tls.key")),
            format!("--token-auth-file={}", file("tokens.csv")),
            format!("--service-account-key-file={}", file("signing.pub")),
            format!("--service-account-signing-key-file={}", file("signing.key")),
            format!("--audit-log-path={}", file("audit.log")),
            format!("--audit-policy-file={}", self.folder.write("audit-policy.json", audit_log::policy())?.display()),
        ];
        let fixed = [
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
        ];
        let for_nodes: &[&str] = match self.has_real_node {
            true => &[
                "--authorization-mode=Node,RBAC",
                "--enable-admission-plugins=NodeRestriction",
                "--kubelet-preferred-address-types=Hostname",
            ],
            false => &["--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount"],
        };
        let mut process = self.spawn("kube-apiserver", &flags, &[&fixed[..], for_nodes, &self.more_flags].concat())?;
        process.until_ready("the API server is ready", async || self.api.get("/readyz").await.map(|_| true)).await?;
        self.api_server = Some(process);
        Ok(())
    }

    pub fn start_controllers(&mut self) -> Result<()> {
        let mut all = "job,cronjob,garbagecollector,ttl-after-finished,namespace,podgc,pvc-protection".to_owned();
        if self.has_real_node {
            all += ",deployment,replicaset,endpoint,serviceaccount,root-ca-cert-publisher,nodelifecycle";
            // Before 1.29 it is a part of nodelifecycle.
            all += if self.version >= "1.29" { ",taint-eviction-controller" } else { "" };
        }
        self.controllers = Some(self.controller_manager(&all)?);
        Ok(())
    }

    pub fn controller_manager(&self, controllers: &str) -> Result<Process> {
        let kubeconfig = format!("--kubeconfig={}", self.folder.path(&kubeconfig_name(CONTROLLER_USER)).display());
        let flags = [kubeconfig, format!("--controllers={controllers}")];
        self.spawn("kube-controller-manager", &flags, &["--leader-elect=false", "--secure-port=0"])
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

    /// Installs or upgrades the collector's chart. It allows everything, unless `changes` say otherwise.
    pub async fn install_collector(&self, changes: Value) -> Result<()> {
        let allow: Vec<&str> = EVERY_REMEDY.split(',').chain(["probe"]).collect();
        let mut values = json!({"serverUrl": "https://unstick.invalid", "tokenSecret": "token", "allow": allow, "customGroups": [crate::custom::GROUP],
                                "readConfigMaps": true, "finalizerResources": ["persistentvolumeclaims", "services"]});
        changes.as_object().into_iter().flatten().for_each(|(name, value)| values[name] = value.clone());
        chart::install(self, COLLECTOR, &values).await?;
        self.folder.write("collector.kubeconfig", self.account_kubeconfig(COLLECTOR).await?)?;
        let (api, pods) =
            (self.collector_api().await?, api::pods(values["namespaces"][0].as_str().unwrap_or("default")));
        until_true("the collector's rights are in force", async || api.get(&pods).await.map(|_| true)).await
    }
}

fn kubeconfig_name(user: &str) -> String {
    format!("{}.kubeconfig", user.trim_start_matches("system:"))
}

fn kubeconfig(port: u16, authority: &str, token: &str) -> Value {
    let cluster = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority-data": BASE64_STANDARD.encode(authority)});
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "lab",
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": "lab", "user": {"token": token}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
    })
}

fn write_signing_key(folder: &Scratch) -> Result<()> {
    let key = rcgen::KeyPair::generate()?;
    folder.write("signing.key", key.serialize_pem())?;
    folder.write("signing.pub", key.public_key_pem()).map(drop)
}

/// Writes the certificate, and a token and a kubeconfig for each user. Returns the admin's client.
fn write_credentials(folder: &Scratch, port: u16, pki: &Pki) -> Result<Api> {
    folder.write("tls.crt", &pki.certificate)?;
    folder.write("tls.key", &pki.key)?;
    write_signing_key(folder)?;
    let users = ["admin", CONTROLLER_USER, KUBELET_USER].map(|user| (user, Uuid::new_v4().to_string()));
    let group = |user| if user == KUBELET_USER { "system:nodes" } else { "system:masters" };
    let lines = users.iter().map(|(user, token)| format!("{token},{user},{user},{}\n", group(*user)));
    folder.write("tokens.csv", lines.collect::<String>())?;
    for (user, token) in &users {
        folder.write(&kubeconfig_name(user), kubeconfig(port, &pki.authority, token))?;
    }
    Api::new(&format!("https://127.0.0.1:{port}"), &users[0].1, &pki.authority)
}
