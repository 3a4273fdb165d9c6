//! Files the objects that are no Pod, Job or CronJob, and says what else must be read for them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::{Index, linked, owner_links};
use crate::context::{Coverage, Reach};
use crate::finding::ObjectRef;
use crate::inventory::{Interest, Inventory, Listed, Uids};
use crate::time::{Time, shifted};
use crate::view::detail::{Detail, KUEUE_WORKLOAD, POD_GROUP};
use crate::view::{AnyObject, ApiResource, Kind, Meta, Object, Phase, Pod, Resource};

/// The watched kinds of which every object is kept, so that one can be seen to be missing.
const OWNER_KINDS: [Kind; 5] = [Kind::Job, Kind::CronJob, Kind::Node, Kind::Namespace, Kind::PersistentVolumeClaim];
const WORKLOAD_KINDS: [&str; 4] = ["ReplicaSet", "DaemonSet", "StatefulSet", "ReplicationController"];
/// What the first inventory finds began before the collector did, and so is backlog.
const BEFORE_START_SECONDS: i64 = 60;

#[derive(Debug, Default)]
pub(super) struct Others {
    /// UIDs by kind, namespace and name.
    by_name: BTreeMap<[String; 3], String>,
    /// The name of each PersistentVolume, with the UID of a VolumeAttachment of it.
    attachments: BTreeSet<(String, String)>,
    /// The UID of each object that a queue knows, with that of its Workload or PodGroup. An owner can have too many
    /// dependents to look through.
    queue_entries: BTreeSet<(String, String)>,
    /// The UIDs of the healthy Pods that are kept because they bear on something.
    pub(super) wanted_pods: HashSet<String>,
    /// The UIDs of the Pods on each Node that may be being drained.
    pods_by_node: HashMap<String, Vec<String>>,
    orphans: HashSet<String>,
    /// By UID, when an inventory first saw a state whose beginning no field records.
    noticed: HashMap<String, Time>,
}

impl Index {
    pub fn others(&self) -> impl Iterator<Item = &Resource> {
        self.others.by_name.values().filter_map(|uid| self.other(uid))
    }

    pub(crate) fn others_of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Resource> {
        self.others_from(kind, "")
    }

    pub(crate) fn others_in<'a>(&'a self, kind: &'a str, namespace: &'a str) -> impl Iterator<Item = &'a Resource> {
        self.others_from(kind, namespace).take_while(move |resource| resource.metadata.namespace == namespace)
    }

    fn others_from<'a>(&'a self, kind: &'a str, namespace: &str) -> impl Iterator<Item = &'a Resource> + use<'a> {
        let from_first = self.others.by_name.range([kind, namespace, ""].map(str::to_owned)..);
        from_first.take_while(move |([own, ..], _)| own == kind).filter_map(|(_, uid)| self.other(uid))
    }

    pub(crate) fn other_named(&self, kind: &str, namespace: &str, name: &str) -> Option<&Resource> {
        self.other(self.others.by_name.get(&[kind, namespace, name].map(str::to_owned))?)
    }

    pub(crate) fn attachments_of<'a>(&'a self, volume: &'a str) -> impl Iterator<Item = &'a Resource> {
        linked(&self.others.attachments, volume).filter_map(|uid| self.other(uid))
    }

    pub(crate) fn queue_entries_of<'a>(&'a self, uid: &'a str) -> impl Iterator<Item = &'a Resource> {
        linked(&self.others.queue_entries, uid).filter_map(|uid| self.other(uid))
    }

    pub(crate) fn has_attachments(&self) -> bool {
        !self.others.attachments.is_empty()
    }

    /// As of the last inventory, and only for a Node that was unschedulable by then.
    pub(crate) fn pods_on<'a>(&'a self, node: &str) -> impl Iterator<Item = &'a Pod> + use<'a> {
        self.others.pods_by_node.get(node).into_iter().flatten().filter_map(|uid| self.pod(uid))
    }

    pub(crate) fn knows_pods_on(&self, node: &str) -> bool {
        self.others.pods_by_node.contains_key(node)
    }

    /// An owner reference can be removed at any time, and the inventory does not follow that.
    pub(crate) fn is_orphan(&self, object: &Meta) -> bool {
        self.others.orphans.contains(&object.uid) && self.context.listed.is_orphan(object)
    }

    pub(crate) fn noticed_at(&self, uid: &str) -> Option<Time> {
        self.others.noticed.get(uid).copied()
    }

    pub fn put_other(&mut self, resource: Resource) -> Reach {
        let uid = resource.metadata.uid.clone();
        // A file can give one UID to two objects.
        if self.keys_by_pod.contains_key(&uid) || self.job(&uid).is_some() || self.cron_job(&uid).is_some() {
            return Reach::NOTHING;
        }
        self.unlink_other(&uid);
        self.owned.extend(owner_links(&resource.metadata, &uid));
        self.others.attachments.extend(attachment_link(&resource));
        self.others.queue_entries.extend(queue_links(&resource));
        self.others.by_name.insert(name_of(&resource), uid.clone());
        let reached = with_owners(&resource.metadata);
        let family = self.family_for(&uid, resource.scope());
        family.other = Some(Box::new(resource));
        Reach::Objects(reached)
    }

    pub fn remove_other(&mut self, uid: &str) -> Reach {
        let reach = Reach::Objects(self.other(uid).map(|old| with_owners(&old.metadata)).unwrap_or_default());
        self.take_out_other(uid);
        reach
    }

    pub(super) fn take_out_other(&mut self, uid: &str) {
        self.unlink_other(uid);
        self.prune(uid);
    }

    fn unlink_other(&mut self, uid: &str) {
        let Some(old) = self.families.get_mut(uid).and_then(|family| family.other.take()) else { return };
        unlink(&mut self.owned, owner_links(&old.metadata, uid));
        unlink(&mut self.others.attachments, attachment_link(&old));
        unlink(&mut self.others.queue_entries, queue_links(&old));
        if self.others.by_name.get(&name_of(&old)).is_some_and(|named| named == uid) {
            self.others.by_name.remove(&name_of(&old));
        }
    }

    /// For an object of a watched kind that is context. `reach` is how far its change goes as context.
    pub(super) fn replace_deleted(&mut self, uid: &str, deleted: Option<Resource>, reach: Reach) -> Reach {
        let own = match deleted {
            Some(resource) => self.put_other(resource),
            None if self.other(uid).is_some() => self.remove_other(uid),
            None => return reach,
        };
        match (own, reach) {
            (Reach::Objects(own), Reach::Objects(more)) => Reach::Objects([own, more].concat()),
            (_, wider) => wider,
        }
    }

    /// Adds what the watches know to exist.
    pub fn add_watched_to(&self, listed: &mut Listed) {
        let heads = self.families.values().filter_map(|family| family.head()).filter(|head| head.resource().is_none());
        let context = &self.context;
        let all = (heads.map(AnyObject::metadata))
            .chain(context.nodes().map(|node| &node.metadata))
            .chain(context.namespaces().map(|namespace| &namespace.metadata))
            .chain(context.storage.claims().map(|claim| &claim.metadata));
        listed.uids.add(all.map(|object| Uids::hash(&object.uid)));
        // A file seldom has all of them, and its Pods and Jobs are taken to be there even if none is.
        let is_whole =
            |kind: &Kind| context.coverage_of_all(*kind) == Coverage::Complete && !context.awaited().contains(kind);
        let apis = OWNER_KINDS.into_iter().filter(is_whole).map(Arc::<ApiResource>::from);
        listed.kinds.extend(apis.map(|api| (api.kind.clone(), api)));
    }

    /// What the watched objects call for. A Pod's events count once it has been starting since `starting_before`.
    pub fn interest(&self, starting_before: Time) -> Interest {
        let mut interest = Interest::default();
        for member in self.members() {
            let Meta { namespace, uid, .. } = member.metadata();
            if member.metadata().is_deleting() {
                interest.note_deleted(&member.api().kind, member.metadata());
                continue;
            }
            let mut queue = |uid: &String| interest.queued.entry(namespace.clone()).or_default().extend([uid.clone()]);
            match member {
                AnyObject::Job(job) if job.is_live() && job.spec.suspend => queue(uid),
                AnyObject::Pod(pod) if pod.is_unscheduled() && (pod.is_gated() || !pod.has_default_scheduler()) => {
                    queue(uid);
                    pod.metadata.controller().into_iter().for_each(|owner| queue(&owner.uid));
                }
                AnyObject::Pod(pod) if is_starting(pod) && pod.last_progress() <= Some(starting_before) => {
                    interest.in_progress.entry(namespace.clone()).or_default().insert(uid.clone());
                    let workload = pod.metadata.controller().filter(|owner| WORKLOAD_KINDS.contains(&&*owner.kind));
                    let workload = workload.filter(|_| pod.running_containers().next().is_some());
                    interest.workloads.extend(workload.map(|owner| owner.reference(namespace)));
                }
                _ => {}
            }
        }
        let webhooks = self.context.gates.webhooks().filter(|(.., webhook)| webhook.fails_closed());
        let services = webhooks.filter_map(|(.., webhook)| webhook.client_config.service.as_ref());
        interest.webhook_services.extend(services.map(|it| (it.namespace.clone(), it.name.clone())));
        let unschedulable = self.context.nodes().filter(|node| node.is_unschedulable());
        interest
            .unschedulable_nodes
            .extend(unschedulable.map(|node| (node.metadata.name.clone(), node.metadata.is_deleting())));
        for event in self.context.events.all_warnings("FailedCreate") {
            let (involved, namespace) = (&event.involved_object, event.metadata.namespace.clone());
            let (kind, name, uid) = (involved.kind.clone(), involved.name.clone(), involved.uid.clone());
            interest.workloads.extend(WORKLOAD_KINDS.contains(&&*kind).then_some(ObjectRef {
                kind,
                namespace,
                name,
                uid,
            }));
        }
        interest
    }

    /// Replaces the last inventory. Of `healthy_pods`, it keeps those that bear on something.
    /// Returns the keys of the families whose diagnosis may have changed, and the UIDs of what has left.
    pub fn put_inventory(&mut self, inventory: Inventory, healthy_pods: impl Iterator<Item = Box<Pod>>) -> Vec<String> {
        let Inventory { listed, resources, events } = inventory;
        let is_first = self.context.listed.began.is_none();
        let mut reached = self.replace_resources(resources, &listed);
        self.context.listed = listed;
        if !is_first {
            self.context.events.forget_news();
        }
        events.into_iter().for_each(|event| self.context.events.put(Box::new(event)));
        let interest = self.interest(Time::MAX_UTC);
        reached.extend(self.replace_pods(healthy_pods, &interest));

        let (mut orphans, mut pods_by_node) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
        for member in self.members() {
            orphans.extend(self.context.listed.is_orphan(member.metadata()).then(|| member.uid().to_owned()));
            if let AnyObject::Pod(pod) = member
                && interest.unschedulable_nodes.contains_key(&pod.spec.node_name)
            {
                pods_by_node.entry(pod.spec.node_name.clone()).or_default().push(member.uid().to_owned());
            }
        }
        // So that one whose owner's kind could not be listed this time keeps the time at which it was noticed.
        orphans.extend(self.others.orphans.iter().filter(|_| self.context.listed.has_failures()).cloned());
        pods_by_node.values_mut().for_each(|uids| uids.sort());
        reached.extend(pods_by_node.values().flatten().chain(&orphans).chain(&self.others.orphans).cloned());
        reached.extend(interest.queued.into_values().chain(interest.in_progress.into_values()).flatten());
        (self.others.orphans, self.others.pods_by_node) = (orphans, pods_by_node);
        self.notice(is_first);
        reached
    }

    /// What a list has just failed to show is kept for one more round, and nothing is made of it.
    fn replace_resources(&mut self, resources: Vec<Resource>, listed: &Listed) -> Vec<String> {
        let new: HashSet<&str> = resources.iter().map(|resource| &*resource.metadata.uid).collect();
        let has_just_failed = |kind: &str| self.context.listed.covers(kind) && !listed.covers(kind);
        let has_left = |old: &&Resource| {
            old.api.kind.parse::<Kind>().is_err()
                && !new.contains(&*old.metadata.uid)
                && !has_just_failed(&old.api.kind)
        };
        let mut reached: Vec<String> = self.others().filter(has_left).map(|old| old.metadata.uid.clone()).collect();
        reached.iter().for_each(|uid| self.take_out_other(uid));
        resources.into_iter().for_each(|resource| drop(self.put_other(resource)));
        reached.extend(self.others.by_name.values().cloned());
        reached
    }

    /// The watch is never behind these lists for long, so a Pod that it has filed is left as it is.
    fn replace_pods(&mut self, pods: impl Iterator<Item = Box<Pod>>, interest: &Interest) -> Vec<String> {
        let before = std::mem::take(&mut self.others.wanted_pods);
        for pod in pods {
            if interest.wants_pod(&pod, &self.context.listed) {
                let is_new = !self.keys_by_pod.contains_key(&pod.metadata.uid);
                self.others.wanted_pods.insert(pod.metadata.uid.clone());
                if is_new && !pod.is_judged() {
                    self.file(Object::Pod(pod));
                }
            }
        }
        for uid in before.difference(&self.others.wanted_pods).cloned().collect::<Vec<_>>() {
            if self.pod(&uid).is_some_and(|pod| !pod.is_judged()) {
                self.take_out(Kind::Pod, &uid).inspect(|key| self.prune(key));
            }
        }
        before.union(&self.others.wanted_pods).cloned().collect()
    }

    fn notice(&mut self, is_first: bool) {
        let Some(began) = self.context.listed.began.filter(|_| self.context.repeats_inventory) else { return };
        let now = if is_first { shifted(began, -BEFORE_START_SECONDS) } else { began };
        let released =
            self.others().filter(|it| matches!(&it.detail, Detail::Volume(volume) if volume.awaits_deletion()));
        let unschedulable = self.context.nodes().filter(|node| node.is_unschedulable()).map(|node| &node.metadata.uid);
        let uids = released.map(|volume| &volume.metadata.uid).chain(unschedulable).chain(&self.others.orphans);
        self.others.noticed = uids.map(|uid| (uid.clone(), self.noticed_at(uid).unwrap_or(now))).collect();
    }
}

fn unlink(links: &mut BTreeSet<(String, String)>, old: impl IntoIterator<Item = (String, String)>) {
    for link in old {
        links.remove(&link);
    }
}

fn is_starting(pod: &Pod) -> bool {
    pod.status.phase == Phase::Pending && pod.is_on_node()
}

fn name_of(resource: &Resource) -> [String; 3] {
    [&resource.api.kind, &resource.metadata.namespace, &resource.metadata.name].map(String::clone)
}

fn attachment_link(resource: &Resource) -> Option<(String, String)> {
    let Detail::Attachment(attachment) = &resource.detail else { return None };
    resource.is_suspect().then(|| (attachment.volume.clone(), resource.metadata.uid.clone()))
}

fn queue_links(resource: &Resource) -> impl Iterator<Item = (String, String)> {
    owner_links(&resource.metadata, "").filter(|_| resource.is(KUEUE_WORKLOAD) || resource.is(POD_GROUP))
}

fn with_owners(object: &Meta) -> Vec<String> {
    [&object.uid].into_iter().chain(object.owner_references.iter().map(|owner| &owner.uid)).cloned().collect()
}
