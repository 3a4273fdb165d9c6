//! The running picture of a cluster: takes changes in, and gives observations out.
//!
//! A change only schedules its families. They are judged when someone asks for observations, so
//! while nobody does, changes coalesce and memory stays bounded by the cluster's size.

mod exposure;
mod inventory;
mod ledger;
mod lists;
mod risks;
mod schedule;

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use chrono::TimeDelta;
use unstick_core::cause::Cause;
use unstick_core::context::{Coverage, Reach};
use unstick_core::criteria::Criteria;
use unstick_core::diagnosis::diagnose;
use unstick_core::finding::{BlindSpot, ObjectRef};
use unstick_core::guard;
use unstick_core::index::Index;
use unstick_core::lookup::{Answer, Lookup};
use unstick_core::protocol::{Exposure, Observation, OpenFinding};
use unstick_core::retention::{Survey, Terms};
use unstick_core::time::Time;
use unstick_core::view::{Kind, MutatingPolicies, Object};

use self::ledger::{Decision, Ledger};
use crate::Error;
use crate::watch::Change;

/// Lets a burst of changes to one family be judged once.
const DEBOUNCE: TimeDelta = TimeDelta::milliseconds(200);
/// A controller that is catching up passes through states that look long stuck, for an instant.
const SETTLE: TimeDelta = TimeDelta::seconds(2);
const RETRY_LOOKUP: TimeDelta = TimeDelta::seconds(15);
/// Any change to one Pod has its whole family judged. A large one rests afterwards, or it would take all the time.
const LARGE_FAMILY: usize = 1000;
const REST_MICROSECONDS_PER_POD: i64 = 200;
const MAX_BLIND_SPOTS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub kubernetes_version: Option<String>,
    pub version_seen_at: Option<Time>,
    /// The lists of Pods and Jobs are complete and being watched.
    pub observing: bool,
    pub blind_spots: Vec<BlindSpot>,
}

/// A look-up, after the key of the family that wants it.
pub(crate) type Question = (String, Lookup);

pub(crate) struct Monitor {
    index: Index,
    criteria: Criteria,
    probing: bool,
    lists: lists::Lists,
    schedule: schedule::Schedule,
    /// The families that show a sign of being stuck. Admission and a Node's return matter to no other.
    watchful: HashSet<String>,
    /// The families that were judged while some list was on its way, and are judged again when one arrives.
    judged_early: HashSet<String>,
    /// The families with a problem that only the next inventory can confirm.
    awaiting_inventory: HashSet<String>,
    /// The families that wait on another object. When that ends, their controller gets a whole threshold to follow.
    waiting: HashSet<String>,
    /// What the last inventory could not list.
    unlisted: Vec<BlindSpot>,
    /// When to look for Pods on Nodes that are not ready. One pass then serves a whole zone that has gone down.
    node_check: Option<Time>,
    /// By key, when each standing risk was first seen.
    risks_seen: HashMap<String, Time>,
    version_seen_at: Option<Time>,
    /// Families that have just changed, with the time at which their findings may be believed.
    settling: HashMap<String, Time>,
    /// Large families, with the time before which they are not judged again.
    resting: HashMap<String, Time>,
    ledger: Ledger,
    lookups: VecDeque<Question>,
    queued_lookups: HashSet<Question>,
    exposure: exposure::Counter,
}

impl Monitor {
    pub fn new(criteria: Criteria, probing: bool) -> Self {
        Self {
            index: Index::default(),
            criteria,
            probing,
            lists: Default::default(),
            schedule: Default::default(),
            watchful: HashSet::new(),
            judged_early: HashSet::new(),
            awaiting_inventory: HashSet::new(),
            waiting: HashSet::new(),
            unlisted: Vec::new(),
            node_check: None,
            risks_seen: HashMap::new(),
            version_seen_at: None,
            settling: HashMap::new(),
            resting: HashMap::new(),
            ledger: Ledger::default(),
            lookups: VecDeque::new(),
            queued_lookups: HashSet::new(),
            exposure: Default::default(),
        }
    }

    pub fn apply(&mut self, kind: Kind, change: Change, now: Time) {
        // An object that is context for others has a family of its own while it is being deleted.
        let deleted = match &change {
            Change::Updated(object) | Change::Deleted(object)
                if !kind.can_be_stuck() && object.metadata().is_deleting() =>
            {
                Some(object.metadata().uid.clone())
            }
            _ => None,
        };
        let reach = match change {
            Change::ListBegan => {
                self.lists.began(kind);
                self.note_lists(now);
                return self.index.forget(kind);
            }
            Change::Listed(object) => return drop(self.index.put(object)),
            Change::ListEnded => {
                self.lists.ended(kind);
                self.note_lists(now);
                self.index.context.set_coverage(kind, Coverage::Complete);
                if kind == Kind::Node {
                    self.node_check = Some(now);
                }
                return self.review(kind, now);
            }
            Change::Updated(object) => {
                self.count(&object, false);
                let is_unready_node = matches!(&object, Object::Node(node) if !node.is_ready());
                let reach = self.index.update(object, now);
                if is_unready_node && matches!(reach, Reach::Cluster) {
                    self.node_check.get_or_insert(now + SETTLE);
                }
                reach
            }
            Change::Deleted(object) => {
                self.count(&object, true);
                self.index.remove(&object, now)
            }
        };
        self.touch(reach, now);
        self.touch(Reach::Objects(Vec::from_iter(deleted)), now);
    }

    /// What is known of this kind is stale from here on.
    pub fn lose(&mut self, kind: Kind, error: &Error, now: Time) {
        self.lists.failed(kind, error);
        self.forget(kind, now);
    }

    /// Its watch has broken. Returns whether what is known of the kind is kept, for the watch to resume. Until it has
    /// caught up, nothing is judged that needs the kind.
    pub fn interrupt(&mut self, kind: Kind, error: &Error, now: Time) -> bool {
        self.lists.failed(kind, error);
        // The same event would be garbled again.
        let is_kept = error.is_passing() && *error != Error::Garbled && self.lists.is_awaited(kind);
        if is_kept {
            self.note_lists(now)
        } else {
            self.forget(kind, now)
        }
        is_kept
    }

    fn forget(&mut self, kind: Kind, now: Time) {
        self.note_lists(now);
        self.index.forget(kind);
        self.review(kind, now);
    }

    fn note_lists(&mut self, now: Time) {
        let awaited = self.lists.awaited();
        if awaited != *self.index.context.awaited() {
            self.index.context.set_awaited(awaited);
            for key in std::mem::take(&mut self.judged_early) {
                self.wake(&key, now);
            }
        }
    }

    /// Returns whether the cluster has been upgraded.
    pub fn set_version(&mut self, version: String, now: Time) -> bool {
        let before = self.index.context.kubernetes_version.replace(version);
        let is_new = before != self.index.context.kubernetes_version;
        self.version_seen_at = self.version_seen_at.filter(|_| !is_new).or(Some(now));
        is_new && before.is_some()
    }

    pub fn set_team_label(&mut self, label: String) {
        self.index.context.team_label = Some(label);
    }

    /// Starts over from what the server holds, so that a whole set follows.
    pub fn adopt(&mut self, open: Vec<OpenFinding>, now: Time) {
        self.ledger.adopt(open);
        self.review(Kind::Pod, now);
    }

    pub fn set_mutating_policies(&mut self, policies: Option<MutatingPolicies>, now: Time) {
        let reach = self.index.context.gates.set_mutating_policies(policies);
        self.touch(reach, now);
    }

    pub fn report_again(&mut self, uid: &str, now: Time) {
        self.ledger.forget_report(uid);
        self.wake(uid, now);
    }

    /// Whatever holds the object after a remedy's write is reported as soon as it has settled.
    pub fn note_write(&mut self, uid: &str, now: Time) {
        self.ledger.note_write(uid);
        self.touch(Reach::Objects(vec![uid.to_owned()]), now);
    }

    pub fn bypassed(&self, object: &ObjectRef, finalizer: &str, now: Time) -> BTreeSet<String> {
        let case = self.index.case(&object.uid, &self.criteria, now);
        case.map(|case| guard::bypassed(case, object, finalizer)).unwrap_or_default()
    }

    pub fn sees_trouble(&self) -> bool {
        !self.watchful.is_empty()
    }

    pub fn is_current(&self, kind: Kind) -> bool {
        !self.lists.is_awaited(kind)
    }

    pub fn is_settled(&self) -> bool {
        self.lists.are_settled()
    }

    /// When [`Self::observations`] next has something to judge.
    pub fn next_due(&self) -> Option<Time> {
        self.schedule.next().into_iter().chain(self.node_check).min().filter(|_| self.lists.allow_judging())
    }

    /// Judges families that are due, until there are `enough` observations. The caller must deliver
    /// them, or [`Self::adopt`] again.
    pub fn observations(&mut self, now: Time, enough: usize) -> Vec<Observation> {
        let mut observations = Vec::new();
        self.resting.retain(|_, until| *until > now);
        if self.node_check.take_if(|due| *due <= now).is_some() {
            self.index.keys_on_unready_nodes().for_each(|key| self.schedule.wake(key, now));
        }
        while self.lists.allow_judging()
            && observations.len() < enough
            && let Some(uid) = self.schedule.pop_due(now)
        {
            match self.resting.get(&*uid) {
                Some(until) => self.schedule.wake(&uid, *until),
                None => self.judge(&uid, now, &mut observations),
            }
        }
        observations
    }

    pub fn next_lookup(&self) -> Option<Question> {
        self.lookups.front().cloned()
    }

    /// Without an answer, the family asks again later if it still needs one.
    pub fn answered(&mut self, question: &Question, answer: Option<Answer>, now: Time) {
        if let Some(position) = self.lookups.iter().position(|queued| queued == question) {
            self.lookups.remove(position);
        }
        self.queued_lookups.remove(question);
        self.wake(&question.0, if answer.is_some() { now } else { now + RETRY_LOOKUP });
        if let Some(answer) = answer {
            self.index.record(&question.0, answer, now);
        }
    }

    pub fn count_seconds(&mut self, seconds: u64) {
        if self.lists.are_observing() {
            self.exposure.count_seconds(&self.index.context, seconds);
        }
    }

    pub fn counts(&self) -> Vec<Exposure> {
        self.exposure.totals()
    }

    /// `None` while the lists of Pods and Jobs are not current.
    pub fn survey(&self, terms: Terms<'_>, now: Time) -> Option<Survey> {
        let is_current = self.lists.are_settled() && self.lists.are_observing();
        is_current.then(|| Survey::of(&self.index, &self.criteria, terms, now, false))
    }

    pub fn status(&self) -> Status {
        let unreadable = self.index.context.unreadable().cloned();
        Status {
            kubernetes_version: self.index.context.kubernetes_version.clone(),
            version_seen_at: self.version_seen_at,
            observing: self.lists.are_observing(),
            blind_spots: self
                .lists
                .blind_spots()
                .chain(self.unlisted.iter().cloned())
                .chain(unreadable)
                .take(MAX_BLIND_SPOTS)
                .collect(),
        }
    }

    /// What a resumed watch replays happened while the cluster was not watched, and such time adds no exposure.
    fn count(&mut self, object: &Object, is_deleted: bool) {
        if !self.lists.is_awaited(Kind::Pod) {
            self.exposure.count(&self.index, object, is_deleted);
        }
    }

    fn review(&mut self, kind: Kind, now: Time) {
        // A claim, or a Namespace that is being deleted, can make any finished Pod a finding.
        if !kind.can_be_stuck() && !matches!(kind, Kind::PersistentVolumeClaim | Kind::Namespace) {
            return self.touch(Reach::Cluster, now);
        }
        let Self { index, watchful, .. } = self;
        watchful.retain(|key| index.key_of(key).is_some());
        let uids: Vec<String> = self.index.keys().chain(self.ledger.uids()).map(str::to_owned).collect();
        for uid in uids {
            self.wake(&uid, now);
        }
    }

    fn touch(&mut self, reach: Reach, now: Time) {
        let uids = match reach {
            Reach::Objects(uids) => uids,
            Reach::Namespace(name) => self.index.keys_in(&name).cloned().collect(),
            Reach::Cluster => self.watchful.iter().cloned().collect(),
        };
        for uid in uids {
            // No burst follows for an object that has gone, and a plan's next wave waits to hear of it.
            let has_gone = self.index.key_of(&uid).is_none();
            if let Some(key) = self.wake(&uid, if has_gone { now } else { now + DEBOUNCE }) {
                self.settling.entry(key).or_insert(now + SETTLE);
            }
        }
    }

    /// Schedules the object's family, or the object itself if it has left with a finding open. Any other that has left
    /// is forgotten at once, since nothing is judged while the server is away.
    fn wake(&mut self, uid: &str, at: Time) -> Option<String> {
        let Some(key) = self.index.key_of(uid).or_else(|| self.ledger.root(uid).map(|_| uid)).map(str::to_owned) else {
            self.schedule.cancel(uid);
            self.settling.remove(uid);
            self.watchful.remove(uid);
            self.judged_early.remove(uid);
            self.waiting.remove(uid);
            return None;
        };
        self.schedule.wake(&key, at);
        Some(key)
    }

    /// A list of other namespaces says nothing of an object. Excluding its namespace drops it on purpose.
    fn would_be_seen(&self, object: &ObjectRef) -> bool {
        let scope = &self.criteria.scope;
        let is_listed = match object.kind.parse() {
            Ok(kind) => self.index.context.coverage(kind) == Coverage::Complete,
            Err(_) => self.index.context.listed.covers(&object.kind),
        };
        let namespace = if object.kind == Kind::Namespace.to_string() { &object.name } else { &object.namespace };
        scope.excludes(namespace) || (is_listed && scope.lists(namespace))
    }

    fn judge(&mut self, uid: &str, now: Time, observations: &mut Vec<Observation>) {
        let settles_at = self.settling.remove(uid).filter(|time| *time > now);
        self.watchful.remove(uid);
        self.note_end_of_wait(uid, now);
        let Some(case) = self.index.case(uid, &self.criteria, now) else {
            if self.ledger.root(uid).is_some_and(|root| self.would_be_seen(root)) && self.could_show_cause(uid) {
                observations.extend(self.ledger.clear(uid));
            }
            return;
        };
        let diagnosis = diagnose(case);
        let key = case.key.to_owned();
        if let pods @ LARGE_FAMILY.. = case.family.pod_count() {
            self.resting.insert(key.clone(), now + TimeDelta::microseconds(REST_MICROSECONDS_PER_POD * pods as i64));
        }

        // On an unreachable Node a Pod looks well, so only a sight of that Node can clear it.
        let unseen = case.family.pods().filter(|pod| {
            self.ledger.cause(&pod.metadata.uid) == Some(&Cause::NodeUnreachable)
                && !pod.is_finished()
                && case.is_blind_to_node_of(pod)
                && case.exclusion(&pod.metadata).is_none()
        });
        let found = diagnosis.findings.iter().map(|finding| finding.object.uid.as_str());
        let stuck: HashSet<&str> = found.chain(unseen.map(|pod| pod.metadata.uid.as_str())).collect();
        let members = case.family.pods().map(|pod| pod.metadata.uid.as_str()).chain([case.key]);
        let well = members.filter(|uid| !stuck.contains(uid) && !diagnosis.undecided.contains_key(*uid));
        let well: Vec<&str> =
            well.filter(|uid| self.ledger.root(uid).is_some() && self.could_show_cause(uid)).collect();
        // A list that is on its way could show a problem that nothing else does.
        if self.lists.are_settled() {
            observations.extend(well.into_iter().filter_map(|uid| self.ledger.clear(uid)));
        } else {
            self.judged_early.insert(key.clone());
        }
        if diagnosis.awaits_inventory {
            self.awaiting_inventory.insert(key.clone());
        }
        if !stuck.is_empty() || !diagnosis.undecided.is_empty() {
            self.watchful.insert(key.clone());
        }

        for mut finding in diagnosis.findings {
            let home = finding.object.home();
            finding.team_unknown = !home.is_empty() && case.context.namespace(home).is_none();
            let threshold = case.threshold_of(&finding);
            // An unprobed reading must not replace one that a probe has sharpened.
            let awaits_probe = self.probing && diagnosis.unprobed.contains(&finding.object.uid);
            if let Some(time) = settles_at {
                self.settling.insert(key.clone(), time);
                self.schedule.wake(&key, time);
            } else if !(awaits_probe && self.ledger.root(&finding.object.uid).is_some()) {
                match self.ledger.record(finding, threshold, self.lists.are_complete(), now) {
                    Decision::Report(observation) => observations.push(observation),
                    Decision::HoldUntil(time) => self.schedule.wake(&key, time),
                    Decision::Unchanged => {}
                }
            }
        }
        if let Some(deadline) = diagnosis.next_deadline {
            self.schedule.wake(&key, deadline);
        }
        for want in diagnosis.wants {
            let is_probe = want.is_probe();
            let want = (key.clone(), want);
            if (self.probing || !is_probe) && self.queued_lookups.insert(want.clone()) {
                // A finding waits for a read, while a probe only sharpens one.
                if is_probe { self.lookups.push_back(want) } else { self.lookups.push_front(want) }
            }
        }
    }
}
