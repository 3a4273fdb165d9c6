//! Pods that are well. Most are, so they are kept in outline, in case one turns out to hold something up.

use std::collections::HashMap;
use std::rc::Rc;

use unstick_core::time::Time;
use unstick_core::view::{Meta, Pod};

pub struct HealthyPod {
    /// Its name and UID, with a newline between them.
    identity: Box<str>,
    pub resource_version: u64,
    pub is_in_scope: bool,
    created: Option<Time>,
    node: Rc<String>,
    outline: Rc<Pod>,
}

#[derive(Default)]
pub struct HealthyPods {
    pub all: Vec<HealthyPod>,
    /// The last one seen, by namespace and the UID of its controller. A workload's replicas share theirs.
    outlines: HashMap<(String, Option<String>), Rc<Pod>>,
    nodes: HashMap<String, Rc<String>>,
}

impl HealthyPod {
    /// Its namespace, name and UID.
    pub fn identity(&self) -> [&str; 3] {
        let (name, uid) = self.identity.split_once('\n').unwrap_or_default();
        [&self.outline.metadata.namespace, name, uid]
    }

    pub fn pod(&self) -> Box<Pod> {
        let (mut pod, [_, name, uid]) = (Box::new(Pod::clone(&self.outline)), self.identity());
        (pod.metadata.name, pod.metadata.uid) = (name.to_owned(), uid.to_owned());
        (pod.metadata.creation_timestamp, pod.spec.node_name) = (self.created, self.node.to_string());
        pod
    }
}

impl HealthyPods {
    pub fn add(&mut self, pod: &Pod, is_in_scope: bool) {
        let Meta { namespace, name, uid, resource_version, creation_timestamp: created, .. } = &pod.metadata;
        let (outline, controller) = (pod.outline(), pod.metadata.controller().map(|owner| owner.uid.clone()));
        let shared = self.outlines.entry((namespace.clone(), controller)).or_insert_with(|| Rc::new(outline.clone()));
        if **shared != outline {
            *shared = Rc::new(outline);
        }
        let node = self.nodes.entry(pod.spec.node_name.clone()).or_insert_with_key(|name| Rc::new(name.clone()));
        self.all.push(HealthyPod {
            identity: [name.as_str(), uid].join("\n").into(),
            resource_version: resource_version.parse().unwrap_or(0),
            is_in_scope,
            created: *created,
            node: node.clone(),
            outline: shared.clone(),
        });
    }

    /// Where files overlap, the newer copy of a Pod wins.
    pub fn keep_newest_copies(&mut self) {
        self.all.sort_unstable_by(|a, b| {
            a.identity()[..2].cmp(&b.identity()[..2]).then(b.resource_version.cmp(&a.resource_version))
        });
        self.all.dedup_by(|a, b| a.identity()[..2] == b.identity()[..2]);
    }
}
