//! The charts under real Helm, and the programs run as their Deployments say.

use std::collections::BTreeSet;

use futures::future::join_all;
use reqwest::{Certificate, Method};
use serde::Deserialize;
use serde_json::{Value, json};
use unstick_core::api::{ClusterState, Outcome};
use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;
use unstick_lab::chart::{self, COLLECTOR, Pod, SERVER};
use unstick_lab::control_plane::ControlPlane;
use unstick_lab::pki::Pki;
use unstick_lab::postgres::{PASSWORD, Postgres};
use unstick_lab::process::{Process, free_port};
use unstick_lab::product::{Collector, EVERY_REMEDY, Server};
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::until_true;
use unstick_lab::webhook::{Fault, Webhooks};
use unstick_lab::{api, kubelet};
use unstick_process::child::Signal;

use crate::support::scenes::{self, KEEP};
use crate::support::{Edit, Fleet, People, outcomes, until_logged, until_page_has};

/// What the chart grants with these values, such as `patch pods/status`.
pub async fn rights(values: Value) -> BTreeSet<String> {
    #[derive(Deserialize)]
    struct Rule {
        verbs: Vec<String>,
        resources: Vec<String>,
    }
    let values = json!({"serverUrl": "https://unstick.invalid", "tokenSecret": "token"}).with(values);
    let objects: Vec<Value> =
        serde_saphyr::from_multiple(&chart::helm(None, &["template"], COLLECTOR, &values).await.unwrap()).unwrap();
    let rules = objects
        .iter()
        .filter_map(|object| object["rules"].as_array())
        .flatten()
        .map(|rule| Rule::deserialize(rule).unwrap());
    rules
        .flat_map(|Rule { verbs, resources }| {
            verbs
                .into_iter()
                .flat_map(move |verb| resources.clone().into_iter().map(move |resource| format!("{verb} {resource}")))
        })
        .collect()
}

#[tokio::test]
async fn by_default_the_collector_only_reads_and_wrong_values_are_refused() {
    let rights = rights(json!({})).await;
    assert!(
        rights.iter().all(|right| ["get ", "list ", "watch "].iter().any(|verb| right.starts_with(verb))),
        "{rights:?}"
    );
    assert!(rights.iter().all(|right| !right.contains("secrets") && !right.contains('*')), "{rights:?}");
    let sound = json!({"serverUrl": "https://unstick.invalid", "joinToken": "t"});
    for (chart, values, words) in [
        (COLLECTOR, json!({"joinToken": "t"}), "serverUrl"),
        (COLLECTOR, sound.clone().with(json!({"joinToken": ""})), "set one of joinToken"),
        (COLLECTOR, sound.clone().with(json!({"allow": ["release-finaliser"]})), "release-finalizer"),
        (COLLECTOR, sound.clone().with(json!({"customGroups": ["*"]})), "customGroups"),
        (COLLECTOR, sound.clone().with(json!({"finalizerResources": ["secrets"]})), "finalizerResources"),
        (COLLECTOR, sound.clone().with(json!({"alow": []})), "alow"),
        (COLLECTOR, sound.with(json!({"env": {"UNSTICK_ALLOW": "nudge"}})), "UNSTICK_ALLOW"),
        (SERVER, json!({}), "secret"),
        (SERVER, json!({"secret": "s", "ingress": {"enabled": true}}), "publicUrl"),
    ] {
        let error = chart::helm(None, &["template"], chart, &values).await.unwrap_err().to_string();
        assert!(error.contains(words), "{values}: {error}");
    }
    let large = json!({"secret": "s", "env": {"UNSTICK_MAX_FINDINGS": 1_000_000}});
    assert!(chart::helm(None, &["template"], SERVER, &large).await.unwrap().contains(r#"value: "1000000""#));
}

#[tokio::test]
async fn each_config_map_is_mounted_where_the_server_looks_for_it() {
    for (value, setting, file) in [
        ("releasesConfigMap", "UNSTICK_RELEASES", "/releases.toml"),
        ("knownIssuesConfigMap", "UNSTICK_KNOWN_ISSUES", "/known-issues.toml"),
        ("caConfigMap", "SSL_CERT_DIR", ""),
    ] {
        let rendered = chart::helm(None, &["template"], SERVER, &json!({"secret": "s", value: "own"})).await.unwrap();
        let objects: Vec<Value> = serde_saphyr::from_multiple(&rendered).unwrap();
        let pod = &objects.iter().find(|it| it["kind"] == "Deployment").unwrap()["spec"]["template"]["spec"];
        let find = |list: &Value, field: &str, wanted: &Value| {
            list.as_array().unwrap().iter().find(|it| it.pointer(field) == Some(wanted)).unwrap().clone()
        };
        let (volume, container) = (find(&pod["volumes"], "/configMap/name", &json!("own")), &pod["containers"][0]);
        let mount = find(&container["volumeMounts"], "/name", &volume["name"]);
        let path = format!("{}{file}", mount["mountPath"].as_str().unwrap());
        let setting = find(&container["env"], "/name", &json!(setting));
        assert!(setting["value"].as_str().unwrap().split(':').any(|it| it == path), "{rendered}");
    }
}

#[tokio::test]
async fn on_1_22() {
    install_and_use_every_right("1.22.4").await;
}

#[tokio::test]
async fn on_1_34() {
    install_and_use_every_right("1.34.3").await;
}

async fn install_and_use_every_right(version: &'static str) {
    let (postgres, plane) = tokio::try_join!(Postgres::start(), ControlPlane::start(version)).unwrap();
    let (pki, webhooks) = (Pki::generate().unwrap(), Webhooks::start().unwrap());
    postgres.require_tls(&pki).await.unwrap();
    let (secure, secure_url) = server_from_chart(&plane, &postgres, &pki).await;
    // The test's own calls go to a second replica, which speaks plain HTTP.
    let server = Server::start(&[("DATABASE_URL", postgres.url.as_str())]).await.unwrap();

    let values = json!({
        "serverUrl": secure_url, "caConfigMap": "ca", "joinToken": server.add_join_token().await.unwrap(), "tokenSecret": "",
        "cluster": {"name": "prod $(HOME)", "labels": {"env": "prod"}}, "env": {"UNSTICK_STUCK_AFTER": "3s", "UNSTICK_HEARTBEAT": "1s"},
    });
    let start = async |plane: &ControlPlane| {
        plane.install_collector(values.clone()).await.unwrap();
        let pod = Pod::of(plane, COLLECTOR).await.unwrap();
        let url = pod.metrics_url.clone();
        let collector = Collector::of_pod(pod, "prod $(HOME)", &[]).unwrap();
        until_page_has(&format!("{url}/readyz"), "ok").await;
        (collector, url)
    };
    let (collector, metrics_url) = start(&plane).await;
    let mut fleet = Fleet { people: People::of(&server).await, collector, server, plane };
    free_one_of_each(&fleet, &webhooks).await;
    until_page_has(
        &format!("{metrics_url}/metrics"),
        r#"targets_total{remedy="release-via-status",result="written"} 2"#,
    )
    .await;

    let before = fleet.server.admin.clusters(&[]).await.unwrap().remove(0);
    assert!(fleet.collector.process.end_with(Signal::SIGTERM).unwrap().success());
    // The writes to other kinds, and the reads that only a suspect calls for, are used in `any_object`.
    let allow = Vec::from_iter(EVERY_REMEDY.split(',').filter(|name| *name != "finalize-namespace").chain(["probe"]));
    let every = json!({"tokenSecret": "", "joinToken": "t", "allow": allow, "readConfigMaps": true});
    let is_served =
        |right: &String| version != "1.22.4" || !(right.contains("admissionpolic") || right.contains("resourceclaims"));
    let watched_only = rights(every.clone().with(json!({"readOtherKinds": false}))).await;
    let is_routine = |right: &String| watched_only.contains(right) || right.starts_with("list ");
    let granted: BTreeSet<String> = rights(every).await.into_iter().filter(is_served).filter(is_routine).collect();
    // 1.22 logs a watch only once it has ended.
    let all_are_used = until_true("each right has been used", async || {
        let used: BTreeSet<String> =
            fleet.plane.audit_log()?.collector_rights(None).into_iter().filter(is_served).collect();
        anyhow::ensure!(used == granted, "they differ in {:?}", Vec::from_iter(used.symmetric_difference(&granted)));
        Ok(true)
    });
    all_are_used.await.unwrap();

    chart::helm(Some(&fleet.plane), &["uninstall"], COLLECTOR, &json!({})).await.unwrap();
    let (reinstalled, _) = start(&fleet.plane).await;
    until_logged(&reinstalled.process, "enrolled as").await;
    fleet.server.until_cluster_is(&before.name, ClusterState::Live).await.unwrap();
    let after = fleet.server.admin.clusters(&[]).await.unwrap();
    assert_eq!((after.len(), after[0].id, &*after[0].labels["env"]), (1, before.id, "prod"));
    assert_eq!(fleet.server.admin.findings(&[("cluster", &before.name)]).await.unwrap().len(), 4);
    for line in [secure.0.log(), reinstalled.process.log()].iter().flat_map(|log| log.lines()) {
        assert!(
            serde_json::from_str::<Value>(line).is_ok() && !line.contains(PASSWORD) && !line.contains("unstick_join_"),
            "{line}"
        );
    }
}

/// It serves HTTPS under a private CA, and checks Postgres's certificate against the same.
async fn server_from_chart(plane: &ControlPlane, postgres: &Postgres, pki: &Pki) -> ((Process, Pod), String) {
    let database_url = format!("{}?sslmode=verify-full\n", postgres.url);
    for (resource, name, field, data) in [
        ("secrets", "unstick", "stringData", json!({"database-url": database_url, "admin-token": "admin"})),
        ("secrets", "tls", "stringData", json!({"tls.crt": pki.certificate, "tls.key": pki.key})),
        ("configmaps", "ca", "data", json!({"ca.crt": pki.authority})),
    ] {
        let object = json!({"metadata": {"name": name}, field: data});
        plane.api.create(&format!("/api/v1/namespaces/unstick/{resource}"), object).await.unwrap();
    }
    let ingress = json!({"enabled": true, "tlsSecret": "tls"});
    let values = json!({"secret": "unstick", "tlsSecret": "tls", "caConfigMap": "ca", "publicUrl": "https://unstick.invalid", "ingress": ingress});
    chart::install(plane, SERVER, &values).await.unwrap();
    let (mut pod, address) = (Pod::of(plane, SERVER).await.unwrap(), format!("127.0.0.1:{}", free_port()));
    pod.command.env("UNSTICK_LISTEN", &address).env("UNSTICK_DRAIN", "0s");
    let mut process = Process::spawn(&mut pod.command, &pod.folder.path("log"), Signal::SIGTERM).unwrap();
    let trusting = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([Certificate::from_pem(pki.authority.as_bytes()).unwrap()]);
    let (trusting, url) = (trusting.build().unwrap(), format!("https://{address}"));
    let status =
        async |path| anyhow::Ok(trusting.get(format!("{url}/{path}")).bearer_auth("admin").send().await?.status());
    process.until_ready("it is ready", async || Ok(status("readyz").await? == 200)).await.unwrap();
    assert_eq!([status("api/v1/clusters").await.unwrap(), status("metrics").await.unwrap()], [200, 404]);
    until_page_has(&format!("{}/metrics", pod.metrics_url), "unstick_http_requests_total").await;
    ((process, pod), url)
}

async fn free_one_of_each(fleet: &Fleet, webhooks: &Webhooks) {
    let api = &fleet.plane.api;
    let (guarded, stalled, refused, held) = tokio::join!(
        Scene::behind_webhook(api, "guarded", webhooks, Fault::Deny),
        Scene::stalled_kubelet(api, "stalled"),
        scenes::creation_refused(api, "refused"),
        cron_jobs_job_behind_webhook(fleet, webhooks),
    );
    let cases = [
        (guarded.unwrap().0, Cause::AdmissionBlocked, Remedy::ReleaseViaStatus),
        (stalled.unwrap(), Cause::KubeletTerminationStalled, Remedy::ForceDeletePod),
        (refused, Cause::PodCreationRefused, Remedy::DeleteJob),
        (held, Cause::AdmissionBlocked, Remedy::ReleaseViaStatus),
    ];
    join_all(cases.map(async |(scene, cause, remedy)| {
        let found = match cause {
            Cause::AdmissionBlocked => fleet.confirmed(&scene, cause).await,
            _ => fleet.found(&scene, cause).await,
        };
        assert!(!format!("{found:?}").contains("unstick-collector.unstick"), "it suspects its own policy: {found:?}");
        let ended = fleet.people.carry_out(remedy, &[&found]).await;
        assert_eq!(outcomes(&ended), [Outcome::Freed], "{ended:?}");
    }))
    .await;
}

async fn cron_jobs_job_behind_webhook(fleet: &Fleet, webhooks: &Webhooks) -> Scene {
    let (api, scene) = (&fleet.plane.api, Scene::named(&fleet.plane.api, "held", "none"));
    stage::namespace(api, "held").await.unwrap();
    let spec = json!({"suspend": true, "template": stage::pod_template()});
    let cron_job = json!({"metadata": {"name": "nightly"}, "spec": {"suspend": true, "schedule": "0 0 1 1 *", "jobTemplate": {"spec": spec}}});
    let owner = scenes::owner(&api.create("/apis/batch/v1/namespaces/held/cronjobs", cron_job).await.unwrap());
    let metadata = json!({"name": "work", "finalizers": [KEEP], "ownerReferences": [owner]});
    api.create(&api::jobs("held"), json!({"metadata": metadata, "spec": spec})).await.unwrap();
    webhooks.register(api, "held", Fault::Deny, "UPDATE", "jobs").await.unwrap();
    let dry_run = format!("{}?dryRun=All", scene.job);
    until_true("the webhook is in force", async || Ok(api.patch(&dry_run, json!({})).await.is_err())).await.unwrap();
    api.delete(&scene.job, json!({"propagationPolicy": "Background"})).await.unwrap();
    scene
}

#[tokio::test]
async fn the_admission_policy_confines_the_service_account_to_its_probes_and_remedies() {
    for version in ["1.30.3", "1.34.3"] {
        let plane = ControlPlane::start(version).await.unwrap();
        plane.install_collector(json!({"allow": ["probe", "release-finalizer", "force-delete-pod"]})).await.unwrap();
        let (api, thief) = (&plane.api, plane.collector_api().await.unwrap());
        let Scene { job, pod, .. } = Scene::running(api, "healthy", json!({})).await.unwrap();
        let (held, done) =
            (scenes::foreign_finalizer(api, "held").await.pod, Scene::complete(api, "done").await.unwrap());
        let is_denied = async |method: &Method, path: &str, body: &Value| {
            let (status, reply) = thief.send(method.clone(), path, Some(body)).await.unwrap();
            assert!(
                status.is_success() || reply.to_string().contains("unstick-collector.unstick.unstick.dev"),
                "{path}: {reply}"
            );
            !status.is_success()
        };
        let label = json!({"metadata": {"labels": {"a": "b"}}});
        let forged =
            json!({"metadata": {"generateName": "e"}, "involvedObject": {"namespace": "healthy"}, "type": "Warning"});
        let (events, delete) = ("/api/v1/namespaces/healthy/events", json!({}));
        until_true("the policy is in force", async || Ok(is_denied(&Method::POST, events, &forged).await))
            .await
            .unwrap();
        for (method, path, body) in [
            (Method::PATCH, &pod, &json!({"spec": {"activeDeadlineSeconds": 1}})),
            (Method::PATCH, &pod, &label),
            (Method::PATCH, &pod, &json!({"metadata": {"annotations": {"example.com/note": "changed"}}})),
            (Method::PATCH, &pod, &json!({"metadata": {"ownerReferences": null}})),
            (Method::PATCH, &format!("{pod}/status"), &json!({"status": kubelet::status("Failed", kubelet::ended(1))})),
            (Method::PATCH, &format!("{pod}/status"), &json!({"metadata": {"finalizers": null}})),
            (Method::PATCH, &held, &json!({"metadata": {"finalizers": null}})),
            (Method::PATCH, &job, &json!({"spec": {"parallelism": 100}})),
            (Method::PATCH, &job, &json!({"metadata": {"finalizers": [KEEP]}})),
            (Method::PATCH, &format!("{job}/status"), &json!({"status": {"succeeded": 1}})),
            (Method::DELETE, &pod, &delete),
            (Method::DELETE, &job, &delete),
            (Method::DELETE, &done.pod, &delete),
            (Method::DELETE, &done.job, &delete),
        ] {
            assert!(is_denied(&method, path, body).await, "{version}: {method} {path} {body}");
        }
        assert!(!is_denied(&Method::PATCH, &format!("{pod}?dryRun=All"), &label).await);
        assert!(!is_denied(&Method::DELETE, &job, &json!({"dryRun": ["All"]})).await);
        assert!(
            !is_denied(&Method::PATCH, &job, &json!({"metadata": {"annotations": {"unstick.dev/nudge": "1"}}})).await
        );
    }
}
