//! Claims, and the little that is kept of every Pod that uses one or drives a volume.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use crate::view::{Claim, Meta, Pod};

/// A namespace and a name.
type Key = (String, String);

#[derive(Debug, Default)]
pub struct Storage {
    claims: HashMap<Key, Box<Claim>>,
    /// Claim names by their owner's UID.
    owned: HashMap<String, BTreeSet<String>>,
    /// Pod UIDs by the claim that they mount.
    users: HashMap<Key, BTreeSet<String>>,
    /// The same, by Pod UID.
    mounts: HashMap<String, Vec<Key>>,
    /// By the name of each CSI DaemonSet, its Pods' Nodes by UID.
    drivers: BTreeMap<String, HashMap<String, String>>,
}

fn key(namespace: &str, name: &str) -> Key {
    (namespace.to_owned(), name.to_owned())
}

fn unlink<K: Hash + Eq>(sets: &mut HashMap<K, BTreeSet<String>>, key: &K, member: &str) {
    if sets.get_mut(key).is_some_and(|set| set.remove(member) && set.is_empty()) {
        sets.remove(key);
    }
}

impl Storage {
    pub fn claim(&self, namespace: &str, name: &str) -> Option<&Claim> {
        self.claims.get(&key(namespace, name)).map(Box::as_ref)
    }

    pub fn claims_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        pod.claims().filter_map(|name| self.claim(&pod.metadata.namespace, &name))
    }

    pub fn owned_by(&self, uid: &str) -> impl Iterator<Item = &String> {
        self.owned.get(uid).into_iter().flatten()
    }

    /// The UIDs of the Pods that mount the claim.
    pub fn users<'a>(&'a self, claim: &Meta) -> impl Iterator<Item = &'a String> + use<'a> {
        self.users.get(&key(&claim.namespace, &claim.name)).into_iter().flatten()
    }

    /// A DaemonSet that seems by its name to run this CSI driver, where none such has a Pod on the Node.
    pub fn driver_missing_from(&self, node: &str, driver: &str) -> Option<&str> {
        let product = driver.split('.').find(|word| !word.is_empty() && *word != "csi")?;
        let sets = || self.drivers.iter().filter(|(name, _)| name.contains(product));
        let is_present = sets().any(|(_, pods)| pods.values().any(|name| name == node));
        sets().next().filter(|_| !is_present).map(|(name, _)| name.as_str())
    }

    /// Like the three below, it returns the UIDs of the objects that the change bears on.
    pub(crate) fn put_claim(&mut self, claim: Box<Claim>) -> Vec<String> {
        let metadata = &claim.metadata;
        let mut reached = self.remove_claim(metadata);
        for owner in &metadata.owner_references {
            self.owned.entry(owner.uid.clone()).or_default().insert(metadata.name.clone());
            reached.push(owner.uid.clone());
        }
        self.claims.insert(key(&metadata.namespace, &metadata.name), claim);
        reached
    }

    pub(crate) fn remove_claim(&mut self, metadata: &Meta) -> Vec<String> {
        let old = self.claims.remove(&key(&metadata.namespace, &metadata.name));
        let owners = old.map(|old| old.metadata.owner_references).unwrap_or_default();
        owners.iter().for_each(|owner| unlink(&mut self.owned, &owner.uid, &metadata.name));
        owners.into_iter().map(|owner| owner.uid).chain(self.users(metadata).cloned()).collect()
    }

    pub(crate) fn put_pod(&mut self, pod: &Pod) -> Vec<String> {
        let uid = &pod.metadata.uid;
        if let Some(daemon_set) = pod.csi_daemon_set() {
            self.drivers.entry(daemon_set.to_owned()).or_default().insert(uid.clone(), pod.spec.node_name.clone());
        }
        let mounts: Vec<Key> = pod.claims().map(|name| (pod.metadata.namespace.clone(), name)).collect();
        for claim in &mounts {
            self.users.entry(claim.clone()).or_default().insert(uid.clone());
        }
        let reached = self.users_of_deleted(&mounts);
        if !mounts.is_empty() {
            self.mounts.insert(uid.clone(), mounts);
        }
        reached
    }

    pub(crate) fn remove_pod(&mut self, uid: &str) -> Vec<String> {
        self.drivers.retain(|_, pods| pods.remove(uid).is_none() || !pods.is_empty());
        let mounts = self.mounts.remove(uid).unwrap_or_default();
        mounts.iter().for_each(|claim| unlink(&mut self.users, claim, uid));
        self.users_of_deleted(&mounts)
    }

    pub(crate) fn forget_claims(&mut self) {
        (self.claims, self.owned) = Default::default();
    }

    pub(crate) fn forget_pods(&mut self) {
        (self.users, self.mounts, self.drivers) = Default::default();
    }

    fn users_of_deleted(&self, claims: &[Key]) -> Vec<String> {
        let deleted = claims.iter().filter_map(|key| self.claims.get(key)).filter(|claim| claim.metadata.is_deleting());
        deleted.flat_map(|claim| self.users(&claim.metadata)).cloned().collect()
    }
}
