//! How the collector reads its settings. No test here gets as far as a connection.

use std::process::Command;

fn refusal(arguments: &[&str], environment: &[(&str, &str)]) -> String {
    let mut collector = Command::new(env!("CARGO_BIN_EXE_unstick-collector"));
    let sound =
        [("UNSTICK_SERVER_URL", "http://127.0.0.1:1"), ("UNSTICK_TOKEN", "hunter2"), ("KUBECONFIG", "/dev/null/none")];
    let output = collector.env_clear().envs(sound).envs(environment.iter().copied()).args(arguments).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && !message.contains("hunter2"), "{message}");
    message
}

fn file(name: &str, text: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    path
}

#[test]
fn a_wrong_setting_stops_start_up_with_its_name_and_what_is_expected() {
    let broken_kubeconfig = file("kubeconfig", "users:\n- name: a\n  user: {token: hunter2\n");
    for (name, value, expected) in [
        ("UNSTICK_SERVER_URL", "", "is not set"),
        ("UNSTICK_SERVER_URL", "localhost:8080", "https://"),
        ("UNSTICK_SERVER_URL", "ftp://user:hunter2@127.0.0.1", "https://"),
        ("UNSTICK_TOKEN", "", "POST /api/v1/clusters"),
        ("UNSTICK_TOKEN", "Bearer hunter2", "space"),
        ("UNSTICK_TOKEN_FILE", "/dev/null", "both set"),
        ("UNSTICK_JOIN_TOKEN", "hunter2", "is set too"),
        ("UNSTICK_ALLOW", "probe,release-finaliser", "release-finalizer"),
        ("UNSTICK_STUCK_AFTER", "10", "such as 10m"),
        ("UNSTICK_STUCK_AFTER", "10M", "months"),
        ("UNSTICK_HEARTBEAT", "2h", "between 1s and 1h"),
        ("UNSTICK_WRITE_RATE", "0", "from 1"),
        ("KUBECONFIG", "/dev/null/none", "kubeconfig file"),
        ("KUBECONFIG", &broken_kubeconfig, "not valid"),
    ] {
        let message = refusal(&[], &[(name, value)]);
        assert!(message.contains(name) && message.contains(expected), "{message}");
    }
}

#[test]
fn a_flag_overrides_the_environment_which_overrides_the_file() {
    let path = file("layers.toml", "\u{feff}allow = [\"probe\", \"delete-finished\"]\r\nstuck_after = \"file\"\r\n");
    let config = ("UNSTICK_CONFIG", path.as_str());
    let environment = [config, ("UNSTICK_STUCK_AFTER", "environment")];
    assert!(refusal(&[], &[config]).contains("\"file\""));
    assert!(refusal(&[], &environment).contains("\"environment\""));
    assert!(refusal(&["--stuck-after", "flag"], &environment).contains("\"flag\""));
    assert!(refusal(&["--stuck-after", "1h30m"], &environment).contains("kubeconfig"));
}

#[test]
fn a_faulty_file_is_refused_without_quoting_it() {
    assert!(refusal(&["--config", &file("typo.toml", "alow = \"probe\"")], &[]).contains("unknown setting \"alow\""));
    assert!(refusal(&["--config", &file("broken.toml", "\ntoken = hunter2")], &[]).contains("line 2"));
}
