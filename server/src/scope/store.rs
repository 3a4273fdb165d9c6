use std::collections::BTreeMap;

use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_analysis::wording::some;
use unstick_core::api::ClusterSelector;
use uuid::Uuid;

use super::domain::{ClusterRef, Scope};
use crate::error::{Error, ErrorKind, Result};
use crate::input::check_cluster_labels;

type Labels = Json<BTreeMap<String, String>>;

struct Row {
    id: Uuid,
    name: String,
    labels: Labels,
}

fn clusters(rows: Vec<Row>) -> Vec<ClusterRef> {
    rows.into_iter().map(|Row { id, name, labels }| ClusterRef { id, name, labels: labels.0 }).collect()
}

/// A rename waits for what is about to store these names.
async fn hold_names(database: &mut PgConnection, selector: &ClusterSelector) -> sqlx::Result<()> {
    let names = Vec::from_iter(selector.names.iter().flatten().cloned());
    sqlx::query!("SELECT FROM clusters WHERE name = ANY ($1) ORDER BY id FOR KEY SHARE", &names)
        .execute(database)
        .await
        .map(drop)
}

impl ClusterRef {
    pub async fn with_ids(database: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Vec<Self>> {
        sqlx::query_as!(Row, r#"SELECT id, name, labels AS "labels: _" FROM clusters WHERE id = ANY ($1)"#, ids)
            .fetch_all(database)
            .await
            .map(clusters)
    }

    pub async fn selected_by(database: &mut PgConnection, selector: &ClusterSelector) -> sqlx::Result<Vec<Self>> {
        // Given apart, they are looked up in an index.
        let names = selector.names.clone().map(Vec::from_iter);
        sqlx::query_as!(
            Row,
            r#"SELECT id, name, labels AS "labels: _" FROM clusters
               WHERE ($2::text[] IS NULL OR name = ANY ($2)) AND selects($1, name, labels)"#,
            json!(selector),
            names.as_deref(),
        )
        .fetch_all(database)
        .await
        .map(clusters)
    }
}

impl Scope {
    pub async fn load(pool: &PgPool, selector: ClusterSelector) -> sqlx::Result<Self> {
        if selector.is_whole_fleet() {
            return Ok(Self::default());
        }
        let clusters = ClusterRef::selected_by(&mut *pool.acquire().await?, &selector).await?;
        Ok(Self::new(selector, clusters))
    }

    /// Its clusters, less the retired.
    pub async fn clusters_in_use(&self, database: &mut PgConnection) -> sqlx::Result<Vec<ClusterRef>> {
        sqlx::query_as!(
            Row,
            r#"SELECT id, name, labels AS "labels: _" FROM clusters
               WHERE retired_at IS NULL AND ($1::uuid[] IS NULL OR id = ANY ($1)) ORDER BY name"#,
            self.ids(),
        )
        .fetch_all(database)
        .await
        .map(clusters)
    }

    /// Names the clusters that the selector misses only because their labels have run together.
    pub async fn missed_by(
        &self,
        database: &mut PgConnection,
        selector: &ClusterSelector,
    ) -> sqlx::Result<Option<String>> {
        // Labels that have run together hold a `=`, which is far quicker to look for.
        let missed = sqlx::query_scalar!(
            "SELECT name FROM clusters WHERE CASE WHEN $3 OR strpos(labels::text, '=') > 0
                                                  THEN NOT selects($1, name, labels) AND loosely_selects($1, name, labels) END
             AND retired_at IS NULL AND ($2::uuid[] IS NULL OR id = ANY ($2)) ORDER BY name",
            json!(selector),
            self.ids(),
            json!(selector).to_string().contains('='),
        )
        .fetch_all(database)
        .await?;
        let names = some(&missed, 3);
        Ok((!missed.is_empty())
            .then(|| format!("it misses {names}, where several labels are stored as one; set them apart")))
    }

    /// Refuses a selector that is malformed, or that names a cluster which the caller does not know.
    pub async fn check(&self, database: &mut PgConnection, field: &str, selector: &ClusterSelector) -> Result<()> {
        check_cluster_labels(&format!("{field}.labels"), &selector.labels, &BTreeMap::new())?;
        let Some(names) = &selector.names else { return Ok(()) };
        if names.is_empty() {
            return Err(Error::invalid(format!("{field}.names: the list is empty; leave it out to mean any name")));
        }
        hold_names(database, selector).await?;

        let known =
            ClusterRef::selected_by(database, &ClusterSelector::named(names.iter().map(String::as_str))).await?;
        for name in names {
            let problem = match known.iter().find(|cluster| cluster.name == *name && self.has(cluster.id)) {
                None => format!("no cluster is named {name:?}"),
                Some(cluster) if cluster.is_in(selector) => continue,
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
    ) -> Result<Vec<ClusterRef>> {
        self.check(database, field, selector).await?;
        let asked = selector.clone();
        self.confine(selector);
        if selector.names != asked.names {
            hold_names(database, selector).await?;
        }
        let mut clusters = ClusterRef::selected_by(database, &asked).await?;
        clusters.retain(|cluster| self.has(cluster.id));
        if clusters.iter().any(|cluster| !cluster.is_in(selector)) {
            return Err(Error::new(ErrorKind::Unavailable, "a cluster in your scope has just changed; try again"));
        }
        if clusters.is_empty() && !selector.is_whole_fleet() {
            let missed = self.missed_by(database, selector).await?.map(|missed| format!(": {missed}"));
            return Err(Error::invalid(format!("{field}: it selects no cluster{}", missed.unwrap_or_default())));
        }
        Ok(clusters)
    }
}
