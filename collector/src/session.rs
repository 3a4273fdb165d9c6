//! Holds the cluster's session: observations and heartbeats go up, and actions come down.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use anyhow::Context;
use secrecy::ExposeSecret;
use tokio::runtime::Handle;
use tokio::sync::RwLock;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use unstick_cluster::{Reader, Tracker};
use unstick_core::protocol::{Batch, CollectorStatus, MAX_BATCH_OBSERVATIONS, OpenSession};
use uuid::Uuid;

use crate::batches::{Packed, into_batches};
use crate::credential::Keeper;
use crate::execute::Executor;
use crate::heartbeat::Heartbeats;
use crate::link::{Error, Link, with_retries};
use crate::link_health::LinkHealth;
use crate::metrics::METRICS;
use crate::settings::{Access, Settings};
use crate::{actions, retention, risks};

const STANDBY_POLL: Duration = Duration::from_secs(3);
const WAIT_AFTER_REFUSAL: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(500);
/// The least time between batches that are not full, so that a run of changes does not cost a transaction each.
const GATHER: Duration = Duration::from_millis(100);
/// Short, since a new Pod cannot sign in while the Secret is empty.
const SECRET_POLL: Duration = Duration::from_secs(10);
const SECRET_RETRY: Duration = Duration::from_secs(60);
/// Together, these are under the 30 s that Kubernetes gives a Pod to stop.
const LAST_WRITE_TIMEOUT: Duration = Duration::from_secs(15);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(3);

struct Collector<'a> {
    settings: &'a Settings,
    reader: &'a Reader,
    link: &'a Link,
    vitals: &'a Handle,
    /// For calls from that thread.
    vitals_link: Arc<Link>,
    cluster_uid: Option<Uuid>,
    keeper: Option<Keeper<'a>>,
    /// Each target shares it from its first read until its result is reported.
    writing: &'a RwLock<()>,
    /// Names the tracker's counts, and changes with it.
    instance: Uuid,
    /// A collector that stands by has none, and so puts no load on the cluster.
    tracker: Option<Arc<Tracker>>,
    session: Option<Uuid>,
    last_batch: Arc<AtomicI64>,
    health: Arc<LinkHealth>,
}

pub async fn run(
    settings: &Settings,
    reader: Reader,
    cluster_uid: Option<Uuid>,
    vitals: &Handle,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let (link, writing) = (Link::new(&settings.server_url)?, RwLock::new(()));
    let keeper = match &settings.access {
        Access::Token(token) => {
            link.use_token(token.expose_secret());
            None
        }
        Access::Joining(joining) => {
            let uid = cluster_uid.context("cannot join; expected the right to get the Namespace kube-system")?;
            Some(Keeper::new(joining, uid, &reader, &link))
        }
    };
    let mut collector = Collector {
        settings,
        reader: &reader,
        link: &link,
        vitals,
        vitals_link: Arc::new(link.apart()?),
        cluster_uid,
        keeper,
        writing: &writing,
        instance: Uuid::new_v4(),
        tracker: None,
        session: None,
        last_batch: Arc::default(),
        health: Arc::default(),
    };
    let stop = async {
        shutdown.await;
        drop(timeout(LAST_WRITE_TIMEOUT, writing.write()).await);
    };
    tokio::select! {
        error = collector.hold_sessions() => return Err(error.into()),
        () = stop => {}
    }
    if timeout(FAREWELL_TIMEOUT, collector.close()).await.is_ok_and(|left| left.is_ok()) {
        tracing::info!("stopped");
    } else {
        tracing::warn!("stopped, and could not tell the server");
    }
    Ok(())
}

impl Collector<'_> {
    /// Returns only if the token is refused, which no retry will fix. A restart reads a new one.
    async fn hold_sessions(&mut self) -> Error {
        let mut is_signed_in = false;
        loop {
            let signed_in = match &self.keeper {
                Some(keeper) if !is_signed_in => keeper.sign_in().await,
                _ => Ok(()),
            };
            is_signed_in = signed_in.is_ok();
            let Err(error) = match signed_in {
                Ok(()) => self.hold_session().await,
                Err(error) => Err(error),
            };
            self.session = None;
            METRICS.connected.set(0);
            let was_standing_by = METRICS.standing_by.get() == 1;
            METRICS.standing_by.set(matches!(error, Error::SessionHeld).into());
            match error {
                Error::Unauthorised(why) if is_signed_in && self.keeper.is_some() => {
                    tracing::warn!("the server no longer accepts the credential: {why}");
                    is_signed_in = false;
                    sleep(PAUSE).await;
                }
                Error::Unauthorised(_) | Error::WrongCluster(_) => return error,
                Error::SessionHeld => {
                    if !was_standing_by {
                        tracing::info!("{error}; standing by");
                    }
                    self.tracker = None;
                    self.instance = Uuid::new_v4();
                    sleep(STANDBY_POLL).await;
                }
                Error::SessionLost => {
                    tracing::warn!("{error}; opening another");
                    sleep(PAUSE).await;
                }
                _ => {
                    tracing::error!("{error}");
                    sleep(WAIT_AFTER_REFUSAL).await;
                }
            }
        }
    }

    async fn hold_session(&mut self) -> Result<Infallible, Error> {
        let session = Uuid::new_v4();
        self.open(session).await?;
        tracing::info!("session {session} is open");
        METRICS.standing_by.set(0);
        self.session = Some(session);
        self.last_batch = Arc::default();
        self.health = Arc::default();

        let Settings { criteria, permissions, .. } = self.settings;
        let open = with_retries(|| self.link.open_findings()).await?;
        let tracker = self.tracker.take();
        let start = || {
            Arc::new(Tracker::start_with(
                self.reader.clone(),
                criteria.clone(),
                permissions.probe,
                self.settings.finalizers.clone(),
            ))
        };
        self.tracker = Some(tracker.unwrap_or_else(start));
        let tracker = self.tracker.as_deref().expect("just set");
        tracker.set_team_label(self.settings.team_label.clone());
        // They stop when this is dropped.
        let mut heartbeats = JoinSet::new();
        let send = self.heartbeats(session).send_every(self.settings.heartbeat, self.vitals_link.clone());
        heartbeats.spawn_on(send, self.vitals);
        tracker.adopt(open);
        self.health.note_stream_heard();
        let executor = Executor::new(self.settings, self.reader, tracker, self.link, session);
        tokio::select! {
            ended = self.send_observations(session, tracker) => ended,
            Some(ended) = heartbeats.join_next() => ended.expect("a panic must end the collector"),
            ended = actions::run(self.link, session, tracker, executor, self.writing, &self.health) => ended,
            never = self.health.offer_again(tracker, self.settings.heartbeat) => match never {},
            ended = retention::run(self.link, session, tracker, self.settings) => ended,
            ended = risks::run(self.link, session, tracker) => ended,
            ended = self.rotate_credentials(session) => ended,
        }
    }

    async fn open(&self, session: Uuid) -> Result<(), Error> {
        let heartbeat_seconds = u32::try_from(self.settings.heartbeat.as_secs()).unwrap_or(u32::MAX);
        let Self { instance, cluster_uid, .. } = *self;
        let open = || async {
            let status = self.heartbeats(session).status();
            self.link.open(&OpenSession { id: session, instance, heartbeat_seconds, cluster_uid, status }.into()).await
        };
        with_retries(open).await
    }

    async fn rotate_credentials(&self, session: Uuid) -> Result<Infallible, Error> {
        let (Some(keeper), Access::Joining(joining)) = (&self.keeper, &self.settings.access) else {
            return std::future::pending().await;
        };
        loop {
            match keeper.rotate_if_due().await {
                // Opening the same session again tells the server that the new one is safely stored.
                Ok(true) => self.open(session).await?,
                Ok(false) => {}
                Err(error) => {
                    tracing::warn!("cannot check or rotate the credential: {error}");
                    sleep(joining.rotate_after.min(SECRET_RETRY)).await;
                }
            }
            sleep(joining.rotate_after.min(SECRET_POLL)).await;
        }
    }

    async fn send_observations(&self, session: Uuid, tracker: &Tracker) -> Result<Infallible, Error> {
        loop {
            let observations = tracker.next_observations(MAX_BATCH_OBSERVATIONS).await;
            let has_caught_up = observations.len() < MAX_BATCH_OBSERVATIONS;
            let next = Instant::now() + GATHER;
            let Packed { batches, too_large } = into_batches(observations);
            too_large.into_iter().for_each(|uid| self.health.note_refused(uid, "it is too large to send"));
            for batch in batches {
                let (uids, observations): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
                let batch = Batch { number: self.last_batch.load(Ordering::Relaxed) + 1, observations };
                let receipt = with_retries(|| self.link.batch(session, &batch)).await?;
                self.last_batch.store(batch.number, Ordering::Relaxed);
                METRICS.observations.inc_by(batch.observations.len() as u64);
                let refusals =
                    HashMap::<_, _>::from_iter(receipt.refused.iter().map(|refused| (refused.index, refused)));
                for (index, uid) in uids.into_iter().enumerate() {
                    match refusals.get(&index) {
                        Some(refused) => self.health.note_refused(uid, &refused.reason),
                        None => self.health.note_stored(&uid),
                    }
                }
            }
            if has_caught_up {
                sleep_until(next).await;
            }
        }
    }

    /// Hands in the last counts, and lets a standby take over at once.
    async fn close(&self) -> Result<(), Error> {
        let Some(session) = self.session else { return Ok(()) };
        self.heartbeats(session).send(self.link).await?;
        self.link.close(session).await
    }

    fn heartbeats(&self, session: Uuid) -> Heartbeats {
        let own = CollectorStatus {
            collector_version: env!("CARGO_PKG_VERSION").to_owned(),
            allow: self.settings.permissions.names(),
            retention_min_age: self.settings.retention_min_age,
            ..CollectorStatus::default()
        };
        Heartbeats {
            session,
            own,
            tracker: self.tracker.clone(),
            last_batch: self.last_batch.clone(),
            health: self.health.clone(),
        }
    }
}
