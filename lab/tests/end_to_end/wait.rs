//! `unstick wait`, on a real control plane.

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;
use unstick_lab::control_plane::ControlPlane;
use unstick_lab::custom::{self, CustomKind, namespace_path};
use unstick_lab::kubelet;
use unstick_lab::process::{Process, Scratch};
use unstick_lab::product::Programs;
use unstick_lab::relay::Relay;
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::until;
use unstick_lab::webhook::{Fault, Webhooks};
use unstick_process::child::Signal;

use crate::support::{scenes, until_logged};

struct Waiter {
    process: Process,
    _folder: Scratch,
}

impl Waiter {
    async fn start(kubeconfig: &Path, arguments: &str) -> Self {
        let (mut command, folder) = (Programs::get().await.unwrap().command("unstick"), Scratch::new("wait").unwrap());
        command.env("KUBECONFIG", kubeconfig).arg("wait").args(arguments.split(' '));
        Self { process: Process::spawn(&mut command, &folder.path("log"), Signal::SIGTERM).unwrap(), _folder: folder }
    }

    async fn ends(mut self, status: i32, words: &str) {
        let ended = until("it has ended", async || Ok(self.process.exit_status())).await;
        let log = self.process.log();
        assert!(
            ended.is_ok_and(|ended| ended.code() == Some(status)) && log.contains(words),
            "not {status} with {words:?}: {log}"
        );
        assert!(!log.contains(stage::MARKER), "{log}");
    }
}

#[tokio::test]
async fn it_ends_when_the_object_is_done_or_certainly_stuck_and_waits_through_the_rest() {
    let mut plane = ControlPlane::start("1.30.3").await.unwrap();
    let (api, kubeconfig, webhooks) = (&plane.api.clone(), &plane.admin_kubeconfig(), Webhooks::start().unwrap());
    let wait = async |arguments: &str| Waiter::start(kubeconfig, arguments).await;
    let heals = async {
        let scene = Scene::pending(api, "registry", json!({})).await.unwrap();
        scenes::fail_to_pull(&scene).await;
        let waiter = wait("job/work -n registry").await;
        until_logged(&waiter.process, "waiting through pod-cannot-start").await;
        wait("job/work -n registry --timeout 1s").await.ends(3, "pod-cannot-start").await;
        wait("job work -n registry --stuck-after 5s").await.ends(1, "pod-cannot-start").await;
        kubelet::succeed(api, &scene.pod).await.unwrap();
        waiter.ends(0, "Job registry/work has succeeded").await;
    };
    let never_starts = async {
        let scene = Scene::pending(api, "typo", json!({})).await.unwrap();
        let invalid = kubelet::status("Pending", json!({"waiting": {"reason": "InvalidImageName"}}));
        kubelet::report(api, &scene.pod, invalid).await.unwrap();
        wait("job/work -n typo").await.ends(1, "InvalidImageName").await;
        wait("job/work").await.ends(2, "Job default/work does not exist").await;
        wait("job/wrok -n typo").await.ends(2, "does not exist").await;
        wait("job/wrok -n typo --for=delete").await.ends(0, "does not exist").await;
        wait("jbo/work -n typo").await.ends(2, "no kind jbo").await;
    };
    let fails = async {
        let scene = Scene::running(api, "broken", json!({"backoffLimit": 0})).await.unwrap();
        let waiter = wait("job/work -n broken").await;
        kubelet::fail(api, &scene.pod).await.unwrap();
        waiter.ends(1, "BackoffLimitExceeded").await;
    };
    let is_denied = async {
        let (_, hook) = Scene::behind_webhook(api, "guarded", &webhooks, Fault::Deny).await.unwrap();
        wait("job/work -n guarded --probe").await.ends(1, &hook.name).await;
    };
    let lost_its_operator = async {
        stage::namespace(api, "scaled").await.unwrap();
        let scaler = json!({"name": "web", "finalizers": ["finalizer.keda.sh"]});
        let scaler =
            CustomKind::define(api, "Scaler", custom::GROUP).await.unwrap().create("scaled", scaler).await.unwrap();
        api.delete(&namespace_path("scaled"), json!({})).await.unwrap();
        wait("namespace/scaled").await.ends(1, "finalizer.keda.sh").await;
        let waiter = wait("myscaler/web -n scaled --for delete").await;
        api.patch(&scaler, json!({"metadata": {"finalizers": null}})).await.unwrap();
        waiter.ends(0, "Scaler.toys.example.com scaled/web").await;
    };
    tokio::join!(heals, never_starts, fails, is_denied, lost_its_operator);
    it_survives_a_broken_watch(&mut plane).await;
}

async fn it_survives_a_broken_watch(plane: &mut ControlPlane) {
    let (api, network) = (&plane.api.clone(), Relay::to(&[&plane.address()]).await.unwrap());
    let (folder, direct) =
        (Scratch::new("relayed").unwrap(), std::fs::read_to_string(plane.admin_kubeconfig()).unwrap());
    let relayed = folder.write("kubeconfig", direct.replace(&plane.address(), &network.address)).unwrap();
    let started = async |name: &str, spec| {
        let scene = Scene::pending(api, name, spec).await.unwrap();
        scenes::fail_to_pull(&scene).await;
        let waiter = Waiter::start(&relayed, &format!("job/work -n {name}")).await;
        until_logged(&waiter.process, "waiting through").await;
        (scene, waiter)
    };
    let ((fleeting, first), (lasting, second)) =
        tokio::join!(started("fleeting", json!({"ttlSecondsAfterFinished": 0})), started("lasting", json!({})));
    // The Job ends and is deleted while nobody watches.
    network.take_down(true);
    until_logged(&first.process, "the watch broke").await;
    kubelet::succeed(api, &fleeting.pod).await.unwrap();
    fleeting.until_gone(&fleeting.job).await.unwrap();
    network.take_down(false);
    first.ends(0, "has succeeded").await;

    network.take_down(true);
    kubelet::succeed(api, &lasting.pod).await.unwrap();
    lasting.until_job_is("Complete").await.unwrap();
    sleep(Duration::from_secs(1)).await;
    plane.expire_watches().await.unwrap();
    network.take_down(false);
    second.ends(0, "has succeeded").await;
}
