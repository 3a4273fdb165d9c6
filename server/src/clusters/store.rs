pub mod enrolment;
pub mod renaming;
pub mod retirement;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use sqlx::PgPool;
use unstick_core::api::{Cluster, ClusterState, NewCluster, Page, WithToken, label_warnings, labels_text};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::access::domain::Person;
use crate::access::store::tokens::{self, Holder};
use crate::collectors::store::lock_cluster;
use crate::database::error::if_duplicate;
use crate::database::list::{Connectable, List, Rows};
use crate::digest::sha256;
use crate::error::{Error, ErrorKind, Result};
use crate::events::domain::Entry;
use crate::events::store::Transaction;
use crate::filters::domain::SharedFilters;
use crate::input::{Precondition, check_cluster_labels, check_line};
use crate::paging::Paging;
use crate::scope::domain::{Owner, Scope};
use crate::secret::new_token;

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "the shared filters are listed for the document, and read through a SharedFilters")]
pub struct ClusterFilters {
    pub state: Option<ClusterState>,
    /// True for `live`, and false for `new`, `stale` and `blind`.
    pub watched: Option<bool>,
    /// One cluster's name.
    pub cluster: Option<String>,
    /// Part of a name.
    pub search: Option<String>,
    /// Its control plane's: minors or patches between commas, such as `1.22` or `v1.22.4`.
    pub minor: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    pub label: Option<String>,
    /// With true, `minor` can be that of its kubelets too.
    pub kubelets: Option<bool>,
    /// Without it, the newest come first.
    #[param(inline)]
    pub sort: Option<ClusterOrder>,
}

/// The oldest version comes first, and the most incidents.
#[derive(Clone, Copy, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ClusterOrder {
    Name,
    Version,
    OpenIncidents,
}

fn select(scope: &Scope, filters: &ClusterFilters, shared: &SharedFilters, rows: Rows) -> List<Cluster> {
    let names = shared.names();
    rows.of(sqlx::query_scalar!(
        r#"SELECT jsonb_build_array(
               '{"allow": [], "blind_spots": [], "retention_min_age": "never"}' || c.status || to_jsonb(c)
                   || to_jsonb(s)
               || jsonb_build_object('frozen', (SELECT reason FROM frozen_clusters z WHERE z.id = c.id LIMIT 1),
                      'token_reused_at', CASE WHEN token_reused_at > now() - interval '1 day' THEN token_reused_at END,
                      'kubelet_versions', kubelet_versions(c.id), 'truncated_findings', c.truncated,
                      'link_warnings', array_remove(ARRAY[
                          CASE WHEN c.truncated > 0 THEN format(
                              'its findings are truncated, and no list has %s of them: %s', c.truncated,
                              coalesce(CASE WHEN $11::jsonb IS NULL THEN c.status #>> '{link,refusal}' END,
                                       'the cluster is at a limit, or their reports were refused')) END,
                          CASE WHEN s.state = 'live' AND c.status #> '{link,is_stream_silent}' = 'true' THEN
                              'its collector hears no signals, so remedies start late; '
                              || 'a proxy before the server must not buffer text/event-stream' END], NULL),
                      'open_incidents', (SELECT count(*) FROM incidents_for($11, true)
                                         WHERE cluster_id = c.id AND state = 'open')),
               c.id) AS "row!: _"
           FROM clusters c, LATERAL (SELECT state_of(c) AS state) s
           WHERE ($4::uuid[] IS NULL OR c.id = ANY ($4)) AND ($5::text IS NULL OR s.state = $5)
             AND ($6::boolean IS NULL OR s.state <> 'retired' AND (s.state = 'live') = $6)
             AND ($7::text[] IS NULL OR c.name = ANY ($7))
             AND ($8::text IS NULL OR strpos(lower(c.name), lower($8)) > 0)
             AND ($9::jsonb IS NULL OR c.labels @> $9)
             AND ($10::text[] IS NULL OR NOT ($12 AND s.state = 'retired') AND EXISTS (
                     SELECT FROM unnest(CASE WHEN $12 THEN kubelet_versions(c.id) END
                                        || (c.status ->> 'kubernetes_version')) version,
                                 unnest(ARRAY['\d+\.\d+', '\d+\.\d+\.\d+']) form
                     WHERE substring(version FROM form) = ANY ($10)))
             AND ($1::uuid IS NULL OR c.id = $1)
             AND ($2::uuid IS NULL OR CASE WHEN $13::text IS NULL THEN c.id < $2 ELSE (sort_key(c, $13, $11), c.name) > (
                     SELECT sort_key(last, $13, $11), name FROM clusters last
                     WHERE id = $2 AND ($4 IS NULL OR id = ANY ($4))) END)
           ORDER BY CASE WHEN $13 IS NOT NULL THEN sort_key(c, $13, $11) END, CASE WHEN $13 IS NOT NULL THEN c.name END,
                    c.id DESC LIMIT $3"#,
        rows.only,
        rows.before,
        rows.limit,
        scope.ids(),
        filters.state.map(|state| state.to_string()),
        filters.watched,
        names.as_deref(),
        filters.search,
        shared.labels(),
        shared.versions.as_deref(),
        scope.objects(),
        filters.kubelets == Some(true),
        filters.sort.map(|order| order.to_string()),
    ))
}

pub async fn one(database: impl Connectable<'_>, scope: &Scope, id: Uuid) -> Result<Cluster> {
    let mut cluster = select(scope, &ClusterFilters::default(), &SharedFilters::default(), Rows::one(id))
        .one(database, "cluster")
        .await?;
    present(scope, &mut cluster);
    Ok(cluster)
}

pub async fn list(
    pool: &PgPool,
    scope: &Scope,
    filters: &ClusterFilters,
    shared: &SharedFilters,
    paging: &Paging,
) -> Result<Page<Cluster>> {
    let mut page = select(scope, filters, shared, Rows::page(paging)?).page(pool, paging).await?;
    page.items.iter_mut().for_each(|cluster| present(scope, cluster));
    Ok(page)
}

fn present(scope: &Scope, cluster: &mut Cluster) {
    // The team of an object that could not be read is not known.
    for spot in cluster.blind_spots.iter_mut().filter(|_| scope.is_limited()) {
        if spot.object.as_ref().is_none_or(|object| !scope.has_object(&Owner::of(object, &None))) {
            (spot.object, spot.reason) = (None, "some or all of them cannot be read".to_owned());
        }
    }
    cluster.blind_spots.dedup();
    cluster.labels_etag = Some(etag(&cluster.labels));
    cluster.label_warnings = label_warnings(&cluster.labels);
}

fn etag(labels: &BTreeMap<String, String>) -> String {
    format!("\"{}\"", hex::encode(&sha256(labels)[..16]))
}

pub async fn create(pool: &PgPool, admin: &Person, new: NewCluster) -> Result<WithToken<Cluster>> {
    let mut transaction = Transaction::begin(pool).await?;
    let (id, token) = (insert(&mut transaction, &admin.name, &new, None).await?, new_token());
    tokens::insert(&mut transaction, &token, Holder::Cluster(id), Some(admin), None).await?;
    let created = one(&mut *transaction, &admin.scope, id).await?;
    transaction.commit().await?;
    Ok(WithToken { created, token, token_expires_at: None })
}

/// A retired cluster gives up its name, as when it has been rebuilt.
async fn insert(transaction: &mut Transaction, actor: &str, new: &NewCluster, uid: Option<Uuid>) -> Result<Uuid> {
    check_line("name", &new.name, 200)?;
    check_cluster_labels("labels", &new.labels, &BTreeMap::new())?;
    sqlx::query!(
        "UPDATE clusters SET name = left(name, 180) || '-retired-' || right(id::text, 8)
         WHERE name = $1 AND retired_at IS NOT NULL",
        new.name,
    )
    .execute(&mut **transaction)
    .await?;
    let id = Uuid::now_v7();
    sqlx::query!(
        "INSERT INTO clusters (id, name, labels, simulated, uid) VALUES ($1, $2, $3, $4, $5)",
        id,
        new.name,
        json!(new.labels),
        new.simulated,
        uid
    )
    .execute(&mut **transaction)
    .await
    .map_err(if_duplicate(format!("a cluster named {:?} exists; choose another name, or retire it", new.name)))?;
    transaction.record(actor, Entry::new("cluster.created", id, json!(new)).in_cluster(id));
    Ok(id)
}

pub async fn set_labels(
    pool: &PgPool,
    admin: &Person,
    id: Uuid,
    precondition: &Precondition,
    labels: BTreeMap<String, String>,
) -> Result<Cluster> {
    let mut transaction = Transaction::begin(pool).await?;
    let cluster = set_labels_in(&mut transaction, admin, id, precondition, labels).await?;
    transaction.commit().await?;
    Ok(cluster)
}

pub async fn set_labels_in(
    transaction: &mut Transaction,
    admin: &Person,
    id: Uuid,
    precondition: &Precondition,
    labels: BTreeMap<String, String>,
) -> Result<Cluster> {
    lock_cluster(transaction, id).await?;
    let before = one(&mut **transaction, &admin.scope, id).await?.labels;
    check_cluster_labels("labels", &labels, &before)?;
    if !precondition.holds_for(&etag(&before)) {
        let detail = format!(
            "the labels have changed since you read them, and are now {:?}; reload the cluster, and repeat your change",
            labels_text(&before)
        );
        return Err(Error::new(ErrorKind::Outdated, detail));
    }
    sqlx::query!("UPDATE clusters SET labels = $2 WHERE id = $1", id, json!(labels))
        .execute(&mut **transaction)
        .await?;
    let cluster = one(&mut **transaction, &admin.scope, id).await?;
    let entry = Entry::new("cluster.labelled", id, json!({"labels": labels, "before": before}));
    transaction.record(&admin.name, entry.in_cluster(id));
    Ok(cluster)
}
