//! What happens to every request on its way to the API server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{Method, Request, header};
use kube::client::Body;
use kube::client::retry::RetryPolicy;
use kube::{Client, Config};
use tower::retry::Retry;
use tower::{BoxError, service_fn};

use crate::clock::Clock;

/// Few enough that a busy API server is seen to answer 429, and is not taken for silent.
const READ_RETRIES: u32 = 4;

/// kube would by itself repeat a write after a 429, 503 or 504, perhaps long after its permission. Only reads are
/// repeated.
pub(crate) fn client(mut config: Config, clock: Arc<Clock>) -> kube::Result<Client> {
    config.default_retry = false;
    let namespace = config.default_namespace.clone();
    let plain = Client::try_from(config)?;
    let once = service_fn(move |request: Request<Body>| {
        let (plain, clock) = (plain.clone(), clock.clone());
        async move {
            let sent_at = Instant::now();
            let response = plain.send(request).await?;
            if let Some(date) = response.headers().get(header::DATE).and_then(|date| date.to_str().ok()) {
                clock.hear(date, sent_at.elapsed());
            }
            Ok::<_, BoxError>(response)
        }
    });
    let policy = RetryPolicy::new(Duration::from_millis(100), Duration::from_secs(2), READ_RETRIES, true);
    let reads = Client::new(Retry::new(policy.expect("the least wait is under the longest"), once.clone()), "");
    let writes = Client::new(once, "");
    let by_method = move |request: Request<Body>| {
        let client = if request.method() == Method::GET { reads.clone() } else { writes.clone() };
        async move { client.send(request).await }
    };
    Ok(Client::new(service_fn(by_method), namespace))
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    /// A real API server cannot be made to answer so on cue.
    #[tokio::test]
    async fn a_busy_answer_repeats_a_read_and_never_a_write_and_its_date_sets_the_clock() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let config = Config::new(format!("http://{}", listener.local_addr().unwrap()).parse().unwrap());
        let (clock, (heard, methods)) = (Arc::<Clock>::default(), std::sync::mpsc::channel());
        tokio::spawn(async move {
            for status in [504, 429, 503, 429, 503, 200] {
                let (mut stream, mut request) = (listener.accept().await.unwrap().0, Vec::with_capacity(4096));
                stream.read_buf(&mut request).await.unwrap();
                heard.send(String::from_utf8_lossy(&request).split(' ').next().unwrap().to_owned()).unwrap();
                let head =
                    "date: Sat, 01 Mar 2025 12:00:00 GMT\r\nretry-after: 0\r\nconnection: close\r\ncontent-length: 0";
                stream.write_all(format!("HTTP/1.1 {status} X\r\n{head}\r\n\r\n").as_bytes()).await.unwrap();
            }
        });
        let client = client(config, clock.clone()).unwrap();
        for (method, status) in [("DELETE", 504), ("PATCH", 429), ("POST", 503), ("GET", 200)] {
            let request = Request::builder().method(method).uri("/").body(Body::empty()).unwrap();
            assert_eq!(client.send(request).await.unwrap().status(), status);
        }
        assert_eq!(methods.try_iter().collect::<Vec<_>>(), ["DELETE", "PATCH", "POST", "GET", "GET", "GET"]);
        assert_eq!(clock.now().format("%F %H").to_string(), "2025-03-01 12");
    }
}
