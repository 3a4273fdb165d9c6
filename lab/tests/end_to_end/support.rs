//! What the tests share.

mod fake_fleet;
mod fleet;
mod gate;
mod observations;
pub mod scenes;
mod stand_in;
mod terminal;

pub use fake_fleet::FakeFleet;
pub use fleet::{Fleet, QUICK};
pub use gate::{Gate, Moment};
pub use observations::{finding_on, fresh, leaks, of_team, risk, stuck};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
pub use stand_in::StandIn;
pub use terminal::Shell;
use unstick::client;
use unstick_core::api::{Outcome, Problem, Remediation, RemediationState};
pub use unstick_lab::fake_collector::{FakeCollector, cleared};
pub use unstick_lab::inbox::Inbox;
pub use unstick_lab::json::Edit;
pub use unstick_lab::people::People;
use unstick_lab::process::Process;
use unstick_lab::product::Server;
pub use unstick_lab::shell;
use unstick_lab::wait::{until, until_true};

pub const OPEN: &[(&str, &str)] = &[("state", "open")];

/// Markup of every kind that a name could be taken for.
pub const HOSTILE: &str = "=cmd|x <script>alert(1)</script> <!channel> [a](http://evil.example) *b* `c` www.evil.example @here =?utf-8?b?SGk=?=";

pub fn outcomes(remediation: &Remediation) -> Vec<Outcome> {
    remediation.targets.iter().filter_map(|target| target.outcome).collect()
}

#[track_caller]
pub fn assert_refused(remediation: &Remediation, reason: &str) {
    let ending = (remediation.summary.state, outcomes(remediation));
    assert_eq!(ending, (RemediationState::Failed, vec![Outcome::Refused]), "{remediation:?}");
    assert!(remediation.targets[0].detail.contains(reason), "{remediation:?}");
}

#[track_caller]
pub fn refusal<T>(result: client::Result<T>) -> Problem {
    match result {
        Err(client::Error::Refused(problem)) => problem,
        Err(other) => panic!("no problem document: {other:?}"),
        Ok(_) => panic!("it was accepted"),
    }
}

#[track_caller]
pub fn assert_refusal<T>(result: client::Result<T>, status: u16, words: &str) {
    let problem = refusal(result);
    assert!(
        problem.status == status && problem.detail.contains(words),
        "expected {status} with {words:?}: {problem:?}"
    );
}

/// A client that goes through no proxy.
pub fn http() -> reqwest::Client {
    unstick_process::install_tls_provider();
    reqwest::Client::builder().no_proxy().build().unwrap()
}

pub async fn until_page_has(url: &str, words: &str) -> String {
    let page = async || {
        let text = http().get(url).send().await?.text().await?;
        anyhow::ensure!(text.contains(words), "it has {text}");
        Ok(Some(text))
    };
    until(&format!("{url} has {words:?}"), page).await.unwrap()
}

pub async fn until_logged(process: &Process, words: &str) {
    let logged = until_true(&format!("{words:?} is logged"), async || Ok(process.log().contains(words))).await;
    assert!(logged.is_ok(), "{words:?} is not in {}", process.log());
}

pub async fn database(server: &Server) -> PgConnection {
    PgConnection::connect(&server.database_url().unwrap()).await.unwrap()
}

pub async fn run_sql(server: &Server, statements: &str) {
    sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut database(server).await).await.unwrap();
}

/// Every row of every table, as text, less those that change by themselves.
pub async fn everything_stored(server: &Server) -> String {
    let mut database = database(server).await;
    let tables = sqlx::query_scalar(
        "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'
         AND tablename NOT IN ('vigil', 'untold_incidents', 'pruning', 'home', 'replicas', 'alert_changes') ORDER BY 1",
    );
    let tables: Vec<String> = tables.fetch_all(&mut database).await.unwrap();
    let mut dump = Vec::new();
    for table in tables {
        let rows = sqlx::query_scalar::<_, String>(AssertSqlSafe(format!("SELECT t::text FROM {table} t ORDER BY 1")));
        dump.extend(rows.fetch_all(&mut database).await.unwrap());
    }
    dump.join("\n")
}
