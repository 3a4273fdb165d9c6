//! A real collector and a real server, with a translator between them that makes each look one step newer or older.

use std::sync::atomic::{AtomicUsize, Ordering};

use actix_web::dev::ServerHandle;
use actix_web::web::{self, Bytes, Data};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use serde_json::{Value, json};
use unstick_core::api::{Outcome, RemediationState};
use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;
use unstick_lab::process::free_port;
use unstick_lab::stage::Scene;
use unstick_process::child::Signal;

use crate::support::{FakeFleet, Fleet, http, outcomes, until_page_has};

/// Every field that the protocol gives a default, and a remedy can do without.
const LATER_FIELDS: [&str; 12] = [
    "hazards",
    "counts",
    "version_seen_at",
    "retention_min_age",
    "blind_spots",
    "previews",
    "was_begun",
    "retention",
    "repeat",
    "refused",
    "advice",
    "known_issues",
];
const LATER_ROUTES: [&str; 4] = ["retention", "dry-runs", "lease", "permits"];

static REFUSED_PERMITS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Newer,
    Older,
}

fn translate(value: &mut Value, step: Step) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| translate(item, step)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| translate(field, step));
            match step {
                Step::Newer => drop(fields.insert("added_later".to_owned(), json!({"as": [1]}))),
                Step::Older => fields.retain(|name, _| !LATER_FIELDS.contains(&name.as_str())),
            }
        }
        _ => {}
    }
}

async fn pass_on(request: HttpRequest, body: Bytes, onward: Data<(String, Step)>) -> HttpResponse {
    let (server, step) = &**onward;
    let translated = |bytes: &[u8]| {
        let mut value = serde_json::from_slice(bytes).unwrap_or_default();
        translate(&mut value, *step);
        value
    };
    let route = request.path().rsplit('/').next().unwrap();
    if route == "signals" {
        return HttpResponse::Ok().body("event: work\n\nevent: added-later\n\n");
    } else if *step == Step::Older && LATER_ROUTES.contains(&route) {
        REFUSED_PERMITS.fetch_add((route == "permits").into(), Ordering::Relaxed);
        return HttpResponse::NotFound()
            .json(json!({"type": "about:blank", "title": "", "status": 404, "detail": "no such route"}));
    }
    let call = http().request(request.method().as_str().parse().unwrap(), format!("{server}{}", request.uri()));
    let call = call.header("authorization", request.headers().get("authorization").unwrap().as_bytes());
    let answer = call.json(&translated(&body)).send().await.unwrap();
    HttpResponse::build(answer.status().as_u16().try_into().unwrap()).json(translated(&answer.bytes().await.unwrap()))
}

fn put_translator_before(fleet: &mut Fleet, step: Step) -> ServerHandle {
    let (onward, port) = (Data::new((fleet.server.url.clone(), step)), free_port());
    let translator = HttpServer::new(move || App::new().app_data(onward.clone()).default_service(web::to(pass_on)));
    let translator = translator.workers(1).disable_signals().bind(("127.0.0.1", port)).unwrap().run();
    let handle = translator.handle();
    tokio::spawn(translator);
    fleet.collector.process.end_with(Signal::SIGTERM);
    fleet.collector.start_again(&[("UNSTICK_SERVER_URL", &format!("http://127.0.0.1:{port}"))]).unwrap();
    handle
}

#[tokio::test]
async fn quick_writes_share_their_requests_for_permission_and_with_an_older_server_each_asks_alone() {
    const PODS: usize = 40;
    let mut fleet = Fleet::start("1.30.3", &[("UNSTICK_WRITE_RATE", "1000")]).await;
    fleet.plane.stop_controllers();
    let free_all = async |fleet: &Fleet, namespace: &str| {
        let found = fleet.leak(namespace, PODS).await;
        let ended = fleet.people.carry_out(Remedy::ReleaseFinalizer, &Vec::from_iter(&found)).await;
        assert_eq!(outcomes(&ended), [Outcome::Freed; PODS]);
    };
    free_all(&fleet, "same").await;
    until_page_has(&format!("{}/metrics", fleet.server.url), r#"/permits",status="200""#).await;

    let _translator = put_translator_before(&mut fleet, Step::Older);
    free_all(&fleet, "older").await;
    assert!(REFUSED_PERMITS.load(Ordering::Relaxed) > 0);
    let patches = fleet.writes().into_iter().filter(|write| write.starts_with("patch pods")).count();
    let permissions = fleet.server.admin.audit(&[("action", "target.begun"), ("limit", "1000")]).await.unwrap().len();
    assert_eq!([patches, permissions], [2 * PODS; 2]);
}

#[tokio::test]
async fn the_whole_loop_works_with_either_side_one_step_away() {
    let mut fleet = Fleet::start("1.30.3", &[]).await;
    for (step, namespace) in [(Step::Newer, "newer"), (Step::Older, "older")] {
        let handle = put_translator_before(&mut fleet, step);

        let scene = Scene::stalled_kubelet(&fleet.plane.api, namespace).await.unwrap();
        let found = fleet.found(&scene, Cause::KubeletTerminationStalled).await;
        assert_eq!(outcomes(&fleet.people.carry_out(Remedy::ForceDeletePod, &[&found]).await), [Outcome::Freed]);
        fleet.collector.process.end_with(Signal::SIGTERM);
        handle.stop(false).await;
    }
    assert_eq!(fleet.server.admin.audit(&[("action", "session.opened")]).await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_result_that_only_a_newer_collector_knows_counts_as_a_failure() {
    let mut fleet = FakeFleet::open(&[]).await;
    let plan = fleet.plan("one", "low").await;
    fleet.people.approve(&plan).await;
    fleet.collector.report(&fleet.collector.claim().await, "added-later").await;
    let ended = fleet.now(&plan).await;
    assert_eq!((ended.summary.state, outcomes(&ended)), (RemediationState::Failed, vec![Outcome::Failed]));
}
