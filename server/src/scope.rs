//! Which clusters a caller can see, and which ones a selector in a request means.

use std::collections::BTreeMap;

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{ClusterSelector, parse_labels};
use uuid::Uuid;

use crate::http::{Error, Result, check_line};

const MAX_LABELS: usize = 64;

/// To a principal, a cluster outside its scope does not exist.
#[derive(Clone, Default)]
pub struct Scope {
    selector: ClusterSelector,
    /// Names by id. `None` for the whole fleet.
    clusters: Option<BTreeMap<Uuid, String>>,
}

/// A cluster as selectors see it.
#[derive(Clone, sqlx::FromRow)]
pub struct Place {
    pub id: Uuid,
    pub name: String,
    #[sqlx(json)]
    pub labels: BTreeMap<String, String>,
}

impl Place {
    pub async fn with_ids(database: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Vec<Self>> {
        sqlx::query_as("SELECT id, name, labels FROM clusters WHERE id = ANY ($1)").bind(ids).fetch_all(database).await
    }

    pub async fn selected_by(database: &mut PgConnection, selector: &ClusterSelector) -> sqlx::Result<Vec<Self>> {
        let query = sqlx::query_as("SELECT id, name, labels FROM clusters WHERE selects($1, name, labels)");
        query.bind(Json(selector)).fetch_all(database).await
    }

    pub fn is_in(&self, selector: &ClusterSelector) -> bool {
        selector.selects(&self.name, &self.labels)
    }
}

impl Scope {
    pub async fn load(pool: &PgPool, selector: ClusterSelector) -> sqlx::Result<Self> {
        if selector.is_whole_fleet() {
            return Ok(Self::default());
        }
        let places = Place::selected_by(&mut *pool.acquire().await?, &selector).await?;
        Ok(Self { selector, clusters: Some(places.into_iter().map(|place| (place.id, place.name)).collect()) })
    }

    /// `None` for the whole fleet, which a listing takes as no filter.
    pub fn ids(&self) -> Option<Vec<Uuid>> {
        self.clusters.as_ref().map(|clusters| clusters.keys().copied().collect())
    }

    pub fn is_whole_fleet(&self) -> bool {
        self.clusters.is_none()
    }

    pub fn has(&self, cluster: Uuid) -> bool {
        self.clusters.as_ref().is_none_or(|clusters| clusters.contains_key(&cluster))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.clusters.as_ref().is_none_or(|clusters| clusters.values().any(|own| own == name))
    }

    /// To decide about something, one must answer for every cluster that it reaches.
    pub fn check_covers(&self, what: &str, clusters: impl IntoIterator<Item = Uuid>) -> Result<()> {
        match clusters.into_iter().filter(|cluster| !self.has(*cluster)).count() {
            0 => Ok(()),
            count => Err(Error::forbidden(format!("the {what} reaches clusters outside your scope ({count} of them)"))),
        }
    }

    pub fn hide_other_names(&self, selector: &mut ClusterSelector) {
        selector.names.iter_mut().for_each(|names| names.retain(|name| self.has_name(name)));
    }

    /// Refuses a selector that is malformed, or that names a cluster which the caller does not know.
    pub async fn check(&self, database: &mut PgConnection, field: &str, selector: &ClusterSelector) -> Result<()> {
        check_labels(&format!("{field}.labels"), &selector.labels)?;
        let Some(names) = &selector.names else { return Ok(()) };
        if names.is_empty() {
            return Err(Error::invalid(format!("{field}.names: the list is empty; leave it out to mean any name")));
        }
        let known = Place::selected_by(database, &ClusterSelector::named(names.iter().map(String::as_str))).await?;
        for name in names {
            let problem = match known.iter().find(|place| place.name == *name && self.has(place.id)) {
                None => format!("no cluster is named {name:?}"),
                Some(place) if place.is_in(selector) => continue,
                Some(_) => format!("{name:?} lacks the labels, and a cluster must have both; give names or labels"),
            };
            return Err(Error::invalid(format!("{field}.names: {problem}")));
        }
        Ok(())
    }

    /// Narrows a selector to the caller's scope, for good, and returns the clusters that it now selects.
    /// One that selects none is refused, since a mistyped label must not pass for a freeze or a policy.
    pub async fn narrow(
        &self,
        database: &mut PgConnection,
        field: &str,
        selector: &mut ClusterSelector,
    ) -> Result<Vec<Place>> {
        self.check(database, field, selector).await?;
        let mut places = Place::selected_by(database, selector).await?;
        places.retain(|place| self.has(place.id));
        selector.names = selector.names.take().or_else(|| self.selector.names.clone());
        selector.labels.extend(self.selector.labels.clone());
        match places.is_empty() && !selector.is_whole_fleet() {
            true => Err(Error::invalid(format!("{field}: it selects no cluster"))),
            false => Ok(places),
        }
    }
}

pub fn check_labels(field: &str, labels: &BTreeMap<String, String>) -> Result<()> {
    if labels.len() > MAX_LABELS {
        return Err(Error::invalid(format!("{field}: expected at most {MAX_LABELS}")));
    }
    for (key, value) in labels {
        check_line(field, key, 200)?;
        if !value.is_empty() {
            check_line(&format!("{field}.{key}"), value, 200)?;
        }
    }
    Ok(())
}

/// The query parameter `label`.
pub fn label_filter(text: Option<String>) -> Result<Option<Json<BTreeMap<String, String>>>> {
    let wrong = |problem| Error::malformed(format!("query parameter label: {problem}; try label=env=prod,region=eu"));
    text.map(|text| parse_labels(&text).map(Json).map_err(wrong)).transpose()
}
