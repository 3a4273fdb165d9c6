//! `unstick scan`.

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use futures::{StreamExt, stream};
use serde::Serialize;
use unstick_cluster::Reader;
use unstick_core::finding::{BlindSpot, Finding};
use unstick_core::time::Time;

use crate::output::{self, Format, plain};
use crate::source::{Judged, Source};

const CONTEXTS_AT_ONCE: usize = 8;

/// Find what is stuck in clusters, or in saved kubectl output. Needs no server, and changes nothing.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if nothing is stuck, 1 if there are findings, 2 on an error in any context.")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Read every context of the kubeconfig
    #[arg(long, conflicts_with_all = ["context", "file"])]
    all_contexts: bool,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Serialize)]
struct InContext<T> {
    /// Set where several were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<String>,
    #[serde(flatten)]
    item: T,
}

#[derive(Default, Serialize)]
struct Scan {
    findings: Vec<InContext<Finding>>,
    blind_spots: Vec<InContext<BlindSpot>>,
    /// The contexts that could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unread: Vec<String>,
    #[serde(skip)]
    now: Time,
}

impl Scan {
    fn add(&mut self, context: Option<&str>, Judged { report, now, .. }: Judged) {
        let context = || context.map(str::to_owned);
        self.findings.extend(report.findings.into_iter().map(|item| InContext { context: context(), item }));
        self.blind_spots.extend(report.blind_spots.into_iter().map(|item| InContext { context: context(), item }));
        self.now = self.now.max(now);
    }
}

pub async fn run(Arguments { source, all_contexts, output }: Arguments) -> Result<ExitCode> {
    let mut scan = Scan::default();
    if all_contexts || source.context.len() > 1 {
        let contexts = if all_contexts { Reader::contexts()? } else { source.context.clone() };
        anyhow::ensure!(!contexts.is_empty(), "the kubeconfig has no context");
        let judge = async |context: String| {
            let mut one = source.clone();
            one.context = vec![context.clone()];
            (context, one.judge(None).await)
        };
        let mut results = stream::iter(contexts).map(judge).buffered(CONTEXTS_AT_ONCE);
        while let Some((context, result)) = results.next().await {
            match result {
                Ok(judged) => scan.add(Some(&context), judged),
                Err(error) => {
                    eprintln!("unstick: {}", plain(&format!("{context}: {error:#}")));
                    scan.unread.push(context);
                }
            }
        }
    } else {
        scan.add(None, source.judge(None).await?);
    }
    output.print(&scan, || as_text(&scan))?;
    Ok(ExitCode::from(if scan.unread.is_empty() { u8::from(!scan.findings.is_empty()) } else { 2 }))
}

fn as_text(Scan { findings, blind_spots, unread, now }: &Scan) -> String {
    let Some(first) = findings.first() else {
        let saw_all = blind_spots.is_empty() && unread.is_empty();
        return if saw_all { "Nothing is stuck." } else { "Nothing is stuck among what could be read." }.to_owned();
    };
    let rows = findings.iter().map(|InContext { context, item: finding }| {
        let remedies: Vec<String> =
            finding.remedies.iter().map(|offer| format!("{} ({} risk)", offer.remedy, offer.risk)).collect();
        context.clone().into_iter().chain([
            finding.object.namespace.clone(),
            format!("{}/{}", finding.object.kind.to_lowercase(), finding.object.name),
            finding.cause.to_string(),
            finding.confidence.to_string(),
            finding.severity.to_string(),
            output::age(*now - finding.stuck_since),
            remedies.join(", "),
        ])
    });
    let header = ["NAMESPACE", "OBJECT", "CAUSE", "CONFIDENCE", "SEVERITY", "FOR", "REMEDY"];
    let mut text = output::table(first.context.as_ref().map(|_| "CONTEXT").into_iter().chain(header), rows);

    // Five hundred Pods behind one webhook need their story told once.
    let mut told = HashSet::new();
    let firsts: Vec<_> =
        findings.iter().filter(|found| told.insert((&found.item.cause, &found.item.culprit))).collect();
    for InContext { context, item } in &firsts {
        let context = context.as_ref().map(|context| plain(&format!("In {context}: "))).unwrap_or_default();
        text += &format!("\n\n{context}{}", output::story(item));
    }
    if firsts.len() < findings.len() {
        text += "\n\nThe other findings share a cause and a culprit with one of these. -o json has each in full.";
    }
    text
}
