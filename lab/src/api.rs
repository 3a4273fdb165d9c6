//! The lab's own client for the Kubernetes API. It shares no code with the collector's, so a test
//! does not check the collector against itself.

use anyhow::{Result, ensure};
use reqwest::{Certificate, Method, StatusCode};
use serde_json::Value;

#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    url: String,
    token: String,
}

pub fn pods(namespace: &str) -> String {
    format!("/api/v1/namespaces/{namespace}/pods")
}

pub fn jobs(namespace: &str) -> String {
    format!("/apis/batch/v1/namespaces/{namespace}/jobs")
}

impl Api {
    pub fn new(url: &str, token: &str, authority: &str) -> Result<Self> {
        let builder = reqwest::Client::builder().no_proxy().timeout(std::time::Duration::from_secs(60));
        let http = builder.tls_certs_only([Certificate::from_pem(authority.as_bytes())?]).build()?;
        Ok(Self { http, url: url.to_owned(), token: token.to_owned() })
    }

    /// A patch is a merge patch.
    pub async fn send(&self, method: Method, path: &str, body: Option<&Value>) -> Result<(StatusCode, Value)> {
        let content_type = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token);
        let response = request
            .header("content-type", content_type)
            .body(body.map(Value::to_string).unwrap_or_default())
            .send()
            .await?;
        Ok((response.status(), response.json().await.unwrap_or_default()))
    }

    async fn expect_success(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let (status, reply) = self.send(method.clone(), path, body).await?;
        ensure!(status.is_success(), "{method} {path}: {status} {}", reply["message"]);
        Ok(reply)
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.expect_success(Method::GET, path, None).await
    }

    pub async fn items(&self, path: &str) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.get(path).await?["items"].take())?)
    }

    pub async fn is_gone(&self, path: &str) -> Result<bool> {
        Ok(self.send(Method::GET, path, None).await?.0 == StatusCode::NOT_FOUND)
    }

    pub async fn create(&self, path: &str, object: Value) -> Result<Value> {
        self.expect_success(Method::POST, path, Some(&object)).await
    }

    pub async fn patch(&self, path: &str, change: Value) -> Result<Value> {
        self.expect_success(Method::PATCH, path, Some(&change)).await
    }

    pub async fn delete(&self, path: &str, options: Value) -> Result<Value> {
        self.expect_success(Method::DELETE, path, Some(&options)).await
    }
}
