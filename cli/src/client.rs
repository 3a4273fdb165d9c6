//! A client for the server's REST API.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use unstick_core::api::{
    AuditEntry, CLIENT_KEEP_ALIVE, Cluster, FleetFinding, Freeze, Incident, NewApproval, NewCluster, NewFreeze,
    NewPolicy, NewPrincipal, NewRemediation, Page, Policy, Principal, Problem, Remediation, STRICT_HANDLING, Stat,
    WithToken,
};
use unstick_core::catalogue::KnownIssue;
use uuid::Uuid;

const WAITS_WHEN_THROTTLED: u32 = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} ({} {})", .0.detail, .0.status, .0.title)]
    Refused(Problem),
    #[error("no usable answer from the server")]
    Transport(#[from] reqwest::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Query parameters, such as `("state", "open")`.
pub type Filters<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: String,
    token: SecretString,
    is_strict: bool,
}

impl Client {
    pub fn new(server_url: &str, token: &str) -> Result<Self> {
        let http = reqwest::Client::builder()
            .pool_idle_timeout(CLIENT_KEEP_ALIVE)
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(Duration::from_secs(60))
            .build()?;
        Ok(Self::over(http, server_url, token))
    }

    /// With connections of the caller's choosing.
    pub fn over(http: reqwest::Client, server_url: &str, token: &str) -> Self {
        Self {
            http,
            base: format!("{}/api/v1", server_url.trim_end_matches('/')),
            token: token.into(),
            is_strict: false,
        }
    }

    /// Whether a filter by a cluster, a label or a version that the server does not know is an error.
    /// Otherwise it is a warning beside the list.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// The server's URL.
    pub fn server(&self) -> &str {
        self.base.trim_end_matches("/api/v1")
    }

    pub async fn create_principal(&self, principal: &NewPrincipal) -> Result<WithToken<Principal>> {
        self.post("principals", principal).await
    }

    pub async fn create_cluster(&self, cluster: &NewCluster) -> Result<WithToken<Cluster>> {
        self.post("clusters", cluster).await
    }

    pub async fn clusters(&self, filters: Filters<'_>) -> Result<Vec<Cluster>> {
        self.list("clusters", filters).await
    }

    pub async fn findings(&self, filters: Filters<'_>) -> Result<Vec<FleetFinding>> {
        self.list("findings", filters).await
    }

    pub async fn incidents(&self, filters: Filters<'_>) -> Result<Vec<Incident>> {
        self.list("incidents", filters).await
    }

    pub async fn stats(&self, filters: Filters<'_>) -> Result<Vec<Stat>> {
        self.list("stats", filters).await
    }

    pub async fn known_issues(&self, filters: Filters<'_>) -> Result<Vec<KnownIssue>> {
        self.list("known-issues", filters).await
    }

    pub async fn audit(&self, filters: Filters<'_>) -> Result<Vec<AuditEntry>> {
        self.list("audit", filters).await
    }

    pub async fn request(&self, request: &NewRemediation) -> Result<Remediation> {
        self.post_once("remediations", request).await
    }

    pub async fn request_policy(&self, policy: &NewPolicy) -> Result<Policy> {
        self.post_once("policies", policy).await
    }

    pub async fn freeze(&self, freeze: &NewFreeze) -> Result<Freeze> {
        self.post_once("freezes", freeze).await
    }

    pub async fn approve(&self, id: Uuid, plan_digest: &str) -> Result<Remediation> {
        self.post(
            &format!("remediations/{id}/approvals"),
            &NewApproval { plan_digest: plan_digest.to_owned(), reason: None },
        )
        .await
    }

    pub async fn remediation(&self, id: Uuid) -> Result<Remediation> {
        self.get(&format!("remediations/{id}")).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        fetch(self.call(Method::GET, path)).await
    }

    pub async fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: &impl Serialize) -> Result<T> {
        fetch(self.call(method, path).json(body)).await
    }

    /// An authorised request to any path under `/api/v1`.
    pub fn call(&self, method: Method, path: &str) -> RequestBuilder {
        let request =
            self.http.request(method, format!("{}/{path}", self.base)).bearer_auth(self.token.expose_secret());
        if self.is_strict { request.header("prefer", STRICT_HANDLING) } else { request }
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.send(Method::POST, path, body).await
    }

    /// Asks again if no answer comes, under a key that keeps the server from acting twice.
    async fn post_once<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let key = Uuid::new_v4().to_string();
        let post = || fetch(self.call(Method::POST, path).header("idempotency-key", &key).json(body));
        post.retry(ExponentialBuilder::new()).when(|error| matches!(error, Error::Transport(_))).await
    }

    /// Follows the cursor to the last page.
    pub async fn list<T: DeserializeOwned>(&self, path: &str, filters: Filters<'_>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut cursor = None;
        loop {
            let page: Page<T> = fetch(self.call(Method::GET, path).query(filters).query(&[("cursor", cursor)])).await?;
            items.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }
}

pub async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    Ok(answer(request).await?.json().await?)
}

/// The answer, if it is one of success. A 429 has stored nothing, so it is waited out.
pub async fn answer(request: RequestBuilder) -> Result<Response> {
    let (http, request) = request.build_split();
    let (request, mut waits) = (request?, 0..WAITS_WHEN_THROTTLED);
    let response = loop {
        let response = http.execute(request.try_clone().expect("no body is a stream")).await?;
        if response.status() != StatusCode::TOO_MANY_REQUESTS || waits.next().is_none() {
            break response;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    };
    match response.error_for_status_ref() {
        Ok(_) => Ok(response),
        Err(error) => Err(response.json().await.map_or(Error::Transport(error), Error::Refused)),
    }
}
