//! `unstick check` and standing risks, on real control planes.

use serde_json::{Value, json};
use unstick_core::api::Risks;
use unstick_lab::control_plane::NODE;
use unstick_lab::custom::{self, CustomKind, namespace_path};
use unstick_lab::predict::{self, Score};
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::{until, until_true};
use unstick_lab::webhook::{Fault, Webhooks};
use unstick_lab::{api, kubelet};
use uuid::Uuid;

use crate::support::scenes::lone_pod;
use crate::support::shell::{paste, paste_ok};
use crate::support::{Edit, Fleet};

#[tokio::test]
async fn a_sample_of_set_ups_hang_as_predicted() {
    let trials = predict::trials(24, 2).await.unwrap();
    let score = Score::of(&trials, true);
    assert!(
        score.meets_the_target() && score.hung >= 6 && score.safe >= 6,
        "{score:?}\n{}",
        predict::mistakes(&trials)
    );
}

impl Fleet {
    async fn check(&self, arguments: &str) -> Value {
        let pasted = paste(&self.plane.admin_kubeconfig(), &format!("unstick check {arguments} -o json")).await;
        let answer: Value = serde_json::from_str(&pasted.stdout).unwrap_or_else(|_| panic!("{pasted:?}"));
        assert_eq!(pasted.succeeded, answer["risks"] == json!([]), "{pasted:?}");
        answer
    }

    async fn until_risks_are(&self, wanted: &[&str]) -> Risks {
        let ask = async || {
            let risks: Risks = self.server.admin.get("risks").await?;
            let mut keys = Vec::from_iter(
                risks.page.items.iter().map(|it| format!("{} {}", it.prediction.risk, it.prediction.culprit)),
            );
            keys.sort();
            anyhow::ensure!(keys == wanted && risks.unchecked.is_empty(), "they are {keys:?}, {:?}", risks.unchecked);
            Ok(Some(risks))
        };
        until("the risks are as expected", ask).await.unwrap()
    }
}

fn commands(risk: &Value) -> Vec<&str> {
    risk["advice"]["commands"].as_array().unwrap().iter().map(|command| command.as_str().unwrap()).collect()
}

#[tokio::test]
async fn risks_are_foreseen_by_the_check_and_the_collector_and_the_advice_ends_them() {
    let fleet = Fleet::start("1.30.3", &[]).await;
    the_printed_order_frees_a_namespace_with_its_operator_inside(&fleet).await;
    a_dry_run_proves_a_refusal_and_the_exception_ends_it(&fleet).await;
    standing_risks_come_and_go(&fleet).await;
    a_kind_that_cannot_be_listed_is_no_all_clear(&fleet).await;
}

async fn the_printed_order_frees_a_namespace_with_its_operator_inside(fleet: &Fleet) {
    let (api, kubeconfig) = (&fleet.plane.api, &fleet.plane.admin_kubeconfig());
    let operator = json!({"metadata": {"name": "toys-operator"}, "spec": {"restartPolicy": "Always", "terminationGracePeriodSeconds": 0}});
    stage::namespace(api, "shop").await.unwrap();
    api.create(&api::pods("shop"), stage::pod_template().with(operator)).await.unwrap();
    kubelet::run(api, &format!("{}/toys-operator", api::pods("shop"))).await.unwrap();
    let grant = "kubectl create clusterrolebinding toys --clusterrole=cluster-admin --serviceaccount=shop:default";
    paste_ok(kubeconfig, grant).await;
    let kind = CustomKind::define(api, "Widget", custom::GROUP).await.unwrap();
    let widget = kind.create("shop", json!({"name": "one", "finalizers": [custom::FINALIZER]})).await.unwrap();

    let answer = fleet.check("delete namespace/shop").await;
    assert_eq!(answer["risks"][0]["risk"], "controller-deleted-first", "{answer}");
    let [command] = commands(&answer["risks"][0])[..] else { panic!("{answer}") };
    let uid = answer["risks"][0]["object"]["uid"].as_str().unwrap();
    assert!(!paste(kubeconfig, &command.replace(uid, &Uuid::new_v4().to_string())).await.succeeded);
    assert!(api.get(&widget).await.unwrap()["metadata"]["deletionTimestamp"].is_null());
    paste_ok(kubeconfig, command).await;
    // As the operator would.
    api.patch(&widget, json!({"metadata": {"finalizers": null}})).await.unwrap();
    assert_eq!(fleet.check("delete namespace/shop").await["risks"], json!([]));
    api.delete(&namespace_path("shop"), json!({})).await.unwrap();
    until_true("the Namespace is gone", async || api.is_gone(&namespace_path("shop")).await).await.unwrap();
}

async fn a_dry_run_proves_a_refusal_and_the_exception_ends_it(fleet: &Fleet) {
    let (api, webhooks) = (&fleet.plane.api, Webhooks::start().unwrap());
    let scene = Scene::running(api, "injected", json!({})).await.unwrap();
    let hook = scene.block_release(&webhooks, Fault::RewriteEnv).await.unwrap();
    let before = api.get(&scene.pod).await.unwrap();
    assert_eq!(fleet.check("admission").await["risks"][0]["risk"], "mutates-on-update");
    let answer = fleet.check("admission --probe").await;
    let risk = &answer["risks"][0];
    assert_eq!((&risk["risk"], &risk["confidence"]), (&json!("write-refused"), &json!("confirmed")), "{answer}");
    assert!(!answer.to_string().contains(stage::MARKER) && api.get(&scene.pod).await.unwrap() == before);
    assert!(paste_ok(&fleet.plane.admin_kubeconfig(), &commands(risk).join("\n")).await.contains(&hook.name));

    let exception: Value = serde_saphyr::from_str(risk["advice"]["exception"].as_str().unwrap()).unwrap();
    let mut entries = api.get(&hook.path).await.unwrap()["webhooks"].take();
    entries[0]["matchConditions"] = exception["matchConditions"].clone();
    api.patch(&hook.path, json!({"webhooks": entries})).await.unwrap();
    assert_eq!(fleet.check("admission --probe").await["risks"], json!([]));
    until_true("the Job is Complete", async || {
        drop(kubelet::succeed(api, &scene.pod).await);
        Ok(api.get(&scene.job).await?["status"]["completionTime"].is_string())
    })
    .await
    .unwrap();
    hook.remove(api).await.unwrap();
}

async fn standing_risks_come_and_go(fleet: &Fleet) {
    let (api, kubeconfig) = (&fleet.plane.api, &fleet.plane.admin_kubeconfig());
    fleet.until_risks_are(&[]).await;
    let _controllers = fleet.plane.controller_manager("disruption").unwrap();
    lone_pod(api, "database", json!({"metadata": {"labels": {"app": "db"}}, "spec": {"restartPolicy": "Always"}}))
        .await;
    paste_ok(kubeconfig, "kubectl create pdb primary -n database --selector=app=db --min-available=1").await;
    let scaler = json!({"name": "scaler", "finalizers": ["finalizer.keda.sh"]});
    CustomKind::define(api, "Scaler", custom::GROUP).await.unwrap().create("database", scaler).await.unwrap();
    let webhook = json!({"name": "gone.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "default", "name": "uninstalled"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "database"}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["pods"]}]});
    let configurations = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    api.create(configurations, json!({"metadata": {"name": "gone"}, "webhooks": [webhook]})).await.unwrap();
    let all = [
        "budget-blocks-eviction poddisruptionbudget/database/primary",
        "controller-not-found finalizer/finalizer.keda.sh",
        "webhook-unavailable webhook/gone.example.com",
    ];
    for risk in fleet.until_risks_are(&all).await.page.items {
        paste_ok(kubeconfig, &risk.prediction.advice.commands.join("\n")).await;
    }
    api.delete(&format!("{configurations}/gone"), json!({})).await.unwrap();
    fleet.until_risks_are(&all[..2]).await;
    assert_eq!(fleet.writes(), [""; 0]);
}

async fn a_kind_that_cannot_be_listed_is_no_all_clear(fleet: &Fleet) {
    let grant = "kubectl create serviceaccount reader -n unstick
                 kubectl create role reader -n injected --verb=get,list --resource=pods,jobs
                 kubectl create rolebinding reader -n injected --role=reader --serviceaccount=unstick:reader";
    paste_ok(&fleet.plane.admin_kubeconfig(), grant).await;
    let kubeconfig =
        fleet.server.folder.write("reader", fleet.plane.account_kubeconfig("reader").await.unwrap()).unwrap();
    let ask = async || {
        let pasted = paste(&kubeconfig, "unstick check admission -n injected || echo status $?").await;
        Ok(Some(pasted).filter(|it| it.stdout.contains("Not judged")))
    };
    let pasted = until("the rights are in force", ask).await.unwrap();
    assert!(pasted.stdout.contains("status 2") && pasted.stderr.contains("cannot tell"), "{pasted:?}");

    let grant =
        "kubectl create clusterrole no-pods --verb=get,list --resource=nodes,namespaces,jobs,poddisruptionbudgets
                 kubectl create clusterrolebinding no-pods --clusterrole=no-pods --serviceaccount=unstick:reader";
    paste_ok(&fleet.plane.admin_kubeconfig(), grant).await;
    let ask = async || {
        let pasted = paste(&kubeconfig, &format!("unstick check drain {NODE} || echo status $?")).await;
        anyhow::ensure!(pasted.stdout.contains("What runs on the Node: no Pod objects were seen"), "{pasted:?}");
        Ok(Some(pasted))
    };
    let pasted = until("the Node can be read", ask).await.unwrap();
    assert!(pasted.stdout.contains("status 2") && pasted.stderr.contains("cannot tell"), "{pasted:?}");
}
