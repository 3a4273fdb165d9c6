use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use unstick_core::api::{ClusterSelector, ObjectSelector};
use unstick_core::finding::ObjectRef;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::input::check_objects;

/// To a principal, a cluster or an object outside its scope does not exist.
#[derive(Clone, Default)]
pub struct Scope {
    selector: ClusterSelector,
    /// Sorted. Empty for the whole fleet.
    ids: Vec<Uuid>,
    names: BTreeSet<String>,
    objects: ObjectSelector,
}

/// Whose an object is. The default is nobody's in particular, and is in no limited scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub namespace: String,
    pub team: Option<String>,
}

impl Owner {
    pub fn of(object: &ObjectRef, team: &Option<String>) -> Self {
        Self { namespace: object.home().to_owned(), team: team.clone() }
    }

    pub fn is_in(&self, selector: &ObjectSelector) -> bool {
        selector.selects(&self.namespace, self.team.as_deref())
    }
}

/// `None` for all, which a query takes as no filter.
pub fn as_filter(objects: &ObjectSelector) -> Option<Value> {
    (!objects.is_all()).then(|| json!(objects))
}

/// A cluster as selectors see it.
#[derive(Clone, Debug)]
pub struct ClusterRef {
    pub id: Uuid,
    pub name: String,
    pub labels: BTreeMap<String, String>,
}

impl ClusterRef {
    pub fn is_in(&self, selector: &ClusterSelector) -> bool {
        selector.selects(&self.name, &self.labels)
    }
}

impl Scope {
    /// `clusters` are those that the selector selects.
    pub fn new(selector: ClusterSelector, clusters: Vec<ClusterRef>) -> Self {
        let (mut ids, names): (Vec<_>, _) = clusters.into_iter().map(|cluster| (cluster.id, cluster.name)).unzip();
        ids.sort();
        Self { selector, ids, names, objects: ObjectSelector::default() }
    }

    /// Only those of its objects that the selector selects too.
    pub fn narrowed(&self, selector: &ObjectSelector) -> Self {
        let both = |own: &Option<BTreeSet<String>>, other: &Option<BTreeSet<String>>| match (own, other) {
            (Some(own), Some(other)) => Some(own & other),
            _ => own.clone().or(other.clone()),
        };
        let ObjectSelector { namespaces, teams } = &self.objects;
        let objects =
            ObjectSelector { namespaces: both(namespaces, &selector.namespaces), teams: both(teams, &selector.teams) };
        Self { objects, ..self.clone() }
    }

    /// It has only some namespaces or teams.
    pub fn is_limited(&self) -> bool {
        !self.objects.is_all()
    }

    pub fn objects(&self) -> Option<Value> {
        as_filter(&self.objects)
    }

    pub fn object_selector(&self) -> &ObjectSelector {
        &self.objects
    }

    pub fn has_object(&self, owner: &Owner) -> bool {
        owner.is_in(&self.objects)
    }

    pub fn has_team(&self, team: &str) -> bool {
        self.objects.teams.as_ref().is_some_and(|teams| teams.contains(team))
    }

    pub fn has_everything(&self) -> bool {
        self.is_whole_fleet() && !self.is_limited()
    }

    /// `what` is plural.
    pub fn check_unlimited(&self, what: &str) -> Result<()> {
        match self.is_limited() {
            true => {
                Err(Error::forbidden(format!("{what} cover whole clusters, and you are limited to {}", self.objects)))
            }
            false => Ok(()),
        }
    }

    /// What a report or a schedule covers: the objects asked for, of which none may lie outside this scope.
    pub fn confine_objects(&self, asked: &ObjectSelector) -> Result<ObjectSelector> {
        check_objects("", asked)?;
        let own = self.narrowed(asked).objects;
        let fields = [("namespaces", &asked.namespaces, &own.namespaces), ("teams", &asked.teams, &own.teams)];
        match fields.iter().find(|(_, asked, own)| asked.is_some() && asked != own) {
            Some((field, ..)) => Err(Error::invalid(format!("{field}: you are limited to {}", self.objects))),
            None => Ok(own),
        }
    }

    /// `None` for the whole fleet, which a query takes as no filter.
    pub fn ids(&self) -> Option<&[Uuid]> {
        (!self.is_whole_fleet()).then_some(&self.ids)
    }

    pub fn is_whole_fleet(&self) -> bool {
        self.selector.is_whole_fleet()
    }

    pub fn has(&self, cluster: Uuid) -> bool {
        self.is_whole_fleet() || self.ids.binary_search(&cluster).is_ok()
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.is_whole_fleet() || self.names.contains(name)
    }

    /// To decide about something, one must answer for every cluster that it reaches.
    pub fn check_has_all(&self, what: &str, clusters: impl IntoIterator<Item = Uuid>) -> Result<()> {
        match clusters.into_iter().all(|cluster| self.has(cluster)) {
            true => Ok(()),
            false => Err(Error::forbidden(format!("the {what} reaches clusters outside your scope"))),
        }
    }

    /// The names that the caller may read in a selector, as a JSON array. `None` for any.
    pub fn known_names(&self) -> Option<Value> {
        let names = self.names.iter().chain(self.selector.names.iter().flatten());
        (!self.is_whole_fleet()).then(|| json!(Vec::from_iter(names)))
    }

    /// JSON that every selector contains, by SQL's `@>`, once it has been narrowed to this scope. `None` for any.
    pub fn mark(&self) -> Option<Value> {
        let names = self.selector.names.as_ref().map(|_| Default::default());
        (!self.is_whole_fleet()).then(|| json!(ClusterSelector { names, labels: self.selector.labels.clone() }))
    }

    pub fn hide_other_names(&self, selector: &mut ClusterSelector) {
        selector.names.iter_mut().for_each(|names| names.retain(|name| self.has_name(name)));
    }

    /// Keeps a selector within this scope, whichever clusters come to match it later.
    pub fn confine(&self, selector: &mut ClusterSelector) {
        selector.names = selector.names.take().or_else(|| self.selector.names.clone());
        selector.labels.extend(self.selector.labels.clone());
    }
}
