//! Keeps a [`Monitor`] fed: a watch for each kind, the inventory, the version poll, and the look-ups.

mod inventory;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, sleep};
use unstick_core::api_failure::Blocker;
use unstick_core::cause::Cause;
use unstick_core::criteria::{Criteria, Scope};
use unstick_core::finalizers::Finalizers;
use unstick_core::finding::ObjectRef;
use unstick_core::lookup::{Answer, ProbeResult};
use unstick_core::protocol::{Exposure, Observation, OpenFinding, RiskReport};
use unstick_core::retention::{Survey, Terms};
use unstick_core::version::Version;
use unstick_core::view::{Kind, Object};

use crate::monitor::{Monitor, Status};
use crate::watch::{Change, Watch};
use crate::{Error, Filter, Reader, lookup, mutating_policies};

const VERSION_POLL: Duration = Duration::from_secs(30);
const COUNT_SECONDS_EVERY: u64 = 5;
/// A watch that lasted this long was sound, so its end starts the backoff afresh.
const SOUND_WATCH: Duration = Duration::from_secs(60);
/// In a longer one, etcd could be restored and overtake the watch, which nothing would show.
const LONGEST_BREAK: Duration = Duration::from_secs(120);
const LONGEST_WAIT_IN_OUTAGE: Duration = Duration::from_secs(10);
const LONGEST_WAIT_WHEN_REFUSED: Duration = Duration::from_secs(300);
/// A tracker whose tasks have not run for this long no longer claims to observe its cluster.
const STALLED_AFTER: Duration = Duration::from_secs(120);
/// MutatingAdmissionPolicies are read again this often while anything looks stuck, and sooner for a probe.
const POLICIES_LAST: Duration = Duration::from_secs(300);
const POLICIES_LAST_FOR_PROBES: Duration = Duration::from_secs(5);
const FIRST_MINOR_WITH_MUTATING_POLICIES: u32 = 32;

/// Watches a cluster until it is dropped.
pub struct Tracker {
    shared: Arc<Shared>,
    _tasks: JoinSet<()>,
}

struct Shared {
    reader: Reader,
    scope: Scope,
    monitor: Mutex<Monitor>,
    /// What the monitor last said, for those who ask while it is busy.
    last_heard: Mutex<(Status, Vec<Exposure>)>,
    ticked_at: Mutex<Instant>,
    policies_read_at: Mutex<Option<Instant>>,
    changed: Notify,
    judged: Notify,
    inventoried: Notify,
    risks: watch::Sender<Option<RiskReport>>,
    /// The API server has stopped answering, which an idle watch would take minutes to notice. Or it
    /// was upgraded, and may serve kinds that it did not.
    reconnect: Notify,
    /// How often etcd has been seen to go back.
    restores: AtomicU32,
}

impl Tracker {
    pub fn start(reader: Reader, criteria: Criteria, probing: bool) -> Self {
        Self::start_with(reader, criteria, probing, Finalizers::default())
    }

    /// As [`Self::start`], with a catalogue of finalizers that may have been added to.
    pub fn start_with(reader: Reader, criteria: Criteria, probing: bool, finalizers: Finalizers) -> Self {
        let threshold = criteria.stuck_after.of(&Cause::ForeignFinalizer);
        let shared = Arc::new(Shared {
            reader,
            scope: criteria.scope.clone(),
            monitor: Mutex::new(Monitor::new(criteria, probing)),
            last_heard: Mutex::default(),
            ticked_at: Mutex::new(Instant::now()),
            policies_read_at: Mutex::default(),
            changed: Notify::new(),
            judged: Notify::new(),
            inventoried: Notify::new(),
            risks: watch::Sender::default(),
            reconnect: Notify::new(),
            restores: AtomicU32::new(0),
        });
        shared.monitor().expect_inventories(finalizers.clone());
        let mut tasks = JoinSet::new();
        tasks.spawn(shared.clone().take_inventories(threshold, finalizers));
        tasks.spawn(shared.clone().weigh_risks());
        for kind in Kind::ALL {
            tasks.spawn(shared.clone().follow(*kind));
        }
        tasks.spawn(shared.clone().poll_version());
        tasks.spawn(shared.clone().poll_mutating_policies());
        tasks.spawn(shared.clone().look_up());
        tasks.spawn(shared.clone().count_seconds());
        Self { shared, _tasks: tasks }
    }

    /// Names the Namespace label that says whose an object is. Call it before the first observations are taken.
    pub fn set_team_label(&self, label: String) {
        self.shared.monitor().set_team_label(label);
    }

    /// Takes what the server holds open as the starting point. A whole set follows.
    pub fn adopt(&self, open: Vec<OpenFinding>) {
        self.shared.update(|monitor| monitor.adopt(open, self.shared.reader.now()));
    }

    /// Waits until there is something to report. Deliver all of it, or [`Self::adopt`] again.
    pub async fn next_observations(&self, enough: usize) -> Vec<Observation> {
        loop {
            let observations = self.shared.monitor().observations(self.shared.reader.now(), enough);
            self.shared.judged.notify_one();
            if !observations.is_empty() {
                return observations;
            }
            // Deadlines are on the cluster's clock, which can jump.
            let longest = Duration::from_secs(10);
            let due = self.shared.monitor().next_due();
            let wait =
                due.map_or(longest, |due| (due - self.shared.reader.now()).to_std().unwrap_or_default().min(longest));
            tokio::select! {
                () = sleep(wait) => {}
                () = self.shared.changed.notified() => {}
            }
        }
    }

    /// False during start-up and while the API server is away.
    pub fn is_connected(&self) -> bool {
        self.shared.monitor().is_settled()
    }

    /// Like [`Self::counts`], it never waits for judging to end, so another thread can send heartbeats meanwhile.
    pub fn status(&self) -> Status {
        let status = self.shared.ask(|last| &mut last.0, Monitor::status);
        Status { observing: status.observing && lock(&self.shared.ticked_at).elapsed() < STALLED_AFTER, ..status }
    }

    /// The findings on the objects with these UIDs are reported once more, even if they have not changed.
    pub fn report_again(&self, uids: &[String]) {
        self.shared.update(|monitor| uids.iter().for_each(|uid| monitor.report_again(uid, self.shared.reader.now())));
    }

    /// Call it after a remedy has changed the object with this UID.
    pub fn note_write(&self, uid: &str) {
        self.shared.update(|monitor| monitor.note_write(uid, self.shared.reader.now()));
    }

    /// Call it when a read has found that the object with this UID is gone. Its kind may not be watched.
    pub fn note_gone(&self, uid: &str) {
        self.shared.update(|monitor| monitor.note_gone(uid, self.shared.reader.now()));
    }

    /// Whether a finding is open on the object with this UID.
    pub fn is_root(&self, uid: &str) -> bool {
        self.shared.monitor().is_root(uid)
    }

    /// The webhooks and policies that `release-via-status` would go past, as they are being watched.
    pub fn bypassed(&self, object: &ObjectRef, finalizer: &str) -> BTreeSet<String> {
        self.shared.monitor().bypassed(object, finalizer, self.shared.reader.now())
    }

    /// What a retention policy would delete now. `None` while the cluster is not being watched.
    pub fn survey(&self, terms: Terms<'_>) -> Option<Survey> {
        self.shared.monitor().survey(terms, self.shared.reader.cautious_now())
    }

    /// The standing risks, worked out after each inventory. `None` until the first.
    pub fn risks(&self) -> watch::Receiver<Option<RiskReport>> {
        self.shared.risks.subscribe()
    }

    pub fn counts(&self) -> Vec<Exposure> {
        self.shared.ask(|last| &mut last.1, Monitor::counts)
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("a panic in the tracker must end the collector")
}

impl Shared {
    fn monitor(&self) -> MutexGuard<'_, Monitor> {
        lock(&self.monitor)
    }

    /// The monitor's answer if it is free, or else its last one.
    fn ask<T: Clone>(&self, slot: fn(&mut (Status, Vec<Exposure>)) -> &mut T, question: fn(&Monitor) -> T) -> T {
        let mut last = lock(&self.last_heard);
        if let Ok(monitor) = self.monitor.try_lock() {
            *slot(&mut last) = question(&monitor);
        }
        slot(&mut last).clone()
    }

    fn update(&self, change: impl FnOnce(&mut Monitor)) {
        change(&mut self.monitor());
        self.changed.notify_one();
    }

    /// Lists again only if the watch cannot be resumed.
    async fn follow(self: Arc<Self>, kind: Kind) {
        let policy = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(250))
            .with_max_delay(LONGEST_WAIT_WHEN_REFUSED)
            .without_max_times()
            .with_jitter();
        let mut waits = policy.build();
        let (mut last_error, mut restores_seen, mut broke_at) = (None, 0, Instant::now());
        let mut watch = Watch::new(self.reader.client(), kind, Filter::within(&self.scope, kind));
        loop {
            let began = Instant::now();
            let error = tokio::select! {
                error = self.watch(kind, &mut watch, &mut restores_seen) => error,
                () = self.reconnect.notified() => Error::Unreachable("it has stopped answering, or was upgraded".into()),
            };
            self.update(|monitor| {
                if monitor.is_current(kind) {
                    broke_at = Instant::now();
                }
                if broke_at.elapsed() > LONGEST_BREAK {
                    watch.start_over();
                }
                if !watch.can_resume() {
                    monitor.lose(kind, &error, self.reader.now());
                } else if !monitor.interrupt(kind, &error, self.reader.now()) {
                    watch.start_over();
                }
            });
            // An outage must not lengthen the wait after the first refusal that follows it.
            let is_new_trouble = began.elapsed() > SOUND_WATCH
                || last_error.as_ref().is_none_or(|last: &Error| last.code() != error.code());
            if is_new_trouble {
                waits = policy.build();
            }
            match error.code() {
                Some(410) => tracing::debug!("the watch of {} has expired", kind.resource()),
                _ if is_new_trouble => tracing::warn!("cannot watch {}: {error}", kind.resource()),
                _ => {}
            }
            let wait = waits.next().unwrap_or(LONGEST_WAIT_WHEN_REFUSED);
            sleep(if error.is_passing() { wait.min(LONGEST_WAIT_IN_OUTAGE) } else { wait }).await;
            last_error = Some(error);
        }
    }

    async fn watch(&self, kind: Kind, watch: &mut Watch, restores_seen: &mut u32) -> Error {
        // An upgrade restarts the API server, so the version is read again before any Pod is judged.
        if kind == Kind::Pod
            && let Err(error @ Error::Unreachable(_)) = self.read_version().await
        {
            return error;
        }
        if let Err(error) = self.check_history(watch, restores_seen).await {
            return error;
        }
        let how = if watch.can_resume() { "resumed the watch of" } else { "listed" };
        let take = |change| {
            match &change {
                Change::Listed(Object::Unreadable(object)) | Change::Updated(Object::Unreadable(object)) => {
                    tracing::warn!("{}", object.blind_spot());
                }
                Change::ListEnded if kind.is_workload() => tracing::info!("{how} {}, now watching", kind.resource()),
                _ => {}
            }
            self.update(|monitor| monitor.apply(kind, change, self.reader.now()));
        };
        let Err(error) = watch.run(take).await;
        error
    }

    /// Once any kind shows that etcd has been restored, none is resumed.
    async fn check_history(&self, watch: &mut Watch, restores_seen: &mut u32) -> Result<(), Error> {
        let is_unaware = watch.can_resume() && self.restores.load(Ordering::Relaxed) == *restores_seen;
        if is_unaware
            && watch.is_ahead_of_etcd().await?
            && self.restores.fetch_max(*restores_seen + 1, Ordering::Relaxed) == *restores_seen
        {
            tracing::warn!(
                "the cluster's resource version has gone back, as after a restore; listing everything again"
            );
            self.reconnect.notify_waiters();
        }
        let restores = self.restores.load(Ordering::Relaxed);
        if std::mem::replace(restores_seen, restores) != restores {
            watch.start_over();
        }
        Ok(())
    }

    async fn read_version(&self) -> Result<(), Error> {
        let version = self.reader.version().await?;
        if self.monitor().set_version(version, self.reader.now()) {
            self.reconnect.notify_waiters();
        }
        Ok(())
    }

    async fn poll_version(self: Arc<Self>) {
        loop {
            sleep(VERSION_POLL).await;
            let offset = (chrono::Utc::now() - self.reader.now()).num_seconds();
            if offset.abs() > 60 {
                tracing::warn!("this clock is {offset:+} s from the API server's, and remedies go by the earlier");
            }
            // Twice, since new watches are the last thing that a merely slow API server needs.
            let is_silent = async || self.read_version().await == Err(Error::timed_out());
            if is_silent().await && is_silent().await {
                self.reconnect.notify_waiters();
            }
        }
    }

    async fn poll_mutating_policies(self: Arc<Self>) {
        while self.read_mutating_policies(Duration::ZERO).await.is_err_and(|error| error.is_passing()) {
            sleep(LONGEST_WAIT_IN_OUTAGE).await;
        }
        loop {
            sleep(VERSION_POLL).await;
            let version = self.monitor().status().kubernetes_version.and_then(|text| text.parse::<Version>().ok());
            if version.is_none_or(|it| it.minor >= FIRST_MINOR_WITH_MUTATING_POLICIES) && self.monitor().sees_trouble()
            {
                drop(self.read_mutating_policies(POLICIES_LAST).await);
            }
        }
    }

    async fn read_mutating_policies(&self, unless_within: Duration) -> Result<(), Error> {
        if lock(&self.policies_read_at).is_some_and(|time| time.elapsed() < unless_within) {
            return Ok(());
        }
        let read = mutating_policies::read(&self.reader).await;
        *lock(&self.policies_read_at) = Some(Instant::now());
        self.update(|monitor| monitor.set_mutating_policies(read.clone().ok(), self.reader.now()));
        read.map(drop).inspect_err(|error| tracing::debug!("cannot list mutatingadmissionpolicies: {error}"))
    }

    async fn look_up(self: Arc<Self>) {
        loop {
            let Some(want) = self.monitor().next_lookup() else {
                self.judged.notified().await;
                continue;
            };
            let answer = lookup::answer(&self.reader, &want.1).await.unwrap_or_else(|error| {
                tracing::warn!("cannot look up {}: {error}", want.1.object());
                None
            });
            // A webhook must not be blamed for what a policy that is newer than the last read has done.
            if let Some(Answer::Probed(_, ProbeResult::Refused { blocker, .. })) = &answer
                && (blocker.culprit().is_none() || matches!(blocker, Blocker::MutatingPolicyFailed(_)))
            {
                drop(self.read_mutating_policies(POLICIES_LAST_FOR_PROBES).await);
            }
            self.update(|monitor| monitor.answered(&want, answer, self.reader.now()));
        }
    }

    async fn count_seconds(self: Arc<Self>) {
        let period = Duration::from_secs(COUNT_SECONDS_EVERY);
        let mut ticks = tokio::time::interval_at(Instant::now() + period, period);
        // Time in which this process did not run was not observed.
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            *lock(&self.ticked_at) = Instant::now();
            self.monitor().count_seconds(COUNT_SECONDS_EVERY);
        }
    }
}
