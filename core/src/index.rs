//! Files a cluster's objects into families and context. Each change costs a few map look-ups,
//! whatever the cluster's size, and says which families it reaches.

use std::collections::HashMap;

use crate::context::{Context, Reach};
use crate::diagnosis::Case;
use crate::family::{Family, Probed};
use crate::lookup::{Answer, Probe};
use crate::thresholds::Thresholds;
use crate::time::Time;
use crate::view::{Kind, Object, Pod};

#[derive(Debug, Default)]
pub struct Index {
    pub context: Context,
    /// By key: the UID of the Job, or of the lone Pod.
    families: HashMap<String, Family>,
    /// Family keys by Pod UID.
    homes: HashMap<String, String>,
}

impl Index {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.families.keys().map(String::as_str)
    }

    /// The key of the family that a Pod or Job belongs to.
    pub fn key_of(&self, uid: &str) -> Option<&str> {
        self.homes.get(uid).or_else(|| Some(self.families.get_key_value(uid)?.0)).map(String::as_str)
    }

    pub fn pod(&self, uid: &str) -> Option<&Pod> {
        self.families.get(self.homes.get(uid)?)?.pod(uid)
    }

    /// The family of the object with this UID, ready to be judged.
    pub fn case<'a>(&'a self, uid: &str, thresholds: &'a Thresholds, now: Time) -> Option<Case<'a>> {
        let (key, family) = self.families.get_key_value(self.key_of(uid)?)?;
        Some(Case { key, family, context: &self.context, thresholds, now })
    }

    pub fn put(&mut self, object: Object) -> Reach {
        let unreadable = match &object {
            Object::Unreadable(unreadable) => Some(&**unreadable),
            _ => None,
        };
        let readability_changed = self.context.note_unreadable(object.kind(), object.metadata(), unreadable);
        if !object.kind().is_workload() {
            let reach = self.context.put(object);
            return if readability_changed { Reach::Cluster } else { reach };
        }
        let uid = object.metadata().uid.clone();
        let left = self.take_out(object.kind(), &uid);
        let joined = self.file(object);
        if let Some(key) = &left {
            self.prune(key);
        }
        Reach::Objects([Some(uid), left, joined].into_iter().flatten().collect())
    }

    pub fn remove(&mut self, object: &Object, now: Time) -> Reach {
        let was_unreadable = self.context.note_unreadable(object.kind(), object.metadata(), None);
        if !object.kind().is_workload() {
            let reach = self.context.remove(object);
            return if was_unreadable { Reach::Cluster } else { reach };
        }
        let uid = object.metadata().uid.clone();
        let Some(key) = self.take_out(object.kind(), &uid) else { return Reach::Objects(vec![uid]) };
        if let Some(family) = self.families.get_mut(&key) {
            family.probes.retain(|probe, _| probe.object.uid != uid);
            if object.kind() == Kind::Pod {
                family.pod_left_at = Some(now);
            }
        }
        self.prune(&key);
        Reach::Objects(vec![uid, key])
    }

    /// Drops all of a kind, ahead of a new list. Until its coverage is set again, its absence proves nothing.
    pub fn forget(&mut self, kind: Kind) {
        self.context.forget(kind);
        let uids: Vec<String> = match kind {
            Kind::Pod => self.homes.keys().cloned().collect(),
            Kind::Job => self.families.keys().filter(|key| !self.homes.contains_key(*key)).cloned().collect(),
            _ => return,
        };
        for uid in uids {
            self.take_out(kind, &uid);
        }
        self.families.retain(|_, family| !family.is_empty());
    }

    pub fn record(&mut self, answer: Answer, now: Time) {
        let (Answer::Gone(object) | Answer::Probed(Probe { object, .. }, _)) = &answer;
        let Some(key) = self.key_of(&object.uid).map(str::to_owned) else { return };
        let family = self.families.entry(key).or_default();
        match answer {
            Answer::Gone(_) => family.job_confirmed_gone = true,
            Answer::Probed(probe, result) => {
                family.probes.insert(probe, Probed { result, at: now, epoch: self.context.admission_epoch });
            }
        }
    }

    /// Returns the key of the family that the object has joined.
    fn file(&mut self, object: Object) -> Option<String> {
        let uid = object.metadata().uid.clone();
        let key = match &object {
            Object::Pod(pod) if !pod.can_be_stuck() => return None,
            Object::Pod(pod) => pod.job().map(|job| job.uid),
            _ if object.kind() == Kind::Pod => object.metadata().controlling_job().map(|job| job.uid.clone()),
            _ => None,
        };
        let key = key.unwrap_or_else(|| uid.clone());
        if object.kind() == Kind::Pod {
            self.homes.insert(uid.clone(), key.clone());
        }
        let family = self.families.entry(key.clone()).or_default();
        match object {
            Object::Pod(pod) => drop(family.pods.insert(uid, pod)),
            Object::Job(job) => family.job = Some(job),
            _ => drop(family.unreadable.insert(uid)),
        }
        Some(key)
    }

    /// Returns the key of the family that the object was in.
    fn take_out(&mut self, kind: Kind, uid: &str) -> Option<String> {
        let key = if kind == Kind::Pod { self.homes.remove(uid)? } else { uid.to_owned() };
        let family = self.families.get_mut(&key)?;
        family.unreadable.remove(uid);
        match kind {
            Kind::Pod => drop(family.pods.remove(uid)),
            _ => family.job = None,
        }
        Some(key)
    }

    fn prune(&mut self, key: &str) {
        if self.families.get(key).is_some_and(Family::is_empty) {
            self.families.remove(key);
        }
    }
}
