//! A stand-in for an API server, which serves objects in numbers that a local one cannot hold, with a real collector.

use std::collections::HashMap;
use std::convert::Infallible;

use actix_web::dev::ServerHandle;
use actix_web::web::{self, Bytes, Data, Query};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use anyhow::Result;
use futures::{StreamExt, stream};
use serde_json::json;
use tokio::sync::broadcast;
use unstick_process::child::Signal;

use crate::process::{Process, Scratch, free_port};
use crate::product::{Programs, Server, Settings};

pub const CLUSTER: &str = "replay";

/// The objects of each resource, such as `pods`.
pub trait Lists: Send + Sync + 'static {
    fn count(&self, resource: &str) -> usize;
    fn item(&self, resource: &str, number: usize) -> String;
}

struct Shared {
    lists: Box<dyn Lists>,
    /// Each line of a watch, after the name of its resource.
    events: broadcast::Sender<(&'static str, Bytes)>,
}

/// Stopped when dropped.
pub struct StandIn {
    shared: Data<Shared>,
    handle: ServerHandle,
    port: u16,
    folder: Scratch,
}

impl StandIn {
    /// `backlog` is how many events a watch may fall behind.
    pub fn start(lists: impl Lists, backlog: usize) -> Result<Self> {
        let shared = Data::new(Shared { lists: Box::new(lists), events: broadcast::Sender::new(backlog) });
        let (data, port) = (shared.clone(), free_port());
        let api = HttpServer::new(move || App::new().app_data(data.clone()).default_service(web::to(answer)));
        let api = api.workers(1).disable_signals().bind(("127.0.0.1", port))?.run();
        let handle = api.handle();
        tokio::spawn(api);
        Ok(Self { shared, handle, port, folder: Scratch::new(CLUSTER)? })
    }

    pub async fn collector(&self, server: &Server, settings: Settings<'_>) -> Result<Process> {
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": CLUSTER,
            "clusters": [{"name": CLUSTER, "cluster": {"server": format!("http://127.0.0.1:{}", self.port)}}],
            "contexts": [{"name": CLUSTER, "context": {"cluster": CLUSTER}}],
        });
        let mut command = Programs::get().await?.command("unstick-collector");
        command.env("KUBECONFIG", self.folder.write("kubeconfig", kubeconfig)?).env("UNSTICK_SERVER_URL", &server.url);
        command.env("UNSTICK_TOKEN", server.add_cluster(CLUSTER).await?).envs(settings.iter().copied());
        Process::spawn(&mut command, &self.folder.path("collector.log"), Signal::SIGTERM)
    }

    pub fn send(&self, resource: &'static str, change: &str, object: &str) -> Result<()> {
        let line = format!("{{\"type\":\"{change}\",\"object\":{object}}}\n");
        Ok(self.shared.events.send((resource, line.into())).map(drop)?)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // The call itself sends the command. Its future only waits for the end.
        drop(self.handle.stop(false));
    }
}

fn page(lists: &dyn Lists, resource: &str, from: usize, limit: usize) -> String {
    let total = lists.count(resource);
    let end = total.min(from + limit);
    let metadata = json!({"resourceVersion": "1", "continue": (end < total).then(|| end.to_string())});
    let items = Vec::from_iter((from..end).map(|number| lists.item(resource, number)));
    format!("{{\"metadata\":{metadata},\"items\":[{}]}}", items.join(","))
}

async fn answer(request: HttpRequest, shared: Data<Shared>, query: Query<HashMap<String, String>>) -> HttpResponse {
    let resource = request.path().rsplit('/').next().unwrap_or_default().to_owned();
    let number = |name: &str| query.get(name).and_then(|text| text.parse().ok());
    match resource.as_str() {
        "version" => HttpResponse::Ok().json(json!({"gitVersion": "v1.30.3"})),
        "kube-system" => {
            HttpResponse::Ok().json(json!({"metadata": {"name": resource, "uid": uuid::Uuid::from_u64_pair(4, 0)}}))
        }
        _ if query.contains_key("watch") => {
            let events =
                stream::unfold(shared.events.subscribe(), async |mut events| Some((events.recv().await.ok()?, events)));
            let own = events.filter_map(move |(of, line)| {
                std::future::ready((of == resource).then_some(Ok::<_, Infallible>(line)))
            });
            HttpResponse::Ok().streaming(own)
        }
        _ => {
            let (from, limit) = (number("continue").unwrap_or(0), number("limit").unwrap_or(500));
            HttpResponse::Ok().body(page(&*shared.lists, &resource, from, limit))
        }
    }
}
