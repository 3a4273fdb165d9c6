//! The whole loop, told step by step: found, grouped, approved, freed.

mod history;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use unstick::client::{Client, Error};
use unstick::output::{story, table};
use unstick_core::api::{Incident, NewRemediation, RemediationState, Role};
use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;

use crate::control_plane::{self, ControlPlane, VERSIONS};
use crate::custom::{self, CustomKind};
use crate::product::{EVERY_REMEDY, Programs, Server};
use crate::stage::Founding;
use crate::wait::{until, until_true};
use crate::webhook::Webhooks;

const STUCK_AFTER: &str = "10s";
const OPEN: &[(&str, &str)] = &[("state", "open")];

fn step(text: &str) {
    println!("\n==> {text}");
}

pub async fn run(keep: bool, with_history: bool) -> Result<()> {
    step("Building Unstick");
    Programs::get().await?;
    step("Getting Kubernetes from conda-forge (about 2 GB, on the first run only)");
    for version in VERSIONS {
        control_plane::install(version).await?;
        println!("Kubernetes {version} is ready to run");
    }
    step("Starting the server on an embedded Postgres");
    let server = Server::start(&[]).await?;
    let (requester, requester_token) = server.add_principal("on-call", Role::Approver).await?;
    let (approver, approver_token) = server.add_principal("reviewer", Role::Approver).await?;
    let (second, _) = server.add_principal("second-reviewer", Role::Approver).await?;
    println!("It listens at {}", server.url);

    step(&format!("Starting three control planes, each with a collector (threshold {STUCK_AFTER}, not the usual 10m)"));
    let planes = try_join_all(VERSIONS.map(ControlPlane::start)).await?;
    let settings = [("UNSTICK_STUCK_AFTER", STUCK_AFTER), ("UNSTICK_ALLOW", &format!("{EVERY_REMEDY},probe"))];
    let collectors = try_join_all(planes.iter().map(|plane| server.enrol(plane, &settings))).await?;
    collectors.iter().for_each(|collector| println!("Cluster {} is live", collector.cluster));

    step("Staging five failures in each cluster, beside a running Job and a finished one that are healthy");
    let webhooks = Webhooks::start()?;
    let staged = try_join_all(planes.iter().map(|plane| Founding::stage(plane, &webhooks))).await?;
    println!(
        "A leaked finalizer, a webhook that blocks one, a stalled kubelet, a phase flip, and a Job backdated by 8 days."
    );
    println!("Only 1.22.4 keeps the leak: the newer controllers have fixed theirs already.");

    step("Waiting for the threshold to pass");
    for (collector, founding) in collectors.iter().zip(&staged) {
        for (cause, scene) in &founding.failures {
            server.until_found(collector, scene, cause).await?;
        }
    }
    let incidents = server.admin.incidents(OPEN).await?;
    show_incidents(&server.admin, &incidents).await?;

    for (remedy, causes) in [
        (Remedy::ReleaseFinalizer, &[Cause::JobFinalizerLeaked, Cause::PodPhaseFlip][..]),
        (Remedy::ForceDeletePod, &[Cause::KubeletTerminationStalled]),
        (Remedy::DeleteFinished, &[Cause::FinishedNotCleaned]),
    ] {
        let incident_ids =
            incidents.iter().filter(|incident| causes.contains(&incident.cause)).map(|incident| incident.id).collect();
        let request = NewRemediation::for_incidents(incident_ids, remedy, "demo");
        remediate(&requester, &[&approver], &request).await?;
    }
    show_clusters(&planes, &staged).await?;

    stuck_namespace(&server, planes.last().context("there is no cluster")?, &requester, [&approver, &second]).await?;

    step("Still open: the webhook. It would refuse Unstick's normal write too, so the advice is for its owner");
    let left = server.admin.findings(OPEN).await?;
    ensure!(left.len() == planes.len(), "{} findings are left, and not one in each cluster", left.len());
    let first = left.iter().min_by_key(|finding| &finding.cluster).context("no finding is left")?;
    println!("In {}, as in the other two:\n\n{}", first.cluster, story(&first.finding));

    if with_history {
        history::show(&server, Path::new("unstick-report.html")).await?;
    }
    if !keep {
        step("Done. Stopping everything; --keep would leave it running");
        return Ok(());
    }
    step("Everything is still running. Ctrl-C stops it and removes its data");
    let access = [
        ("Server".to_owned(), server.url.clone()),
        ("Console".to_owned(), format!("{}/ui/", server.url)),
        ("API documentation".to_owned(), format!("{}/docs/", server.url)),
        ("Token of admin".to_owned(), server.admin_token.clone()),
        ("Token of on-call".to_owned(), requester_token),
        ("Token of reviewer".to_owned(), approver_token),
    ];
    let kubeconfigs = planes
        .iter()
        .map(|plane| (format!("Kubeconfig of {}", plane.version), plane.admin_kubeconfig().display().to_string()));
    let kubectl = planes.last().map(|plane| ("kubectl".to_owned(), plane.kubectl_path().display().to_string()));
    access.into_iter().chain(kubeconfigs).chain(kubectl).for_each(|(what, value)| println!("{what:22}{value}"));
    println!("\nSign in to the console with one of the tokens, or run: unstick login {}", server.url);
    println!(
        "Try: curl -H 'Authorization: Bearer {}' '{}/api/v1/incidents?state=open'",
        server.admin_token, server.url
    );
    std::future::pending().await
}

pub async fn empty_cluster() -> Result<()> {
    step("Starting Kubernetes, which the first run fetches from conda-forge");
    let plane = ControlPlane::start("1.30.3").await?;
    step("It has no Nodes, and runs until Ctrl-C. To use it, paste this into another terminal");
    let kubectl = plane.kubectl_path();
    let programs = kubectl.parent().context("kubectl is in a folder")?.display();
    println!("export KUBECONFIG='{}' PATH=\"$PATH\":'{programs}'", plane.admin_kubeconfig().display());
    std::future::pending().await
}

async fn stuck_namespace(
    server: &Server,
    plane: &ControlPlane,
    requester: &Client,
    approvers: [&Client; 2],
) -> Result<()> {
    step(&format!("Deleting a Namespace on {}, with a custom resource in it whose operator is gone", plane.version));
    CustomKind::define(&plane.api, "Widget", custom::GROUP).await?.hold_namespace("shop").await?;
    let filters = [("state", "open"), ("namespace", "shop")];
    let found = until("the Widget is found", async || Ok(server.admin.findings(&filters).await?.pop())).await?;

    step("unstick explain namespace/shop");
    let mut explain = Programs::get().await?.command("unstick");
    explain.env("KUBECONFIG", plane.admin_kubeconfig()).args([
        "explain",
        "namespace/shop",
        "--stuck-after",
        STUCK_AFTER,
    ]);
    print!("{}", String::from_utf8(explain.output().await?.stdout)?);

    remediate(
        requester,
        &approvers,
        &NewRemediation::for_incidents(vec![found.incident_id], Remedy::RemoveFinalizer, "demo"),
    )
    .await?;
    until_true("the Namespace is gone", async || plane.api.is_gone(&custom::namespace_path("shop")).await).await?;
    println!("The Namespace is gone");
    Ok(())
}

async fn show_incidents(client: &Client, incidents: &[Incident]) -> Result<()> {
    step("GET /api/v1/incidents?state=open");
    let mut rows: Vec<_> = incidents
        .iter()
        .cloned()
        .map(|incident| {
            let Incident { cause, kubernetes_version, cluster, severity, open_findings, culprit, .. } = incident;
            [
                cause.into(),
                kubernetes_version.unwrap_or_default(),
                cluster,
                severity.to_string(),
                open_findings.to_string(),
                culprit.unwrap_or_default(),
            ]
        })
        .collect();
    rows.sort();
    println!("{}", table(["CAUSE", "VERSION", "CLUSTER", "SEVERITY", "FINDINGS", "CULPRIT"], rows));

    step("GET /api/v1/stats?group_by=cause,minor");
    let rows = client.stats(&[("group_by", "cause,minor")]).await?.into_iter().map(|stat| {
        let [findings, incidents, clusters] =
            [stat.findings, stat.incidents, stat.clusters].map(|count| count.to_string());
        [
            stat.group.cause.map(String::from).unwrap_or_default(),
            stat.group.minor.unwrap_or_default(),
            findings,
            incidents,
            clusters,
        ]
    });
    println!("{}", table(["CAUSE", "MINOR", "FINDINGS", "INCIDENTS", "CLUSTERS"], rows));
    Ok(())
}

async fn remediate(requester: &Client, approvers: &[&Client], request: &NewRemediation) -> Result<()> {
    step(&format!("on-call requests {} for {} incidents", request.remedy, request.incident_ids.len()));
    let plan = requester.request(request).await?.summary;
    println!("The plan is {}, at {} risk, with digest {:.19}...", plan.state, plan.risk, plan.plan_digest);
    match requester.approve(plan.id, &plan.plan_digest).await {
        Err(refusal @ Error::Refused(_)) => println!("on-call tries to approve it: {refusal}"),
        _ => bail!("the requester's own approval was not refused"),
    }
    for approver in approvers {
        println!("A reviewer approves it: {}", approver.approve(plan.id, &plan.plan_digest).await?.summary.state);
    }
    let ended = until("the remediation has ended", async || {
        Ok(Some(requester.remediation(plan.id).await?).filter(|remediation| !remediation.summary.state.is_live()))
    })
    .await?;
    let mut rows: Vec<_> = ended
        .targets
        .into_iter()
        .map(|target| {
            [
                target.cluster,
                target.object.to_string(),
                target.outcome.map(|outcome| outcome.to_string()).unwrap_or_default(),
                target.detail,
            ]
        })
        .collect();
    rows.sort();
    println!("It has {}:\n{}", ended.summary.state, table(["CLUSTER", "TARGET", "OUTCOME", "DETAIL"], rows));
    ensure!(ended.summary.state == RemediationState::Succeeded, "the remediation did not succeed");
    Ok(())
}

async fn show_clusters(planes: &[ControlPlane], staged: &[Founding]) -> Result<()> {
    step("What the API servers themselves now say, with the Pods started for each Job by their audit logs");
    let mut rows = Vec::new();
    for (plane, founding) in planes.iter().zip(staged) {
        for (cause, scene) in founding.failures.iter().filter(|(cause, _)| *cause != Cause::AdmissionBlocked) {
            let seen = scene.until_free_of(cause).await?;
            let runs = plane.audit_log()?.runs(&scene.namespace);
            rows.push([plane.version.to_owned(), cause.to_string(), seen.to_owned(), runs.to_string()]);
        }
    }
    println!("{}", table(["VERSION", "WAS", "NOW", "RUNS"], rows));
    Ok(())
}
