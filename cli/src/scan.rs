//! `unstick scan`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use unstick_cluster::Reader;
use unstick_cluster::scan::{Report, Snapshot};
use unstick_core::finding::Finding;
use unstick_core::thresholds::Thresholds;
use unstick_core::time::Time;
use unstick_core::version::{NotAVersion, Version};
use unstick_process::settings::duration;

use crate::files;
use crate::output::{self, Format, plain};

/// Find what is stuck in one cluster, or in saved kubectl output. Needs no server, and changes nothing.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if nothing is stuck, 1 if there are findings, 2 on an error.")]
pub struct Arguments {
    /// The kubeconfig context to read [default: the current one]
    #[arg(long, conflicts_with = "file")]
    context: Option<String>,
    /// Read `kubectl get -o yaml` or `-o json` output: files, folders, or - for standard input
    #[arg(short, long, num_args = 1..)]
    file: Vec<PathBuf>,
    /// Judge as of this time, such as when the file was saved
    #[arg(long, value_name = "RFC3339", value_parser = time)]
    now: Option<Time>,
    /// The cluster's version, which a file does not hold
    #[arg(long, value_name = "VERSION", value_parser = version)]
    kubernetes_version: Option<String>,
    /// Time without progress after which an object is stuck
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    stuck_after: Duration,
    /// The age at which a finished Job that nothing will delete is reported
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration)]
    finished_after: Duration,
    /// Test admission with dry runs of the freeing writes, which needs the patch and delete verbs
    #[arg(long, conflicts_with = "file")]
    probe: bool,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

fn time(text: &str) -> Result<Time, &'static str> {
    DateTime::parse_from_rfc3339(text)
        .map(|time| time.to_utc())
        .map_err(|_| "expected a time such as 2025-03-01T12:00:00Z")
}

fn version(text: &str) -> Result<String, NotAVersion> {
    text.parse::<Version>().map(|_| text.trim().to_owned())
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let thresholds = Thresholds { stuck_after: arguments.stuck_after, finished_after: arguments.finished_after };
    // Taken before the lists, so that a slow list cannot make an object look older than it was.
    let now = arguments.now.unwrap_or_else(Utc::now);
    let mut snapshot = if arguments.file.is_empty() {
        let reader = Reader::connect(arguments.context).await?;
        let mut snapshot = Snapshot::take(&reader).await.context("cannot list Pods and Jobs")?;
        snapshot.look_up(&reader, &thresholds, now, arguments.probe).await;
        snapshot
    } else {
        files::read(&arguments.file)?
    };
    if let Some(version) = arguments.kubernetes_version {
        snapshot.index.context.kubernetes_version = Some(version);
    }

    let report = snapshot.report(&thresholds, now);
    for blind_spot in &report.blind_spots {
        eprintln!("warning: {}", plain(&blind_spot.to_string()));
    }
    output::print(&match arguments.output {
        Format::Json => serde_json::to_string_pretty(&report)?,
        Format::Table => as_text(&report, now),
    })?;
    Ok(ExitCode::from(u8::from(!report.findings.is_empty())))
}

fn as_text(report: &Report, now: Time) -> String {
    let Report { findings, blind_spots } = report;
    if findings.is_empty() {
        return if blind_spots.is_empty() { "Nothing is stuck." } else { "Nothing is stuck among what could be read." }
            .to_owned();
    }
    let rows = findings.iter().map(|finding| {
        let remedies: Vec<String> =
            finding.remedies.iter().map(|offer| format!("{} ({} risk)", offer.remedy, offer.risk)).collect();
        [
            finding.object.namespace.clone(),
            format!("{}/{}", finding.object.kind.to_lowercase(), finding.object.name),
            finding.cause.to_string(),
            finding.confidence.to_string(),
            finding.severity.to_string(),
            output::age(now - finding.stuck_since),
            remedies.join(", "),
        ]
    });
    let mut text = output::table(["NAMESPACE", "OBJECT", "CAUSE", "CONFIDENCE", "SEVERITY", "FOR", "REMEDY"], rows);

    // Five hundred Pods behind one webhook need their story told once.
    let mut told = HashSet::new();
    let firsts: Vec<&Finding> =
        findings.iter().filter(|finding| told.insert((&finding.cause, &finding.culprit))).collect();
    for finding in &firsts {
        text += &format!("\n\n{}", output::story(finding));
    }
    if firsts.len() < findings.len() {
        text += "\n\nThe other findings share a cause and a culprit with one of these. -o json has each in full.";
    }
    text
}
