use serde_json::{Value, json};
use unstick_core::api::NewPolicy;

use crate::{Run, cases_folder, unstick};

const DEPLOYMENT: &str = "\
apiVersion: v1
kind: ServiceAccount
metadata: {name: cleaner}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cleaner, namespace: etl}
spec:
  template:
    spec:
      containers:
        - {name: proxy, image: envoy, args: [--log-level=info]}
        - name: main
          image: example.invalid/kube-cleanup-operator:v0.8.4
          env:
            - {name: OWN, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          args:
            - --namespace=$(OWN)
            - --keep-failures
            - 23
";

fn import(flags: &str) -> Run {
    unstick(&[&["policy", "import"], &*flags.split(' ').collect::<Vec<_>>()].concat(), b"")
}

/// The timers and selectors that are set.
#[track_caller]
fn rules(run: &Run) -> Value {
    let policy: NewPolicy = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    let mut rules = json!(policy.retention);
    let unset = [json!("never"), json!([]), json!(null), json!(false)];
    rules.as_object_mut().unwrap().retain(|_, value| !unset.contains(value));
    rules
}

#[test]
fn flags_of_either_mode_become_the_timers_that_the_operator_really_kept() {
    for (flags, expected, words) in [
        (
            "--legacy-mode=false",
            json!({"succeeded_jobs": "15m", "evicted_pods": "15m", "ownerless_pods": "1h"}),
            "safer: an evicted Pod",
        ),
        (
            "--legacy-mode=false --delete-successful-after=0s --delete-evicted-pods-after=-1m",
            json!({"ownerless_pods": "1h"}),
            "--delete-successful-after=0s switches the rule off",
        ),
        (
            "-- ./kube-cleanup-operator -legacy-mode=F -namespace etl -delete-failed-after 1h30m -delete-pending-pods-after=0.5h \
             -delete-orphaned-pods-after=0 -delete-evicted-pods-after=0 -ignore-owned-by-cronjobs -label-selector=team=a -keep-failures=0",
            json!({"succeeded_jobs": "15m", "failed_jobs": "90m", "pending_pods": "30m", "namespaces": ["etl"], "selector": "team=a", "spare_cron_job_runs": true}),
            "--keep-failures has no effect",
        ),
        ("--delete-successful-after=1h", json!({"succeeded_jobs": "immediately"}), "runs in legacy mode"),
        (
            "-keep-successful=1 -keep-failures=0",
            json!({"succeeded_jobs": "2h", "failed_jobs": "immediately"}),
            "next whole hour",
        ),
        (
            "--keep-successful -1 --keep-failures=5 --keep-pending=2",
            json!({"failed_jobs": "6h"}),
            "--keep-pending became never",
        ),
        ("--label-selector=team=a", json!({"succeeded_jobs": "immediately"}), "more than you asked"),
        (
            "--dry-run --listen-addr=:7000 --run-outside-cluster",
            json!({"succeeded_jobs": "immediately"}),
            "deletes once it is approved",
        ),
    ] {
        let run = import(flags);
        assert_eq!(rules(&run), expected, "{flags}");
        assert!(run.stderr.contains(words), "{flags}: {}", run.stderr);
    }
}

#[test]
fn flags_that_the_operator_would_refuse_or_misread_are_refused() {
    for (flags, words) in [
        ("--legacy-mode false --delete-failed-after=1h", "as in --legacy-mode=false"),
        ("--logtostderr", "the operator refuses it"),
        ("--delete-succesful-after=1h", "not a flag of kube-cleanup-operator"),
        ("--delete-failed-after=7d", "with no days"),
        ("--delete-failed-after=15", "expected a time"),
        ("--keep-successful=1h", "whole number of hours"),
        ("--legacy-mode=no", "expected true or false"),
        ("--namespace", "needs a value"),
        ("--namespace=a,b", "takes one name"),
        ("--keep-successful=-1", "no timer is left"),
    ] {
        let run = import(flags);
        assert!(run.code == Some(2) && run.stdout.is_empty() && run.stderr.contains(words), "{flags}: {}", run.stderr);
    }
}

#[test]
fn a_deployment_gives_its_flags_and_no_other_file_passes_for_one() {
    let from = |text: &str| unstick(&["policy", "import", "--cluster", "a,b", "--file", "-"], text.as_bytes());
    let expected = json!({"succeeded_jobs": "immediately", "failed_jobs": "1d", "namespaces": ["etl"]});
    assert_eq!(rules(&from(DEPLOYMENT)), expected);
    assert_eq!(rules(&from(&format!("\u{feff}```yaml\r\n{}```\r\n", DEPLOYMENT.replace('\n', "\r\n")))), expected);
    assert_eq!(
        serde_json::from_str::<Value>(&from(DEPLOYMENT).stdout).unwrap()["clusters"]["names"],
        json!(["a", "b"])
    );
    for (text, words) in [
        (DEPLOYMENT.replace("kube-cleanup-operator", "nginx"), "no Deployment with cleanup-operator"),
        (DEPLOYMENT.replace(", namespace: etl", ""), "value of $(OWN)"),
        (
            DEPLOYMENT.replace("          env:", "          command: [sh, -c]\n          env:"),
            "through another program",
        ),
        (format!("{DEPLOYMENT}---\n{DEPLOYMENT}"), "one at a time"),
        ("{\"kind\": ".to_owned(), "line 1: the JSON is damaged or cut off"),
        ("#".repeat(5 << 20), "limit of 4 MiB"),
    ] {
        let run = from(&text);
        assert!(run.code == Some(2) && run.stderr.contains(words), "{words}: {}", run.stderr);
    }
}

#[test]
fn a_preview_gives_each_object_its_verdict() {
    let preview = |case: &str, policy: &str| {
        let folder = cases_folder().join(case).join("cluster.yaml");
        unstick(&["policy", "preview", "-", "--file", folder.to_str().unwrap()], policy.as_bytes())
    };
    let policy = import("--legacy-mode=false").stdout;
    let kept = preview("ok-finished-job-kept-by-argocd", &policy);
    assert!(
        kept.stdout.contains("keep      Argo CD would apply it") && kept.stdout.contains("0 to delete"),
        "{}",
        kept.stdout
    );
    let due = preview("ok-native-sidecars", &policy).stdout;
    assert!(
        due.lines().any(|line| line.contains("job/build-8841") && line.contains("delete    succeeded_jobs ran out")),
        "{due}"
    );

    let zero = preview("recorded-1.30.3", "retention:\n  failed_jobs: 0\n");
    assert!(zero.code == Some(2) && zero.stderr.contains("retention.failed_jobs: zero is refused"), "{}", zero.stderr);
}
