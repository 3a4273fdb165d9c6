//! `unstick policy import`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use chrono::{SubsecRound, TimeDelta, Utc};
use unstick_core::api::{Budget, ClusterSelector, NewPolicy};
use unstick_core::criteria::Namespaces;
use unstick_core::retention::{Retention, Rule};
use unstick_core::time::{Period, Timer};

use super::deployment;
use super::operator_flags::{Flags, Mode};
use crate::files::manifest;
use crate::output;

/// Turn the settings of kube-cleanup-operator into a retention policy
///
/// The policy goes to standard output, as the body of POST /api/v1/policies. Where it differs from the operator is
/// said on standard error.
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Arguments {
    /// The operator's Deployment, in YAML or JSON, or - for standard input
    #[arg(short, long, conflicts_with = "flags")]
    file: Option<PathBuf>,
    /// The policy's name
    #[arg(long, default_value = "cleanup")]
    name: String,
    /// The clusters that it covers, between commas [default: the whole fleet]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    cluster: Vec<String>,
    /// The most objects that it may delete in a day
    #[arg(long, value_name = "OBJECTS", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    budget: u32,
    /// The operator's flags, such as --legacy-mode=false --delete-successful-after=1h
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, required_unless_present = "file")]
    flags: Vec<String>,
}

pub fn run(Arguments { file, name, cluster, budget, flags }: Arguments) -> Result<()> {
    let flags = match file {
        Some(path) => manifest::read(&path, |documents| Flags::parse(&deployment::arguments(documents)?))?,
        None => Flags::parse(&flags)?,
    };
    let mode = flags.mode()?;
    let mut notes = Vec::new();
    let mut retention = match mode {
        Mode::Legacy => of_legacy_mode(&flags, &mut notes)?,
        Mode::New => of_new_mode(&flags, &mut notes)?,
    };
    let namespaces: Namespaces = flags.text("namespace").parse().map_err(|error| anyhow!("--namespace: {error}"))?;
    ensure!(namespaces.0.len() <= 1, "--namespace: the operator takes one name, so it has deleted nothing");
    retention.namespaces = namespaces.0;
    notes.extend(flags.idle_in(mode).map(|flag| format!("--{flag} has no effect in this mode, and is left out")));
    notes.extend(scope_notes(&flags, &retention, &cluster)?.map(str::to_owned));
    for note in notes {
        eprintln!("warning: {}", output::plain(&note));
    }
    ensure!(retention.rules().next().is_some(), "with these flags no timer is left, so there is no policy to make");
    for difference in differences(mode, &retention) {
        eprintln!("safer: {difference}");
    }
    let policy = NewPolicy {
        name,
        reason: "Replaces kube-cleanup-operator".to_owned(),
        clusters: if cluster.is_empty() {
            ClusterSelector::default()
        } else {
            ClusterSelector::named(cluster.iter().map(String::as_str))
        },
        ends_at: Utc::now().trunc_subsecs(0) + TimeDelta::days(365),
        budget: Budget { objects: budget, per: Period::days(1) },
        standing: None,
        retention: Some(retention),
    };
    Ok(output::print(&serde_json::to_string_pretty(&policy)?)?)
}

fn of_new_mode(flags: &Flags, notes: &mut Vec<String>) -> Result<Retention> {
    let mut timer = |flag: &str| -> Result<Timer> {
        let time = flags.time(flag)?;
        if time.is_none() && flags.is_given(flag) {
            notes.push(format!(
                "--{flag}={} switches the rule off, so it became never; if you meant at once, write immediately",
                flags.text(flag)
            ));
        }
        Ok(time.map_or(Timer::Never, |time| Timer::After(time.into())))
    };
    let selector = Some(flags.text("label-selector")).filter(|text| !text.is_empty()).map(str::parse);
    Ok(Retention {
        succeeded_jobs: timer("delete-successful-after")?,
        failed_jobs: timer("delete-failed-after")?,
        ownerless_pods: timer("delete-orphaned-pods-after")?,
        evicted_pods: timer("delete-evicted-pods-after")?,
        pending_pods: timer("delete-pending-pods-after")?,
        selector: selector.transpose().map_err(|error| anyhow!("--label-selector: {error}"))?,
        spare_cron_job_runs: flags.switch("ignore-owned-by-cronjobs")?,
        ..Retention::default()
    })
}

fn of_legacy_mode(flags: &Flags, notes: &mut Vec<String>) -> Result<Retention> {
    if !flags.is_given("legacy-mode") {
        notes.push(
            "without --legacy-mode=false the operator runs in legacy mode, so that is what is imported".to_owned(),
        );
    }
    let mut timer = |flag: &str| -> Result<Timer> {
        let (timer, why) = match flags.hours(flag)? {
            None => return Ok(Timer::Never),
            Some(0) => (Timer::Immediately, "which is what zero means in legacy mode"),
            Some(hours) => (Timer::After(Period::hours(hours + 1)), "since the operator waits for the next whole hour"),
        };
        notes.push(format!("--{flag}={} became {timer}, {why}", flags.text(flag)));
        Ok(timer)
    };
    let retention = Retention {
        succeeded_jobs: timer("keep-successful")?,
        failed_jobs: timer("keep-failures")?,
        ..Retention::default()
    };
    if flags.hours("keep-pending")? > Some(0) {
        notes.push(
            "--keep-pending became never: it deletes a Job that has not run, which no policy does. Such a Job is \
             reported as stuck, and delete-job can be approved for it"
                .to_owned(),
        );
    }
    Ok(retention)
}

fn scope_notes(
    flags: &Flags,
    retention: &Retention,
    clusters: &[String],
) -> Result<impl Iterator<Item = &'static str>> {
    let narrowed_in_vain =
        flags.idle_in(flags.mode()?).any(|flag| ["label-selector", "ignore-owned-by-cronjobs"].contains(&flag));
    let notes = [
        (
            narrowed_in_vain,
            "the operator has been deleting more than you asked; to spare those objects, set selector or spare_cron_job_runs",
        ),
        (
            flags.switch("dry-run")?,
            "with --dry-run the operator deletes nothing. This policy deletes once it is approved; until then, preview it",
        ),
        (
            flags.is_given("listen-addr"),
            "--listen-addr is left out: the server has the counters, at /api/v1/retention/metrics",
        ),
        (
            retention.namespaces.is_empty(),
            "the policy covers every namespace. If only a Role kept the operator to one, set namespaces",
        ),
        (clusters.is_empty(), "the policy covers every cluster whose collector allows retention; --cluster narrows it"),
    ];
    Ok(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)))
}

fn differences(mode: Mode, retention: &Retention) -> impl Iterator<Item = &'static str> {
    let has = |rule| retention.timer(rule) != Timer::Never;
    let (is_new, has_jobs) = (mode == Mode::New, has(Rule::SucceededJobs) || has(Rule::FailedJobs));
    let differences = [
        (
            has_jobs && is_new,
            "a Job's own condition picks its timer, so a failed Job with one successful Pod counts as failed",
        ),
        (has_jobs && !is_new, "a Job goes when it has finished, and not when its first Pod has"),
        (has_jobs, "a Job's Pods go with it and no sooner, by background propagation"),
        (
            has_jobs,
            "a Job is kept if a GitOps tool, Helm or its owner would run it again, if a claim would go with it, or if it has a TTL",
        ),
        (has(Rule::EvictedPods), "an evicted Pod waits for its timer, where the operator deletes it on sight"),
        (has(Rule::OwnerlessPods), "a Pod with no owner goes only once it has finished, and never for being unready"),
        (has(Rule::PendingPods), "a pending Pod that a scheduling gate holds is kept"),
        (
            true,
            "what is overdue at the start is a plan that a person approves, and a surge past the budget stops the policy",
        ),
    ];
    differences.into_iter().filter_map(|(holds, difference)| holds.then_some(difference))
}
