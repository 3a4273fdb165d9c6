//! A TCP relay between a collector and its server, which holds one call back so that a fault can be timed to it.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use unstick_lab::wait::until;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The server does not hear the request for permission.
    BeforeLeave,
    /// The server has given permission, and the collector does not hear it.
    BeforeWrite,
    /// The write is made, and the server hears no more: neither its result, nor a request for a second write.
    AfterWrite,
    /// The server does not hear that a write has failed.
    BeforeFailure,
}

#[derive(Default)]
struct Trap {
    moment: Option<Moment>,
    has_given_leave: bool,
    buffers_streams: bool,
    /// Sending lets the held call through, and dropping breaks its connection.
    held: Option<oneshot::Sender<()>>,
}

pub struct Gate {
    pub url: String,
    trap: Arc<Mutex<Trap>>,
}

impl Gate {
    pub async fn before(server_url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let gate = Self { url: format!("http://{}", listener.local_addr().unwrap()), trap: Arc::default() };
        let (trap, server) = (gate.trap.clone(), server_url.trim_start_matches("http://").to_owned());
        tokio::spawn(async move {
            while let Ok((collector, _)) = listener.accept().await {
                tokio::spawn(relay(collector, server.clone(), trap.clone()));
            }
        });
        gate
    }

    pub fn arm(&self, moment: Moment) {
        *self.trap.lock().unwrap() = Trap { moment: Some(moment), ..Trap::default() };
    }

    /// As a proxy does that passes an answer on only once it is whole.
    pub fn buffer_streams(&self) {
        self.trap.lock().unwrap().buffers_streams = true;
    }

    pub async fn until_held(&self) -> oneshot::Sender<()> {
        until("the call is held", async || Ok(self.trap.lock().unwrap().held.take())).await.unwrap()
    }
}

async fn relay(mut collector: TcpStream, server: String, trap: Arc<Mutex<Trap>>) -> Option<()> {
    let mut server = TcpStream::connect(server).await.ok()?;
    loop {
        let (mut up, mut down) = (Vec::with_capacity(1 << 16), Vec::with_capacity(1 << 16));
        let (bytes, onward) = tokio::select! {
            read = collector.read_buf(&mut up) => read.map(|_| (up, &mut server)).ok()?,
            read = server.read_buf(&mut down) => read.map(|_| (down, &mut collector)).ok()?,
        };
        if trap.lock().unwrap().buffers_streams && String::from_utf8_lossy(&bytes).contains("text/event-stream") {
            return std::future::pending().await;
        }
        let held = trap.lock().unwrap().springs_on(&String::from_utf8_lossy(&bytes));
        if let Some(release) = held {
            release.await.ok()?;
        }
        onward.write_all(Some(&bytes).filter(|bytes| !bytes.is_empty())?).await.ok()?;
    }
}

impl Trap {
    fn springs_on(&mut self, text: &str) -> Option<oneshot::Receiver<()>> {
        let asks_leave = text.contains("/writes HTTP") || text.contains("/permits HTTP");
        let gives_leave = text.contains(r#""granted":true"#);
        self.has_given_leave |= gives_leave;
        self.moment.take_if(|moment| match moment {
            Moment::BeforeLeave => asks_leave,
            Moment::BeforeWrite => gives_leave,
            Moment::BeforeFailure => text.contains(r#""result":"failed""#),
            Moment::AfterWrite => self.has_given_leave && (asks_leave || text.contains("/results HTTP")),
        })?;
        let (held, release) = oneshot::channel();
        self.held = Some(held);
        Some(release)
    }
}
