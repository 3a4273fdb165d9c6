//! `unstick policy preview`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use unstick_core::finding::ObjectRef;
use unstick_core::retention::{Due, Kept, Retention, Survey, Terms};
use unstick_core::time::{Time, parse_duration};

use crate::files::manifest;
use crate::output::{self, Format};
use crate::source::{Judged, Reading, Source};

/// Show what a retention policy would delete in one cluster, or in saved kubectl output, and why it keeps the rest
#[derive(clap::Args)]
pub struct Arguments {
    /// The policy, in JSON or YAML, as import writes it or the server shows it, or - for standard input
    policy: PathBuf,
    /// The collector's UNSTICK_RETENTION_MIN_AGE, as a duration. With its default, never, a collector deletes nothing
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = parse_duration)]
    min_age: Duration,
    #[command(flatten)]
    source: Source,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let retention = manifest::read(&arguments.policy, retention)?;
    let Judged { snapshot, criteria, now, .. } = arguments.source.judge(Reading::default()).await?;
    let survey =
        Survey::of(&snapshot.index, &criteria, Terms { retention: &retention, min_age: arguments.min_age }, now, true);
    arguments.output.print(&survey, || as_text(&survey, now))
}

fn retention(documents: Vec<Value>) -> Result<Retention> {
    let found: Vec<&Value> =
        documents.iter().map(|policy| &policy["retention"]).filter(|rules| !rules.is_null()).collect();
    match found[..] {
        [rules] if rules.is_object() => serde_path_to_error::deserialize(rules)
            .map_err(|error| anyhow!("retention.{}: {}", error.path(), error.inner())),
        [] | [_] => bail!("it has no policy with timers under retention; unstick policy import writes one"),
        _ => bail!("it has {} retention policies; preview one at a time", found.len()),
    }
}

fn as_text(Survey { due, kept }: &Survey, now: Time) -> String {
    let row = |object: &ObjectRef, verdict: &str, why: String| {
        [object.namespace.clone(), format!("{}/{}", object.kind.to_lowercase(), object.name), verdict.to_owned(), why]
    };
    let deleted = due.iter().map(|Due { object, rule, since }| {
        row(object, "delete", format!("{rule} ran out {} ago", output::age(now - *since)))
    });
    let spared = kept.iter().map(|Kept { object, reason, until }| match until {
        Some(time) => row(object, "later", format!("its timer runs out in {}", output::age(*time - now))),
        None => row(object, "keep", reason.clone()),
    });
    format!(
        "{}\n\n{} to delete, {} kept. A Job's Pods go with it. The running Pods of services are never deleted, and not listed.",
        output::table(["NAMESPACE", "OBJECT", "VERDICT", "WHY"], deleted.chain(spared)),
        due.len(),
        kept.len()
    )
}
