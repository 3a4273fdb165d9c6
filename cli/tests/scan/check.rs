//! `check` and `wait` on files and manifests.

use serde_json::{Value, json};

use crate::{Run, cases_folder, unstick};

const MANIFEST: &str = "
# Source: policy/templates/webhook.yaml
apiVersion: v1
kind: Service
metadata: {name: hook}
spec: {selector: {app: hook}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy}
webhooks:
  - name: pods.example.com
    clientConfig: {service: {namespace: policy, name: hook}}
    namespaceSelector: {matchLabels: {checked: 'yes'}}
    rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
";

fn check(line: &str, input: &str) -> Run {
    unstick(&Vec::from_iter(["check"].into_iter().chain(line.split(' '))), input.as_bytes())
}

/// Each as `RISK CULPRIT`.
#[track_caller]
fn risks(line: &str, input: &str) -> Vec<String> {
    let run = check(&format!("{line} -o json"), input);
    let answer: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    let risks = answer["risks"].as_array().unwrap();
    assert_eq!(run.code, Some(i32::from(!risks.is_empty())));
    assert!(
        risks.iter().all(|risk| ["object", "cause", "evidence", "advice"].iter().all(|field| !risk[field].is_null()))
    );
    risks
        .iter()
        .map(|risk| format!("{} {}", risk["risk"].as_str().unwrap(), risk["culprit"].as_str().unwrap()))
        .collect()
}

#[track_caller]
fn assert_error(run: Run, words: &str) {
    assert!(run.code == Some(2) && run.stderr.contains(words), "{:?} {}{}", run.code, run.stdout, run.stderr);
}

fn applied(api_version: &str, kind: &str, namespace: &str, name: &str, mut rest: Value) -> Value {
    (rest["apiVersion"], rest["kind"]) = (api_version.into(), kind.into());
    for (field, value) in
        [("namespace", namespace), ("name", name), ("uid", name), ("creationTimestamp", "2025-03-01T10:00:00Z")]
    {
        rest["metadata"][field] = value.into();
    }
    rest
}

fn dump(namespace_labels: Value) -> String {
    let ready = json!([{"type": "Ready", "status": "True"}]);
    let pod = json!({"metadata": {"labels": {"app": "acme-operator"}}, "spec": {"nodeName": "a"}, "status": {"phase": "Running", "conditions": ready}});
    let budget = json!({"spec": {"selector": {}}, "status": {"disruptionsAllowed": 0}});
    json!({"kind": "List", "items": [
        applied("v1", "Namespace", "", "shop", json!({"metadata": {"labels": namespace_labels}})),
        applied("v1", "Node", "", "a", json!({"status": {"conditions": ready}})),
        applied("v1", "Pod", "shop", "acme-operator", pod),
        applied("policy/v1", "PodDisruptionBudget", "shop", "all", budget),
        applied("acme.io/v1", "Widget", "shop", "one", json!({"metadata": {"finalizers": ["acme.io/clean-up"]}})),
    ]})
    .to_string()
}

#[test]
fn a_manifest_is_judged_by_itself_or_against_a_cluster() {
    let intercepts = ["intercepts-cleanup webhook/pods.example.com"];
    assert_eq!(risks("admission -f -", MANIFEST), intercepts);
    assert_eq!(risks("admission -f -", &MANIFEST.replace("CREATE, UPDATE", "CREATE")), [""; 0]);
    assert_eq!(risks("admission -f -", &MANIFEST.replace("[pods]", "[persistentvolumeclaims]")), intercepts);
    let everywhere = MANIFEST.replace("CREATE, UPDATE", "CREATE").replace("{matchLabels: {checked: 'yes'}}", "{}");
    assert_eq!(risks("admission -f -", &everywhere), ["webhook-depends-on-itself webhook/pods.example.com"]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("webhook.yaml"), format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"))).unwrap();
    let against = format!("admission -f - --manifest {}", folder.path().display());
    assert_eq!(risks(&against, &dump(json!({"checked": "yes"}))), intercepts);
    assert_eq!(risks(&against, &dump(json!({}))), [""; 0]);
    for (text, words) in [
        ("replicas: 3\n", "no Kubernetes object"),
        (&MANIFEST.replace("[pods]", "pods"), "webhooks[0].rules[0].resources"),
    ] {
        std::fs::write(folder.path().join("webhook.yaml"), text).unwrap();
        assert_error(check(&against, &dump(json!({}))), words);
    }
}

#[test]
fn a_dump_answers_for_a_delete_a_drain_and_an_upgrade() {
    let (dump, budget) = (&dump(json!({})), "budget-blocks-eviction poddisruptionbudget/shop/all");
    assert_eq!(risks("delete ns/shop -f -", dump), ["controller-deleted-first finalizer/acme.io/clean-up"]);
    assert_eq!(risks("delete widget one -f -", dump), [""; 0]);
    assert_eq!(risks("drain node/a -f -", dump), [budget]);
    assert_eq!(risks("upgrade --to 1.34 --kubernetes-version 1.33.9 -f -", dump), [budget]);
    let text = check("delete ns/shop -f -", dump).stdout;
    assert!(
        text.contains("2. Check again, and then delete Namespace shop.") && text.contains("not in the files"),
        "{text}"
    );

    assert_error(check("delete ns/shpo -f -", dump), "no Namespace is named shpo");
    assert_error(check("drain b -f -", dump), "no Node is named b");
    assert_error(check("admission -n shpo -f -", dump), "no namespace shpo");
    assert_error(check("upgrade --to 1.34 -f -", dump), "--kubernetes-version");
    assert_error(check("upgrade --to latest -f -", dump), "expected a version");
    assert!(check("admission -f -", dump).stdout.contains("not everything that the answer rests on was seen"));
}

#[test]
fn wait_looks_once_at_a_file() {
    let wait = |target: &str, input: &str| unstick(&["wait", target, "-f", "-"], input.as_bytes());
    let job = |conditions| {
        applied("batch/v1", "Job", "shop", "work", json!({"status": {"conditions": conditions}})).to_string()
    };
    assert_eq!(wait("job/work", &job(json!([{"type": "Complete", "status": "True"}]))).code, Some(0));
    let failed =
        wait("job/work", &job(json!([{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}])));
    assert!(failed.code == Some(1) && failed.stdout.contains("BackoffLimitExceeded"), "{}", failed.stdout);
    assert_eq!(wait("job/work", &job(json!([]))).code, Some(3));
    assert_error(wait("job/wrok", &job(json!([]))), "no Job is named wrok");
    assert_error(wait("pdb/all", &dump(json!({}))), "--for");
}

#[test]
fn every_recorded_case_can_be_checked() {
    for case in std::fs::read_dir(cases_folder())
        .unwrap()
        .map(|entry| entry.unwrap().path().join("cluster.yaml"))
        .filter(|it| it.exists())
    {
        let run = unstick(
            &["check", "upgrade", "--to=1.34", "--kubernetes-version=1.33.0", "-f", case.to_str().unwrap()],
            b"",
        );
        assert!(matches!(run.code, Some(0 | 1)), "{}: {}", case.display(), run.stderr);
    }
}

#[test]
fn a_list_that_failed_is_no_all_clear_and_a_sort_that_the_files_lack_is_named() {
    let mut cluster: Value = serde_json::from_str(&dump(json!({}))).unwrap();
    cluster["items"].as_array_mut().unwrap().retain(|item| item["kind"] != "PodDisruptionBudget");
    let ask = |line: &str, failed: &str| {
        let folder = tempfile::tempdir().unwrap();
        let resources = folder.path().join("cluster-resources");
        std::fs::create_dir(&resources).unwrap();
        std::fs::write(folder.path().join("all.json"), cluster.to_string()).unwrap();
        if !failed.is_empty() {
            std::fs::write(resources.join(format!("{failed}-errors.json")), r#"{"shop": "forbidden"}"#).unwrap();
        }
        check(&format!("{line} --kubernetes-version v1.33.4 -f {}", folder.path().display()), "")
    };
    assert_eq!(ask("drain a", "").code, Some(0));
    assert_error(ask("drain a", "pod-disruption-budgets"), "cannot tell");
    assert_error(ask("delete node/a", "pods"), "Pod");
    assert!(!ask("upgrade --no-server --to 1.33", "").stdout.contains("downgrade"));
    assert!(check("admission -f -", MANIFEST).stdout.contains("Admission policies: the files hold none"));
}

#[test]
fn conversion_is_not_offered_to_be_turned_off_where_a_file_may_only_lack_the_webhooks_namespace() {
    let webhook = json!({"clientConfig": {"service": {"namespace": "operator", "name": "convert"}}});
    let definition = json!({
        "metadata": {"deletionTimestamp": "2025-03-01T10:00:00Z", "finalizers": ["customresourcecleanup.apiextensions.k8s.io"]},
        "spec": {"group": "acme.io", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
                 "versions": [{"name": "v1", "served": true, "storage": true}],
                 "conversion": {"strategy": "Webhook", "webhook": webhook}},
    });
    let definition = applied("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "widgets.acme.io", definition);
    for (namespace, confidence, turns_off) in [("shop", "possible", false), ("operator", "likely", true)] {
        let slice = json!({"metadata": {"labels": {"kubernetes.io/service-name": "convert"}}, "endpoints": []});
        let items = json!([definition, applied("discovery.k8s.io/v1", "EndpointSlice", namespace, "convert-a", slice)]);
        let run =
            unstick(&["scan", "-f", "-", "-o", "json", "--now", "2025-03-01T12:00:00Z"], items.to_string().as_bytes());
        let finding = &serde_json::from_str::<Value>(&run.stdout).unwrap()["findings"][0];
        let offers = finding["advice"]["commands"].to_string().contains("strategy");
        assert_eq!((finding["confidence"].as_str(), offers), (Some(confidence), turns_off), "{finding}");
    }
}

#[test]
fn a_pod_that_is_called_healthy_without_its_node_says_so() {
    let mut cluster: Value = serde_json::from_str(&dump(json!({}))).unwrap();
    let says_so = |cluster: &Value| {
        unstick(&["explain", "pod/work", "-f", "-"], cluster.to_string().as_bytes())
            .stdout
            .contains("Node was not seen")
    };
    cluster["items"][2]["metadata"]["name"] = json!("work");
    cluster["items"][2]["spec"]["restartPolicy"] = json!("Never");
    assert_eq!([says_so(&cluster), says_so(&cluster["items"][2])], [false, true]);
}
