//! Pods that are well. Most are, so they are kept in outline, in case one turns out to hold something up.

use std::collections::HashMap;

use indexmap::IndexSet;
use unstick_core::criteria::Scope;
use unstick_core::time::Time;
use unstick_core::view::{Meta, Pod};
use uuid::Uuid;

const END_OF_WORD: char = '\0';

#[derive(Default)]
pub struct HealthyPods {
    entries: Vec<Entry>,
    /// Each Pod's name, and then its UID unless its entry has that.
    words: String,
    outlines: Vec<Pod>,
    /// The last one seen, by namespace and the UID of its controller. A workload's replicas share theirs.
    last_outlines: HashMap<(String, Option<String>), usize>,
    nodes: IndexSet<String>,
}

/// What tells a Pod from its siblings, with no allocation of its own: a file can hold a million.
struct Entry {
    /// Nil where the UID is any other text, as in a redacted file.
    uuid: Uuid,
    resource_version: u64,
    created: Option<Time>,
    words: u32,
    outline: u32,
    node: u32,
}

pub struct Identity<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub uid: String,
    pub resource_version: u64,
}

impl HealthyPods {
    pub fn add(&mut self, pod: &Pod) {
        let Meta { namespace, name, uid, resource_version, creation_timestamp, .. } = &pod.metadata;
        let (outline, controller) = (pod.outline(), pod.metadata.controller().map(|owner| owner.uid.clone()));
        let last = self.last_outlines.entry((namespace.clone(), controller)).or_insert(self.outlines.len());
        if self.outlines.get(*last) != Some(&outline) {
            *last = self.outlines.len();
            self.outlines.push(outline);
        }
        let uuid = Uuid::try_parse(uid).ok().filter(|uuid| uuid.to_string() == *uid).unwrap_or_default();
        let place = |at: usize| u32::try_from(at).expect("the limit on memory is lower");
        self.entries.push(Entry {
            uuid,
            resource_version: resource_version.parse().unwrap_or(0),
            created: *creation_timestamp,
            words: place(self.words.len()),
            outline: place(*last),
            node: place(self.nodes.insert_full(pod.spec.node_name.clone()).0),
        });
        for word in [name].into_iter().chain(uuid.is_nil().then_some(uid)) {
            self.words.push_str(word);
            self.words.push(END_OF_WORD);
        }
    }

    /// Where files overlap, the newer copy of a Pod wins.
    pub fn keep_newest_copies(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        entries
            .sort_unstable_by(|a, b| self.name(a).cmp(&self.name(b)).then(b.resource_version.cmp(&a.resource_version)));
        entries.dedup_by(|a, b| self.name(a) == self.name(b));
        self.entries = entries;
    }

    pub fn count_in(&self, scope: &Scope) -> usize {
        self.entries.iter().filter(|entry| scope.takes(&self.outline(entry).metadata)).count()
    }

    pub fn identities(&self) -> impl Iterator<Item = Identity<'_>> {
        self.entries.iter().map(|entry| self.identity(entry))
    }

    pub fn pods(&self) -> impl Iterator<Item = Box<Pod>> {
        self.entries.iter().map(|entry| {
            let (mut pod, Identity { name, uid, .. }) = (Box::new(self.outline(entry).clone()), self.identity(entry));
            (pod.metadata.name, pod.metadata.uid) = (name.to_owned(), uid);
            pod.metadata.creation_timestamp = entry.created;
            pod.spec.node_name.clone_from(&self.nodes[entry.node as usize]);
            pod
        })
    }

    fn identity(&self, entry: &Entry) -> Identity<'_> {
        let (namespace, name) = self.name(entry);
        let uid = if entry.uuid.is_nil() { self.word(entry, 1).to_owned() } else { entry.uuid.to_string() };
        Identity { namespace, name, uid, resource_version: entry.resource_version }
    }

    /// After its namespace.
    fn name(&self, entry: &Entry) -> (&str, &str) {
        (&self.outline(entry).metadata.namespace, self.word(entry, 0))
    }

    fn word(&self, entry: &Entry, number: usize) -> &str {
        self.words[entry.words as usize..].split(END_OF_WORD).nth(number).unwrap_or_default()
    }

    fn outline(&self, entry: &Entry) -> &Pod {
        &self.outlines[entry.outline as usize]
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_newest_copy_of_each_pod_comes_back_as_it_was_whatever_its_uid() {
        let uuid = "3f2b8c1e-5d4a-4f6b-9c7d-0a1b2c3d4e5f";
        let uids = [uuid, &uuid.to_uppercase(), &uuid.replace('-', ""), &Uuid::nil().to_string(), "unknown:né", ""];
        let pod = |number: usize, uid: &str, version: &str| {
            let metadata = json!({"name": format!("web-{number}"), "namespace": "shop", "uid": uid, "resourceVersion": version,
                                  "creationTimestamp": "2026-03-01T11:00:00Z", "labels": {"pair": number / 2}});
            Pod::deserialize(json!({"metadata": metadata, "spec": {"nodeName": format!("node-{}", number % 2)}}))
                .unwrap()
        };
        let newest = Vec::from_iter(uids.iter().enumerate().map(|(number, uid)| pod(number, uid, "10")));
        let mut healthy = HealthyPods::default();
        let older = [pod(0, "older", "9")];
        older.iter().chain(newest.iter().rev()).chain(&older).for_each(|pod| healthy.add(pod));
        healthy.keep_newest_copies();

        let kept =
            |pod: &Pod| (Meta { resource_version: String::new(), ..pod.metadata.clone() }, pod.spec.node_name.clone());
        assert_eq!(Vec::from_iter(healthy.pods().map(|pod| kept(&pod))), Vec::from_iter(newest.iter().map(kept)));
        assert_eq!(healthy.count_in(&Scope { selector: "pair=1".parse().unwrap(), ..Scope::default() }), 2);
    }
}
