//! `unstick scan`.

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use unstick_cluster::scan::Report;
use unstick_core::finding::Finding;
use unstick_core::time::Time;

use crate::output::{self, Format};
use crate::source::{Judged, Source};

/// Find what is stuck in one cluster, or in saved kubectl output. Needs no server, and changes nothing.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if nothing is stuck, 1 if there are findings, 2 on an error.")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let Judged { report, now, .. } = arguments.source.judge(None).await?;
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
