//! Looks a filter's values up. What lies outside the caller's scope gets the same words as what does not exist.

use serde_json::json;
use sqlx::{PgConnection, PgPool};
use unstick_analysis::wording::some;
use unstick_core::api::{ClusterSelector, FindingFilter, ObjectSelector, labels_text, parse_labels};
use unstick_core::cause::Cause;
use uuid::Uuid;

use super::domain::{SharedFilters, TypedFilters, between_commas, version_name};
use crate::database::list::plan_and_fetch;
use crate::error::{Error, Result};
use crate::scope::domain::{ClusterRef, Scope};

/// No index leads from a namespace or a team to its findings, so only this many are read beside the open ones.
const RECENT_FINDINGS: i64 = 20_000;

/// What has been learnt of a request's filters.
pub struct LookedUp {
    pub shared: SharedFilters,
    /// The values that are certainly wrong.
    pub unknown: Vec<String>,
    pub doubts: Vec<String>,
}

pub async fn look_up(
    pool: &PgPool,
    scope: &Scope,
    typed: &TypedFilters,
    takes_several_clusters: bool,
    is_about_findings: bool,
) -> Result<LookedUp> {
    let mut known = Known { database: &mut *pool.acquire().await?, scope };
    let shared = known.resolve(typed, takes_several_clusters).await?;
    let selected = known.selected(&shared, is_about_findings).await?;
    let unknown = known.unknown(&shared, &selected, is_about_findings || typed.kubelets == Some(true)).await?;
    Ok(LookedUp { doubts: known.doubts(&shared, &selected, is_about_findings).await?, unknown, shared })
}

/// What a list would say of the filter in a request's body.
pub async fn warnings_for(database: &mut PgConnection, scope: &Scope, filter: &FindingFilter) -> Result<Vec<String>> {
    let shared = SharedFilters {
        clusters: filter.clusters.clone(),
        objects: ObjectSelector {
            namespaces: Some(filter.namespaces.clone()).filter(|all| !all.is_empty()),
            teams: None,
        },
        cause: None,
        culprit: filter.culprit.clone(),
        versions: filter.minor.clone().map(|text| vec![version_name(text)]),
    };
    let mut known = Known { database, scope };
    let cause = known.unknown_cause(filter.cause.as_str()).await?;
    let selected = known.selected(&shared, true).await?;
    let unknown = known.unknown(&shared, &selected, true).await?;
    Ok([Vec::from_iter(cause), unknown, known.doubts(&shared, &selected, true).await?].concat())
}

struct Selected {
    id: Uuid,
    name: String,
    state: String,
    simulated: bool,
    is_truncated: bool,
}

/// Why more may be stuck in these clusters than a list has.
fn gaps_in(clusters: &[Selected], is_filtered: bool) -> Vec<String> {
    // A label goes on selecting retired clusters, and those are no news beside others.
    let asks_for_retired = is_filtered && clusters.iter().all(|cluster| cluster.state == "retired");
    let is_unwatched =
        |it: &&Selected| !it.simulated && it.state != "live" && (it.state != "retired" || asks_for_retired);
    let unwatched = some(clusters.iter().filter(is_unwatched).map(|it| format!("{} ({})", it.name, it.state)), 3);
    let truncated = some(clusters.iter().filter(|it| it.is_truncated).map(|it| it.name.clone()), 3);
    let mut gaps = Vec::new();
    if !unwatched.is_empty() {
        gaps.push(format!("no collector is watching {unwatched}, so what is stuck there now is not known"));
    }
    if !truncated.is_empty() {
        gaps.push(format!("the findings of {truncated} are truncated, so more is stuck than any list has"));
    }
    gaps
}

struct Known<'a> {
    database: &'a mut PgConnection,
    scope: &'a Scope,
}

impl Known<'_> {
    async fn resolve(&mut self, typed: &TypedFilters, takes_several_clusters: bool) -> Result<SharedFilters> {
        let wrong =
            |problem| Error::malformed(format!("query parameter label: {problem}; try label=env=prod,region=eu"));
        let labels = typed.label.as_deref().map(parse_labels).transpose().map_err(wrong)?.unwrap_or_default();
        let names = match &typed.cluster {
            // A name can hold a comma.
            Some(text)
                if takes_several_clusters && self.clusters(&ClusterSelector::named([&**text])).await?.is_empty() =>
            {
                Some(between_commas("cluster", text)?)
            }
            name => name.clone().map(|name| [name].into()),
        };
        if let Some(cause) = &typed.cause
            && let Some(problem) = self.unknown_cause(cause).await?
        {
            return Err(Error::malformed(format!("query parameter {problem}")));
        }
        let list = |name, text: &Option<String>| text.as_ref().map(|text| between_commas(name, text)).transpose();
        Ok(SharedFilters {
            clusters: ClusterSelector { names, labels },
            objects: ObjectSelector {
                namespaces: list("namespace", &typed.namespace)?,
                teams: list("team", &typed.team)?,
            },
            cause: typed.cause.clone(),
            culprit: typed.culprit.clone(),
            versions: list("minor", &typed.minor)?.map(|versions| versions.into_iter().map(version_name).collect()),
        })
    }

    /// One that only a newer collector knows is fine.
    async fn unknown_cause(&mut self, name: &str) -> Result<Option<String>> {
        let was_reported = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM incidents_for($3, false)
                              WHERE cause = $1 AND ($2::uuid[] IS NULL OR cluster_id = ANY ($2))) AS "exists!""#,
            name,
            self.scope.ids(),
            self.scope.objects(),
        );
        let is_known = Cause::from(name.to_owned()).is_known() || was_reported.fetch_one(&mut *self.database).await?;
        Ok((!is_known).then(|| format!("cause: {} is not known; expected one of {}", quoted([name]), Cause::choices())))
    }

    async fn clusters(&mut self, selector: &ClusterSelector) -> sqlx::Result<Vec<ClusterRef>> {
        let clusters = ClusterRef::selected_by(self.database, selector).await?;
        Ok(clusters.into_iter().filter(|cluster| self.scope.has(cluster.id)).collect())
    }

    /// The values that are certainly wrong, since the server knows every cluster and what it has run.
    async fn unknown(
        &mut self,
        SharedFilters { clusters, versions, .. }: &SharedFilters,
        selected: &[Selected],
        is_about_findings: bool,
    ) -> Result<Vec<String>> {
        let mut unknown = Vec::new();
        let no_cluster = if self.scope.is_whole_fleet() { "no cluster" } else { "no cluster in your scope" };
        if let Some(names) = &clusters.names {
            let named = self.clusters(&ClusterSelector::named(names.iter().map(String::as_str))).await?;
            let absent = Vec::from_iter(names.iter().filter(|name| named.iter().all(|cluster| cluster.name != **name)));
            unknown.extend((!absent.is_empty()).then(|| format!("{no_cluster} is named {}", quoted(absent))));
        }
        if unknown.is_empty() && !clusters.labels.is_empty() && selected.is_empty() {
            let named = clusters.names.as_ref().map(|names| format!(" named {}", quoted(names))).unwrap_or_default();
            let missed = self.scope.missed_by(self.database, clusters).await?.map(|missed| format!(": {missed}"));
            let labels = quoted([labels_text(&clusters.labels)]);
            unknown.push(format!("{no_cluster}{named} has the labels {labels}{}", missed.unwrap_or_default()));
        }
        if let Some(versions) = versions {
            let unseen = self.unseen_versions(versions, is_about_findings).await?;
            unknown.extend((!unseen.is_empty()).then(|| {
                format!("{no_cluster} is known to have run {}; give a version such as 1.30 or v1.30.3", quoted(unseen))
            }));
        }
        Ok(unknown)
    }

    /// Each search costs more than the one before, so the first that leaves nothing ends the search.
    async fn unseen_versions(&mut self, versions: &[String], with_kubelets: bool) -> sqlx::Result<Vec<String>> {
        let mut unseen = versions.to_vec();
        for source in ["control planes", "kubelets", "findings"].into_iter().take(if with_kubelets { 3 } else { 1 }) {
            if unseen.is_empty() {
                break;
            }
            let search = sqlx::query_scalar!(
                r#"SELECT unnest($1::text[]) AS "version!" EXCEPT SELECT substring(version FROM form) FROM (
                       SELECT status ->> 'kubernetes_version' FROM clusters
                       WHERE $3 = 'control planes' AND ($2::uuid[] IS NULL OR id = ANY ($2))
                       UNION SELECT version FROM cluster_versions
                           WHERE $3 = 'control planes' AND ($2 IS NULL OR cluster_id = ANY ($2))
                       UNION SELECT DISTINCT kubelet_version FROM exposure
                             WHERE $3 = 'kubelets' AND span = 'day' AND ($2 IS NULL OR cluster_id = ANY ($2))
                       UNION SELECT DISTINCT unnest(ARRAY[circumstances ->> 'kubernetes_version',
                                                          circumstances ->> 'kubelet_version'])
                             FROM tallies WHERE $3 = 'findings' AND ($2 IS NULL OR cluster_id = ANY ($2))
                   ) seen (version), unnest(ARRAY['\d+\.\d+', '\d+\.\d+\.\d+']) form ORDER BY 1"#,
                &unseen,
                self.scope.ids(),
                source,
            );
            unseen = plan_and_fetch(&mut *self.database, search).await?;
        }
        Ok(unseen)
    }

    /// Of the whole fleet, only those in which a list of findings may have a gap.
    async fn selected(&mut self, shared: &SharedFilters, is_about_findings: bool) -> sqlx::Result<Vec<Selected>> {
        let is_filtered = !shared.clusters.is_whole_fleet();
        if !is_filtered && !is_about_findings {
            return Ok(Vec::new());
        }
        let names = shared.names();
        let selected = sqlx::query_as!(
            Selected,
            r#"SELECT id, name, state_of(c) AS "state!", simulated, truncated > 0 AS "is_truncated!" FROM clusters c
               WHERE ($3::text[] IS NULL OR name = ANY ($3)) AND ($2::uuid[] IS NULL OR id = ANY ($2))
                 AND CASE WHEN $1::jsonb IS NOT NULL THEN selects($1, name, labels)
                          ELSE truncated > 0 OR state_of(c) NOT IN ('live', 'retired') END ORDER BY name"#,
            is_filtered.then(|| json!(shared.clusters)),
            self.scope.ids(),
            names.as_deref(),
        );
        selected.fetch_all(&mut *self.database).await
    }

    /// Why a short list may be no good news, although nothing in the filters need be wrong.
    async fn doubts(
        &mut self,
        shared: &SharedFilters,
        selected: &[Selected],
        is_about_findings: bool,
    ) -> Result<Vec<String>> {
        let SharedFilters { clusters, objects, culprit, .. } = shared;
        let is_filtered = !clusters.is_whole_fleet();
        let ids = match is_filtered {
            true if selected.is_empty() => return Ok(Vec::new()),
            true => Some(Vec::from_iter(selected.iter().map(|cluster| cluster.id))),
            false => self.scope.ids().map(<[Uuid]>::to_vec),
        };
        let mut doubts = if is_about_findings { gaps_in(selected, is_filtered) } else { Vec::new() };
        if !clusters.labels.is_empty() {
            let missed = self.scope.missed_by(self.database, clusters).await?;
            doubts.extend(missed.map(|missed| format!("the filter by label is incomplete: {missed}")));
        }
        for (field, is_of, names) in
            [("namespace", "is in", &objects.namespaces), ("team", "belongs to", &objects.teams)]
        {
            let Some(names) = names else { continue };
            // The offset makes Postgres stop at the first match, and a plan that it kept would suit no other clusters.
            let search = sqlx::query_scalar!(
                r#"WITH seen AS MATERIALIZED (
                     (SELECT owner_of(f) AS owner FROM findings f
                      WHERE resolved_at IS NULL AND ($2::uuid[] IS NULL OR cluster_id = ANY ($2)))
                     UNION ALL
                     (SELECT owner_of(f) FROM findings f
                      WHERE $2 IS NULL OR cluster_id = ANY ($2) ORDER BY id DESC LIMIT $3))
                 SELECT name AS "name!" FROM unnest($1::text[]) name
                 WHERE NOT EXISTS (SELECT FROM seen WHERE owner ->> $4 = name AND selects_object($5, owner) OFFSET 0)"#,
                &Vec::from_iter(names.clone()),
                ids.as_deref(),
                RECENT_FINDINGS,
                field,
                self.scope.objects(),
            );
            let unseen = plan_and_fetch(&mut *self.database, search).await?;
            let finding = if self.scope.is_limited() { "finding in your scope" } else { "finding" };
            doubts.extend((!unseen.is_empty()).then(|| {
                format!(
                    "no open or recent {finding} {is_of} the {field} {}. The server knows a {field} only by its \
                     findings, so it may be healthy, misspelt or not watched",
                    quoted(unseen)
                )
            }));
        }

        if let Some(culprit) = culprit {
            let is_seen = sqlx::query_scalar!(
                r#"SELECT EXISTS (SELECT FROM incidents_for($3, false)
                                  WHERE $1 IN (culprit, substr(culprit, strpos(culprit, '/') + 1))
                                    AND ($2::uuid[] IS NULL OR cluster_id = ANY ($2))) AS "exists!""#,
                culprit,
                ids.as_deref(),
                self.scope.objects(),
            );
            if !is_seen.fetch_one(&mut *self.database).await? {
                doubts.push(format!("no incident on record has the culprit {}; check its spelling", quoted([culprit])));
            }
        }
        Ok(doubts)
    }
}

/// Short enough for a header, whatever was typed.
fn quoted(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let short = |value: &str| match value.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    };
    some(values.into_iter().map(|value| short(value.as_ref())), 5).replace("\" and \"", "\" or \"")
}
