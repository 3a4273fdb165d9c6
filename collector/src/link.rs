//! The calls that a collector makes to the server.

use std::sync::{Arc, RwLock};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::json;
use unstick_core::api::{Page, Problem};
use unstick_core::protocol::{
    self, Action, Batch, BatchReceipt, Credential, Enrolment, HeartbeatRequest, LeaseRenewal, OpenFinding,
    RetentionOrder, RetentionReport, RiskReport, SessionRequest, TargetResult, WriteIntent, WritePermit,
};
use unstick_process::tls;
use url::Url;
use uuid::Uuid;

const CALL_TIMEOUT: Duration = Duration::from_secs(30);
/// Only the stream stays open between calls, since each connection costs the server a file and memory.
const IDLE: Duration = Duration::from_secs(1);
/// The server writes to an idle stream every 15 s.
const SILENT_STREAM: Duration = Duration::from_secs(45);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another collector holds this cluster's session")]
    SessionHeld,
    #[error("the server has ended this session")]
    SessionLost,
    #[error("the server does not accept UNSTICK_TOKEN or UNSTICK_JOIN_TOKEN: {0}")]
    Unauthorised(String),
    #[error("{0}")]
    WrongCluster(String),
    #[error("cannot use UNSTICK_CREDENTIAL_SECRET: {0}; expected a Secret that the collector may get and patch")]
    Secret(unstick_cluster::Error),
    #[error("the server refused a request: {0}")]
    Refused(String),
    #[error("the server at UNSTICK_SERVER_URL is not available: {0}")]
    Unavailable(String),
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        let causes = format!("{:#}", anyhow::Error::from(error.without_url()));
        Self::Unavailable(if tls::is_ca_as_server(&causes) { tls::CA_AS_SERVER.to_owned() } else { causes })
    }
}

/// Repeats a call for as long as the server is away. Every call is safe to repeat.
pub async fn with_retries<T, F: Future<Output = Result<T, Error>>>(call: impl FnMut() -> F) -> Result<T, Error> {
    let waits = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_delay(Duration::from_secs(5))
        .without_max_times()
        .with_jitter();
    let mut has_warned = false;
    call.retry(waits)
        .when(|error| matches!(error, Error::Unavailable(_)))
        .notify(|error, _| {
            if !std::mem::replace(&mut has_warned, true) {
                tracing::warn!("{error}; retrying");
            }
        })
        .await
}

pub struct Link {
    client: reqwest::Client,
    base: String,
    token: Arc<RwLock<SecretString>>,
}

impl Link {
    pub fn new(server: &Url) -> reqwest::Result<Self> {
        let base = format!("{}/api/v1/collector", server.as_str().trim_end_matches('/'));
        Ok(Self { client: client(usize::MAX)?, base, token: Arc::default() })
    }

    /// For another thread. It shares the token and no connection, since a connection runs on the thread that opened it.
    pub fn apart(&self) -> reqwest::Result<Self> {
        Ok(Self { client: client(0)?, base: self.base.clone(), token: self.token.clone() })
    }

    pub fn use_token(&self, token: &str) {
        *self.token.write().expect("no holder panics") = token.into();
    }

    pub async fn check_token(&self) -> Result<(), Error> {
        send(self.call(Method::GET, "findings?limit=1")).await.map(drop)
    }

    pub async fn enrol(&self, enrolment: &Enrolment) -> Result<Credential, Error> {
        fetch(self.call(Method::POST, "enrolments").json(enrolment)).await
    }

    pub async fn rotate(&self) -> Result<Credential, Error> {
        fetch(self.call(Method::POST, "credentials")).await
    }

    pub async fn open(&self, session: &SessionRequest) -> Result<(), Error> {
        send(self.call(Method::POST, "sessions").json(session)).await.map(drop)
    }

    pub async fn close(&self, session: Uuid) -> Result<(), Error> {
        send(self.call(Method::DELETE, &format!("sessions/{session}"))).await.map(drop)
    }

    pub async fn open_findings(&self) -> Result<Vec<OpenFinding>, Error> {
        let mut findings = Vec::new();
        let mut cursor = None;
        loop {
            let query = [("limit", Some("1000".to_owned())), ("cursor", cursor)];
            let page: Page<OpenFinding> = fetch(self.call(Method::GET, "findings").query(&query)).await?;
            findings.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                return Ok(findings);
            }
        }
    }

    pub async fn batch(&self, session: Uuid, batch: &Batch) -> Result<BatchReceipt, Error> {
        fetch(self.call(Method::POST, &format!("sessions/{session}/batches")).json(batch)).await
    }

    pub async fn heartbeat(&self, session: Uuid, heartbeat: &HeartbeatRequest) -> Result<(), Error> {
        send(self.call(Method::POST, &format!("sessions/{session}/heartbeats")).json(heartbeat)).await.map(drop)
    }

    pub async fn claim(&self, session: Uuid, limit: usize) -> Result<Action, Error> {
        fetch(self.call(Method::POST, &format!("sessions/{session}/actions?limit={limit}"))).await
    }

    pub async fn renew_lease(&self, session: Uuid, action: Uuid) -> Result<LeaseRenewal, Error> {
        fetch(self.call(Method::POST, &format!("sessions/{session}/actions/{action}/lease"))).await
    }

    pub async fn report(&self, action: Uuid, results: &[TargetResult]) -> Result<(), Error> {
        send(self.call(Method::POST, &format!("actions/{action}/results")).json(results)).await.map(drop)
    }

    pub async fn report_dry_runs(&self, results: &[TargetResult]) -> Result<(), Error> {
        send(self.call(Method::POST, "dry-runs").json(results)).await.map(drop)
    }

    pub async fn begin_write(&self, session: Uuid, intent: &WriteIntent) -> Result<WritePermit, Error> {
        fetch(self.call(Method::POST, &format!("sessions/{session}/writes")).json(intent)).await
    }

    pub async fn begin_writes(&self, session: Uuid, intents: &[&WriteIntent]) -> Result<Vec<WritePermit>, Error> {
        fetch(self.call(Method::POST, &format!("sessions/{session}/permits")).json(intents)).await
    }

    pub async fn retention_orders(&self, session: Uuid) -> Result<Vec<RetentionOrder>, Error> {
        let page: Page<_> = fetch(self.call(Method::POST, &format!("sessions/{session}/retention"))).await?;
        Ok(page.items)
    }

    pub async fn report_retention(&self, session: Uuid, policy: Uuid, report: &RetentionReport) -> Result<(), Error> {
        send(self.call(Method::POST, &format!("sessions/{session}/retention/{policy}")).json(report)).await.map(drop)
    }

    pub async fn report_risks(&self, session: Uuid, report: &RiskReport) -> Result<(), Error> {
        send(self.call(Method::POST, &format!("sessions/{session}/risks")).json(report)).await.map(drop)
    }

    /// Calls `hear` for all that comes, with whether it says that work waits, until the stream ends.
    pub async fn listen(&self, session: Uuid, hear: impl Fn(bool)) -> Result<(), Error> {
        let mut stream = send(self.request(Method::GET, &format!("sessions/{session}/signals"))).await?;
        // Some proxies cut every stream after a while, so a break is no sign of an outage.
        while let Ok(Some(chunk)) = stream.chunk().await {
            // Keep-alives are a colon and blank lines. Anything else is a signal, or part of one.
            hear(chunk.iter().any(u8::is_ascii_alphabetic));
        }
        Ok(())
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let token = self.token.read().expect("no holder panics");
        self.client.request(method, format!("{}/{path}", self.base)).bearer_auth(token.expose_secret())
    }

    fn call(&self, method: Method, path: &str) -> RequestBuilder {
        // A POST with no length is refused behind nginx and some load balancers. A real body replaces this one.
        let call = self.request(method.clone(), path).timeout(CALL_TIMEOUT);
        if method == Method::POST { call.json(&json!({})) } else { call }
    }
}

fn client(most_idle: usize) -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder()
        .user_agent(concat!("unstick-collector/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(SILENT_STREAM)
        .pool_idle_timeout(IDLE)
        .pool_max_idle_per_host(most_idle)
        .build()
}

async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Error> {
    Ok(send(request).await?.json().await?)
}

async fn send(request: RequestBuilder) -> Result<Response, Error> {
    let response = request.send().await?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    // An answer that is not a problem document comes from a proxy, and says nothing of the server.
    let Ok(Problem { kind, detail, .. }) = response.json().await else {
        return Err(match status {
            StatusCode::PAYLOAD_TOO_LARGE => Error::Refused("a proxy finds it too large; let it pass 1 MiB".to_owned()),
            _ => Error::Unavailable(status.to_string()),
        });
    };
    Err(match status {
        _ if kind == protocol::SESSION_HELD => Error::SessionHeld,
        _ if kind == protocol::SESSION_LOST => Error::SessionLost,
        _ if kind == protocol::WRONG_CLUSTER => Error::WrongCluster(detail),
        StatusCode::REQUEST_TIMEOUT => Error::Unavailable(detail),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Error::Unauthorised(detail),
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => Error::Unavailable(detail),
        _ => Error::Refused(detail),
    })
}
