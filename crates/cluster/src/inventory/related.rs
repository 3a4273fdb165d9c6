//! The second half of a round: what the objects that may be stuck own, wait on or report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use chrono::TimeDelta;
use futures::{StreamExt, stream};
use kube::api::ListParams;
use unstick_core::cause::Cause;
use unstick_core::criteria::Criteria;
use unstick_core::finding::BlindSpot;
use unstick_core::index::Index;
use unstick_core::inventory::{Interest, Inventory, Unlisted};
use unstick_core::time::Time;
use unstick_core::view::detail::{
    ATTACHMENT, BUDGET, CONTROLLER_KINDS, DEFINITION, KUEUE_WORKLOAD, POD_GROUP, SERVICE, VOLUME,
};
use unstick_core::view::{ApiResource, Event, Kind, Object, Pod, Resource};

use super::follow::Followed;
use super::{AT_ONCE, Item, Lists, PARTIAL, partial};
use crate::pages::{Collection, Form};
use crate::{Error, Reader};

/// Most deletions and starts are over by then, so nothing more is read for a younger one.
const ORDINARY_WAIT: TimeDelta = TimeDelta::minutes(1);

/// What the watched objects call for, taken from the index so that it need not stay locked.
pub struct Wanted {
    interest: Interest,
    overdue_before: Time,
    /// By UID. One that has not changed is not read again.
    known: HashMap<String, Resource>,
}

#[non_exhaustive]
pub struct Round {
    pub inventory: Inventory,
    pub healthy_pods: Vec<Pod>,
    pub blind_spots: Vec<BlindSpot>,
    /// The number of objects in scope, for each kind that has any.
    pub counts: BTreeMap<String, usize>,
    pub(crate) followed: Vec<Followed>,
}

impl Round {
    pub(crate) fn empty(began: Time) -> Self {
        let mut inventory = Inventory::default();
        inventory.listed.began = Some(began);
        Self {
            inventory,
            healthy_pods: Vec::new(),
            blind_spots: Vec::new(),
            counts: BTreeMap::new(),
            followed: Vec::new(),
        }
    }

    /// For one that has failed as a whole.
    pub fn blind_spot(error: &Error) -> BlindSpot {
        BlindSpot { kind: "*".to_owned(), object: None, reason: error.to_string() }
    }
}

impl Lists {
    pub fn ask(&mut self, index: &Index, criteria: &Criteria, now: Time) -> Wanted {
        index.add_watched_to(&mut self.listed);
        let threshold = TimeDelta::from_std(criteria.stuck_after.of(&Cause::ForeignFinalizer)).unwrap_or(ORDINARY_WAIT);
        let overdue_before = now - threshold.min(ORDINARY_WAIT);
        let known = index.others().map(|resource| (resource.metadata.uid.clone(), resource.clone())).collect();
        let mut interest = index.interest(overdue_before);
        // Only a collector's standing risks need them, and a webhook's Service can be outside any narrower scope.
        interest.webhook_services.retain(|_| index.context.repeats_inventory && self.namespaces == [""]);
        Wanted { interest, overdue_before, known }
    }

    /// It fails if Pods or events cannot be listed for the moment, since their absence would mislead.
    pub async fn complete(mut self, reader: &Reader, wanted: Wanted) -> Result<Round, Error> {
        let Wanted { mut interest, overdue_before, known } = wanted;
        let mut resources: Vec<Resource> =
            self.lists.iter_mut().flat_map(|list| std::mem::take(&mut list.kept)).collect();
        for resource in resources.iter().filter(|resource| resource.metadata.is_deleting()) {
            interest.note_deleted(&resource.api.kind, &resource.metadata);
        }
        let dependents = self.dependents(reader, &interest).await;
        let orphans =
            dependents.iter().map(|it| &it.metadata).filter(|it| self.listed.is_orphan(it) && !it.namespace.is_empty());
        interest.pod_namespaces.extend(orphans.map(|orphan| orphan.namespace.clone()));
        resources.extend(dependents);
        resources.extend(self.queue_entries(reader, &interest).await);
        resources.extend(self.healthy_attachments(reader, &resources).await);

        let mut budgets = self.budgets(reader, &interest).await;
        let healthy_pods = self.pods(reader, &interest, !budgets.is_empty()).await?;
        let on_unschedulable_nodes =
            || healthy_pods.iter().filter(|pod| interest.unschedulable_nodes.contains_key(&pod.spec.node_name));
        budgets.retain(|budget| on_unschedulable_nodes().any(|pod| budget.selects(pod)));
        let protected = on_unschedulable_nodes().filter(|pod| budgets.iter().any(|budget| budget.selects(pod)));
        let workloads = protected.filter_map(|pod| pod.metadata.deployment()).chain(interest.workloads.clone());
        let mut named: BTreeSet<[String; 3]> = workloads.map(|it| [it.kind, it.namespace, it.name]).collect();
        let unconvertible = self.listed.unlisted.values().filter(|(_, why)| *why == Unlisted::ConversionFailed);
        named.extend(
            unconvertible
                .map(|(api, _)| [DEFINITION.to_owned(), String::new(), format!("{}.{}", api.plural, api.group)]),
        );
        named.extend(interest.webhook_services.iter().map(|(at, name)| [SERVICE.to_owned(), at.clone(), name.clone()]));
        resources.extend(budgets);

        let mut resources = without_outdated(resources, known, overdue_before, &mut named);
        resources.extend(self.get_each(reader, named).await);
        resources.retain(|resource| self.listed.kinds.contains_key(&resource.api.kind));
        let events = self.events(reader, &interest).await?;

        let mut counts = BTreeMap::new();
        for list in self.lists.iter().filter(|list| list.count > 0) {
            *counts.entry(list.collection.api.kind.clone()).or_default() += list.count;
        }
        let followed =
            Followed::among(self.lists.iter().map(|list| (&list.collection, &list.resource_version)), &resources);
        let (blind_spots, mut inventory) = (self.blind_spots(), Inventory::default());
        (inventory.listed, inventory.resources, inventory.events) = (self.listed, resources, events);
        Ok(Round { inventory, healthy_pods, blind_spots, counts, followed })
    }

    /// Lists once more each kind that names an owner which is gone, or which waits for its dependents.
    async fn dependents(&mut self, reader: &Reader, interest: &Interest) -> Vec<Resource> {
        let matters = |kind: &String, owner: &u64| {
            interest.deleted_owners.contains(owner)
                || (self.listed.kinds.contains_key(kind) && !self.listed.uids.has(*owner))
        };
        let has_any = |owners: &HashMap<String, Vec<u64>>| {
            owners.iter().any(|(kind, all)| all.iter().any(|it| matters(kind, it)))
        };
        let again: Vec<Collection> =
            self.lists.iter().filter(|list| has_any(&list.owners)).map(|list| list.collection.clone()).collect();
        let mut found = Vec::new();
        for collection in again {
            let is_wanted = |json: &str| {
                let item = serde_json::from_str::<Item>(json);
                item.is_ok_and(|Item { metadata }| !metadata.is_deleting() && interest.wants(&metadata, &self.listed))
            };
            let take = |json: &str| found.extend(is_wanted(json).then(|| partial(&collection, json)));
            if let Err(error) = collection.list(reader, Form::Metadata, ListParams::default(), take).await {
                self.fail(&collection.api, error);
            }
        }
        found
    }

    async fn queue_entries(&mut self, reader: &Reader, interest: &Interest) -> Vec<Resource> {
        let mut entries = Vec::new();
        for kind in [KUEUE_WORKLOAD, POD_GROUP] {
            for (namespace, uids) in &interest.queued {
                let is_wanted =
                    |entry: &Resource| entry.metadata.owner_references.iter().any(|it| uids.contains(&it.uid));
                entries.extend(self.read_all(reader, kind, namespace, is_wanted).await);
            }
        }
        entries
    }

    /// Those of the volumes that are being deleted.
    async fn healthy_attachments(&mut self, reader: &Reader, resources: &[Resource]) -> Vec<Resource> {
        let deleted = resources.iter().filter(|it| it.api.kind == VOLUME && it.metadata.is_deleting());
        let names: BTreeSet<&String> = deleted.map(|volume| &volume.metadata.name).collect();
        let is_wanted = |it: &Resource| !it.is_suspect() && it.attached_volume().is_some_and(|it| names.contains(it));
        if names.is_empty() { Vec::new() } else { self.read_all(reader, ATTACHMENT, "", is_wanted).await }
    }

    async fn budgets(&mut self, reader: &Reader, interest: &Interest) -> Vec<Resource> {
        let mut budgets = Vec::new();
        for namespace in self.namespaces.clone().iter().filter(|_| !interest.unschedulable_nodes.is_empty()) {
            budgets.extend(self.read_all(reader, BUDGET, namespace, |_| true).await);
        }
        budgets
    }

    async fn read_all(
        &mut self,
        reader: &Reader,
        kind: &str,
        namespace: &str,
        keep: impl Fn(&Resource) -> bool,
    ) -> Vec<Resource> {
        let Some(api) = self.listed.kinds.get(kind).cloned() else { return Vec::new() };
        let read = Collection::new(api.clone(), namespace).read(reader, ListParams::default(), keep).await;
        read.map_err(|error| self.fail(&api, error)).unwrap_or_default()
    }

    async fn pods(&self, reader: &Reader, interest: &Interest, has_budgets: bool) -> Result<Vec<Pod>, Error> {
        let mut lists = Vec::new();
        for (node, _) in interest.unschedulable_nodes.iter().filter(|(_, is_deleting)| has_budgets || **is_deleting) {
            // Only the API server's cache has an index by Node. Storage would read every Pod.
            let options = ListParams::default().fields(&format!("spec.nodeName={node}")).match_any();
            lists.extend(self.namespaces.iter().map(|namespace| (namespace, options.clone())));
        }
        lists.extend(interest.pod_namespaces.iter().map(|namespace| (namespace, ListParams::default())));
        let mut pods = Vec::new();
        for (namespace, options) in lists {
            let take = |json: &str| match Object::from_json(Kind::Pod, json) {
                Object::Pod(pod) if interest.wants_pod(&pod, &self.listed) => pods.push(*pod),
                _ => {}
            };
            unless_refused(Collection::new(Kind::Pod, namespace).list(reader, Form::Whole, options, take).await)?;
        }
        Ok(pods)
    }

    async fn events(&self, reader: &Reader, interest: &Interest) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        for (namespace, uids) in &interest.in_progress {
            let take = |json: &str| match Object::from_json(Kind::Event, json) {
                Object::Event(event) if uids.contains(&event.involved_object.uid) => events.push(*event),
                _ => {}
            };
            let options = ListParams::default().fields("type=Normal");
            unless_refused(Collection::new(Kind::Event, namespace).list(reader, Form::Whole, options, take).await)?;
        }
        Ok(events)
    }

    /// Each is a kind, a namespace and a name.
    async fn get_each(&mut self, reader: &Reader, named: BTreeSet<[String; 3]>) -> Vec<Resource> {
        let with_api =
            |[kind, namespace, name]: [String; 3]| Some((self.listed.kinds.get(&kind)?.clone(), namespace, name));
        let named: Vec<(Arc<ApiResource>, String, String)> = named.into_iter().filter_map(with_api).collect();
        let get = |(api, namespace, name): (Arc<ApiResource>, String, String)| async move {
            let found = reader.get_resource(&api, &namespace, &name).await;
            (found.map(|found| found.map(|(resource, _)| resource)), api)
        };
        let mut resources = Vec::new();
        for (answer, api) in stream::iter(named).map(get).buffered(AT_ONCE).collect::<Vec<_>>().await {
            match answer {
                Ok(found) => resources.extend(found),
                Err(error) => self.fail(&api, error),
            }
        }
        resources
    }
}

/// Moves into `to_read` those whose metadata is not enough, and that have changed since they were last read whole.
fn without_outdated(
    resources: Vec<Resource>,
    mut known: HashMap<String, Resource>,
    overdue_before: Time,
    to_read: &mut BTreeSet<[String; 3]>,
) -> Vec<Resource> {
    let as_it_is = |resource: Resource| {
        let (kind, metadata) = (&resource.api.kind, &resource.metadata);
        let is_needed = metadata.deletion_timestamp.is_some_and(|time| time <= overdue_before)
            || CONTROLLER_KINDS.contains(&&**kind);
        let Some(version) = metadata.resource_version.strip_prefix(PARTIAL).filter(|_| is_needed) else {
            return Some(resource);
        };
        let unchanged = known.remove(&metadata.uid).filter(|old| old.metadata.resource_version == version);
        to_read.extend(unchanged.is_none().then(|| [kind, &metadata.namespace, &metadata.name].map(String::clone)));
        unchanged
    };
    resources.into_iter().filter_map(as_it_is).collect()
}

/// A refusal is already a blind spot of the kind's watch.
fn unless_refused(listed: Result<String, Error>) -> Result<(), Error> {
    listed.map(drop).or_else(|error| if error.code() == Some(403) { Ok(()) } else { Err(error) })
}
