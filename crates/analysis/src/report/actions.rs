//! What needs doing, for a reader with two minutes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use unstick_core::api::{Regression, ReportAction, VersionSection, split_label};
use unstick_core::cause::{Cause, Severity};

use super::{Context, Present, Sources, Trouble, selection_warning, support};
use crate::history::{Cluster, History};
use crate::wording::{count, duration, rounded, some};

const MOST_OF_A_KIND: usize = 3;

pub(super) fn action(what: String, why: String) -> ReportAction {
    ReportAction { what, why }
}

pub fn of(sources: &Sources, context: &Context, versions: &[VersionSection]) -> Vec<ReportAction> {
    let Present { troubles, pending_remediations, stopped_policies, unwatched, unreadable, .. } = &sources.present;
    let mut regressions: Vec<&Regression> = versions.iter().flat_map(|section| &section.regressions).collect();
    let of_fleet: Vec<_> = regressions
        .iter()
        .filter(|found| found.cluster.is_none())
        .map(|found| (&found.cause, &found.version))
        .collect();
    regressions.retain(|found| found.cluster.is_none() || !of_fleet.contains(&(&found.cause, &found.version)));
    regressions.sort_by_key(|regression| Reverse(regression.clusters));
    let approvals = (*pending_remediations > 0).then(|| {
        let what = format!("Approve or reject {}", count(*pending_remediations, "remediation"));
        action(what, "Their objects stay stuck until someone decides.".to_owned())
    });
    let policies = (!stopped_policies.is_empty()).then(|| {
        action(
            format!("Review {}", some(stopped_policies, 3)),
            "A policy that has stopped does nothing until it is approved afresh.".to_owned(),
        )
    });
    let collectors = (!unwatched.is_empty()).then(|| {
        let names = some(unwatched.iter().map(|spot| &spot.cluster), 3);
        action(
            format!("See to the collector of {names}"),
            "Nothing is known of a cluster that is not watched.".to_owned(),
        )
    });
    let unlisted = (!unreadable.is_empty()).then(|| {
        let names = some(BTreeSet::from_iter(unreadable.iter().map(|spot| &spot.cluster)), 3);
        action(format!("See to the blind spots of {names}"), "More can be stuck there than this report has.".to_owned())
    });
    let upgrades = regressions.into_iter().take(2 * MOST_OF_A_KIND).map(upgrade_from);
    let silenced = (context.silenced_findings > 0).then(|| {
        let what = format!("Come back to {}", count(context.silenced_findings, "silenced object"));
        action(what, "A silence holds back alerts, and frees nothing.".to_owned())
    });
    let urgent = selection(sources, context)
        .into_iter()
        .chain(open_incidents(troubles))
        .chain(approvals)
        .chain(policies)
        .chain(collectors)
        .chain(unlisted);
    urgent
        .chain(upgrades)
        .chain(webhooks(&sources.period))
        .chain(silenced)
        .chain(mislabelled(sources, context))
        .chain(support::actions(versions, sources.until.date_naive()))
        .collect()
}

fn in_use<'a>(sources: &'a Sources, context: &Context) -> impl Iterator<Item = &'a Cluster> {
    sources
        .period
        .sites
        .iter()
        .filter(|site| !context.gone.contains(&site.name) && !context.retired.contains_key(&site.name))
}

fn selection(sources: &Sources, context: &Context) -> Option<ReportAction> {
    let warning = selection_warning(&context.selector, &in_use(sources, context).map(|site| &*site.name).collect())?;
    Some(action("Check which clusters this report covers".to_owned(), warning))
}

fn mislabelled(sources: &Sources, context: &Context) -> Option<ReportAction> {
    let is_mislabelled = |site: &&Cluster| site.labels.iter().any(|(name, value)| split_label(name, value).len() > 1);
    let names = some(in_use(sources, context).filter(is_mislabelled).map(|site| &site.name), 3);
    let why = "Several labels are stored as one, which scopes, approval rules and policies miss.";
    (!names.is_empty()).then(|| action(format!("Correct the labels of {names}"), why.to_owned()))
}

fn open_incidents(troubles: &[Trouble]) -> Option<ReportAction> {
    let (objects, high): (i64, i64) = troubles.iter().fold((0, 0), |(objects, high), trouble| {
        (objects + trouble.open_findings, high + trouble.open_findings * i64::from(trouble.severity == Severity::High))
    });
    let Trouble { cause, culprit, clusters, seconds_open, .. } = troubles.first()?;
    let waiting = if high > 0 { format!("{high} of them hold up other work. ") } else { String::new() };
    let culprit = culprit.as_ref().map(|culprit| format!(" ({culprit})")).unwrap_or_default();
    let why =
        format!("{waiting}Begin with {cause}{culprit} in {}, open for {}.", some(clusters, 3), duration(*seconds_open));
    Some(action(format!("Free {}", count(objects, "stuck object")), why))
}

fn upgrade_from(regression: &Regression) -> ReportAction {
    let Regression { component, version, .. } = regression;
    let fix = regression.known_issues.first().and_then(|issue| issue.upgrade_to.as_ref());
    let what = match (&regression.cluster, &regression.confounded_with, fix) {
        (Some(cluster), ..) => format!("Look into the upgrade of {cluster} to {version}"),
        (_, Some(distribution), _) => format!("Look into {version} on {distribution}"),
        (.., Some(fix)) => format!("Upgrade the {component}s on {version} to {fix} or later"),
        _ => format!("Hold back upgrades to {version}, and look into it"),
    };
    let baseline = if regression.cluster.is_some() { "before" } else { "elsewhere" };
    let reason = match regression.known_issues.first() {
        Some(issue) => format!("The likely defect: {}.", issue.title),
        None => "No known defect explains it.".to_owned(),
    };
    action(
        what,
        format!(
            "{} is {} times as frequent there as {baseline}. {reason}",
            regression.cause,
            rounded(regression.ratio)
        ),
    )
}

fn webhooks(period: &History) -> impl Iterator<Item = ReportAction> {
    let mut harm: BTreeMap<&str, (BTreeSet<usize>, i64)> = BTreeMap::new();
    for tally in period.tallies.iter().filter(|tally| tally.circumstances.cause == Cause::AdmissionBlocked) {
        let Some(culprit) = &tally.circumstances.culprit else { continue };
        let (sites, findings) = harm.entry(culprit).or_default();
        sites.insert(tally.site);
        *findings += tally.findings();
    }
    let mut harm: Vec<_> = harm.into_iter().collect();
    harm.sort_by_key(|(_, (_, findings))| Reverse(*findings));
    let worth_naming = harm.into_iter().enumerate().filter(|(rank, (_, (sites, _)))| *rank == 0 || sites.len() > 1);
    worth_naming.take(MOST_OF_A_KIND).map(|(_, (culprit, (sites, findings)))| {
        let held = format!("It held {} in {}", count(findings, "object"), count(sites.len(), "cluster"));
        action(format!("Fix {culprit}"), format!("{held}. No upgrade of Kubernetes helps."))
    })
}
