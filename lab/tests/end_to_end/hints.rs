//! Each `unstick` command that a message suggests is copied from that message into a terminal, and does what it says.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;

use serde_json::json;
use tokio::io::AsyncWriteExt;
use unstick_core::api::Role;
use unstick_core::cause::Cause;
use unstick_lab::process::{Scratch, free_port};
use unstick_lab::stage::Scene;

use crate::support::shell::shell;
use crate::support::{FakeCollector, Fleet, Inbox, leaks, run_sql, stuck};

/// Every message whose suggestion has been run.
static FOLLOWED: Mutex<String> = Mutex::new(String::new());

struct Terminal {
    kubeconfig: PathBuf,
    home: Scratch,
}

impl Terminal {
    fn new(fleet: &Fleet) -> Self {
        Self { kubeconfig: fleet.plane.admin_kubeconfig(), home: Scratch::new("terminal").unwrap() }
    }

    async fn signed_in(fleet: &Fleet, token: &str) -> Self {
        let (terminal, url) = (Self::new(fleet), &fleet.server.url);
        let login = format!("echo {token} | unstick login {url}");
        terminal.follow_as("unstick incidents", "unstick login URL", &login, "Signed in").await;
        terminal
    }

    /// `script` gives the command a terminal, on which any question is answered with yes.
    async fn run(&self, line: &str) -> String {
        let mut shell = shell(&self.kubeconfig).await;
        shell.current_dir(self.home.path("")).env("HOME", self.home.path("")).env("NO_COLOR", "1");
        shell.env("SHELL", "/bin/sh").env("LINE", format!("stty cols 400; {line}"));
        shell.args(["-c", r#"exec script --quiet --echo never --command "$LINE" /dev/null"#]);
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut keyboard = child.stdin.take().unwrap();
        keyboard.write_all(b"y\n").await.unwrap();
        String::from_utf8(child.wait_with_output().await.unwrap().stdout).unwrap().replace('\r', "")
    }

    /// Runs `line`, and returns the rest of the line in its answer that begins with `hint`.
    async fn suggestion(&self, line: &str, hint: &str) -> String {
        let said = self.run(line).await;
        let start = said.find(hint).unwrap_or_else(|| panic!("{line} does not suggest {hint}:\n{said}"));
        FOLLOWED.lock().unwrap().push_str(&said);
        said[start..].lines().next().unwrap().to_owned()
    }

    async fn says(&self, line: &str, words: &str) {
        let said = self.run(line).await;
        assert!(said.contains(words), "{line} does not say {words:?}:\n{said}");
    }

    /// Runs the suggestion to the end of its line.
    async fn follow(&self, line: &str, hint: &str, words: &str) {
        self.says(&self.suggestion(line, hint).await, words).await;
    }

    /// For a suggestion that has blanks to fill in, or stands inside a sentence.
    async fn follow_as(&self, line: &str, hint: &str, typed: &str, words: &str) {
        self.suggestion(line, hint).await;
        self.says(typed, words).await;
    }

    async fn follow_in_sentence(&self, line: &str, hint: &str, words: &str) {
        self.follow_as(line, hint, hint, words).await;
    }
}

#[tokio::test]
async fn every_suggested_command_does_what_its_message_says() {
    let fleet = Fleet::start("1.30.3", &[]).await;
    let admin = Terminal::signed_in(&fleet, &fleet.server.admin_token).await;
    let token = fleet.server.add_principal("reviewer", Role::Approver).await.unwrap().1;
    let reviewer = Terminal::signed_in(&fleet, &token).await;
    about_signing_in(&fleet, &reviewer, &token).await;
    tokio::join!(about_destinations(&admin), async {
        about_settings(&fleet, &admin, &reviewer).await;
        about_a_stuck_pod(&fleet, &admin, &reviewer).await;
        about_other_clusters(&fleet, &admin).await;
    });

    let followed = FOLLOWED.lock().unwrap();
    let missed = Vec::from_iter(hints_in_the_source().into_iter().filter(|hint| !followed.contains(hint)));
    assert!(missed.is_empty(), "no test follows {missed:#?}");
}

async fn about_signing_in(fleet: &Fleet, reviewer: &Terminal, token: &str) {
    let (login, newcomer) = (format!("echo {token} | unstick login {}", fleet.server.url), Terminal::new(fleet));
    newcomer.follow_as("unstick login", "unstick login https://unstick.example.com", &login, "Signed in").await;
    let unreachable = format!("UNSTICK_TOKEN=a UNSTICK_SERVER_URL=http://127.0.0.1:{} unstick whoami", free_port());
    newcomer.follow_as(&unreachable, "unstick login URL", &login, "Signed in").await;
    reviewer.follow("unstick clusters add edge", "unstick whoami", "reviewer").await;
    let completion = reviewer.suggestion("unstick completion --help", "source <(unstick completion bash)").await;
    reviewer.says(&format!("bash -c '{completion}; complete -p unstick'"), "-F _unstick").await;
}

async fn about_settings(fleet: &Fleet, admin: &Terminal, reviewer: &Terminal) {
    let cluster = &fleet.collector.cluster;
    admin.follow_in_sentence("unstick incidents", "unstick clusters", cluster).await;
    admin.follow_in_sentence("unstick clusters retire none --reason x", "unstick clusters", cluster).await;
    admin.follow_in_sentence("unstick freeze --cluster none --reason x", "unstick clusters", cluster).await;
    admin.run(&format!("unstick clusters label {cluster} env=prod")).await;
    admin.follow_in_sentence("unstick freeze -l env=prd --reason x", "unstick clusters -o wide", "env=prod").await;
    admin.follow("unstick freeze -l env=prod --reason x", "unstick freeze lift", "is lifted").await;
    let add = "unstick clusters add edge";
    admin.follow_as("unstick clusters --state retired", "unstick clusters add NAME", add, "unstick_").await;
    run_sql(&fleet.server, r#"UPDATE clusters SET labels = '{"a": "b c=d"}' WHERE name = 'edge'"#).await;
    admin.follow_as("unstick clusters", "unstick clusters NAME", "unstick clusters edge", "set a=b,c=d").await;
    // While a cluster is not watched, an empty list has a warning in place of its hint.
    admin.says("unstick clusters retire edge --reason x", "retired").await;
    admin.follow("unstick join-tokens", "unstick join-tokens add", "unstick_").await;
    admin.follow("unstick report", "unstick report run", "## What needs doing").await;
    admin.follow("unstick report schedules", "unstick report schedule --help", "--cron").await;

    admin.home.write("empty.json", "{}").unwrap();
    admin.follow_in_sentence("unstick apply -f empty.json", "unstick export", "principals:").await;
    let export = admin.suggestion("unstick apply --help", "unstick export >").await;
    admin.says(&format!("{export}; unstick apply -f unstick.yaml --dry-run"), "match already").await;
    let preview = "unstick policy preview FILE";
    let import = format!("unstick policy import --cluster {cluster} --legacy-mode=false > FILE; {preview}");
    admin.follow_as("unstick policy preview empty.json", "unstick policy import", &import, "0 to delete").await;
    let request = admin.suggestion("unstick policy", "unstick policy request").await;
    reviewer.says(&admin.suggestion(&request, "unstick policy approve").await, "is active").await;
}

async fn about_destinations(admin: &Terminal) {
    admin.follow("unstick destinations", "unstick destinations apply --help", "--file").await;
    let (inbox, test) = (Inbox::open(), "unstick destinations test hook");
    admin.home.write("hook.json", inbox.destination("hook", json!({"topics": ["report"]}))).unwrap();
    admin.follow("unstick destinations apply -f hook.json", test, "has taken the test").await;
    inbox.refuse_with(Some(503));
    admin.says(test, "did not take it").await;
    admin.follow_in_sentence(test, "unstick destinations", "503").await;
}

async fn about_a_stuck_pod(fleet: &Fleet, admin: &Terminal, reviewer: &Terminal) {
    let scene = Scene::stalled_kubelet(&fleet.plane.api, "batch").await.unwrap();
    let incident = fleet.found(&scene, Cause::KubeletTerminationStalled).await.incident_id;
    let dry_run = format!("unstick remediate {incident} --dry-run");
    admin.follow_as("unstick remediations", "unstick remediate", &dry_run, "delete with no grace period").await;
    let request = admin.suggestion(&format!("unstick incidents {incident}"), "unstick remediate").await;
    let approve = admin.suggestion(&request, "unstick approve").await;
    reviewer.follow(&approve, "unstick remediations", "succeeded: 1 freed").await;
    scene.until_gone(&scene.pod).await.unwrap();
    let hint = reviewer.suggestion(&approve, "unstick remediations").await;
    reviewer.says(hint.strip_suffix(" shows it").unwrap(), "freed").await;
}

async fn about_other_clusters(fleet: &Fleet, admin: &Terminal) {
    let scene = Scene::stalled_kubelet(&fleet.plane.api, "old").await.unwrap();
    let mut old = fleet.found(&scene, Cause::KubeletTerminationStalled).await.finding;
    old.advice = serde_json::from_value(json!({"runbook": "docs/causes.md", "commands": ["kubectl delete"]})).unwrap();
    old.remedies.clear();
    let mut collector = FakeCollector::enrol(&fleet.server, "other").await;
    collector.send(&[leaks("pod", 11), vec![stuck("old", json!(old))]].concat()).await;
    let incident = async |cause| {
        let found = fleet.server.admin.findings(&[("cluster", "other"), ("cause", cause)]).await.unwrap();
        format!("unstick incidents {}", found[0].incident_id)
    };
    admin.follow(&incident("job-finalizer-leaked").await, "unstick findings", "pod/pod10").await;

    let (show, remediate) =
        (incident("kubelet-termination-stalled").await, "unstick remediate --dry-run --cluster other");
    let remediate = format!("{remediate} --cause kubelet-termination-stalled");
    admin.follow_as(&remediate, "unstick incidents ID", &show, "Evidence").await;
    let explain = format!("unstick explain pod/{} -n old --stuck-after 1s", old.object.name);
    admin.follow_as(&show, "unstick explain", &explain, &old.object.uid).await;
    admin.follow_as("unstick find nowhere", "unstick explain", &explain, &old.object.uid).await;
}

/// From the word `unstick` to the first blank that the program fills in.
fn hints_in_the_source() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["cli/src", "server/src", "crates/analysis/src", "crates/core/src", "crates/core/data"];
    let files = folders.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder))).map(Result::unwrap);
    let texts =
        files.filter(|file| file.file_type().is_file()).map(|file| std::fs::read_to_string(file.path()).unwrap());
    let mut hints = Vec::new();
    for text in texts {
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let tails = line.match_indices(" unstick ").map(|(start, _)| &line[start + 1..]);
            hints.extend(tails.map(|tail| tail.split(['{', '"', '\\']).next().unwrap().to_owned()));
        }
    }
    assert!(hints.len() > 20, "{hints:?}");
    hints
}
