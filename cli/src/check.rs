//! `unstick check`.

mod text;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use unstick_core::api::{Gate, GateVerdict};
use unstick_core::check::{self, Cluster, Forecast};
use unstick_core::criteria::Scope;
use unstick_core::finding::BlindSpot;
use unstick_core::version::Version;

use crate::files::proposal;
use crate::fleet::{self, NotSignedIn};
use crate::output::{Format, plain};
use crate::source::{Judged, Origin, Source, refuse_unknown};
use crate::target::{Target, choose, kinds_called, not_found};

const EXIT_STATUS: &str = "Exit status: 0 if no risk was found, 1 if one was, 2 on an error, or if a kind that the \
                           answer rests on cannot be listed.";

/// Say what would get stuck, before it does. Needs no server, and changes nothing
#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    question: Question,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    source: Source,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(clap::Subcommand)]
enum Question {
    /// Which webhooks and policies would block the removal of finalizers, garbage collection or deletion
    #[command(after_help = EXIT_STATUS)]
    Admission {
        /// Judge only what these manifests would add to the cluster: files, folders, or - for standard input. To judge
        /// one with no cluster, give it to --file
        #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "probe")]
        manifest: Vec<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// What would hang if this were deleted, and the order that avoids it
    #[command(after_help = EXIT_STATUS)]
    Delete {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        common: Common,
    },
    /// The Pods that would hold up the drain of a Node
    #[command(after_help = EXIT_STATUS)]
    Drain {
        node: String,
        #[command(flatten)]
        common: Common,
    },
    /// The known defects that an upgrade would bring or end, and what would hold up its drains
    #[command(after_help = EXIT_STATUS)]
    Upgrade {
        /// Such as v1.31.4. A minor alone stands for its first release
        #[arg(long, value_name = "VERSION", value_parser = version_or_minor)]
        to: String,
        /// Do not ask the server that you are signed in to what that version did to other clusters
        #[arg(long)]
        no_server: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    forecast: Forecast,
    /// For an upgrade, with a server.
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<Gate>,
    blind_spots: Vec<BlindSpot>,
}

fn version_or_minor(text: &str) -> Result<String, &'static str> {
    let is_one = text.parse::<Version>().is_ok() || format!("{}.0", text.trim()).parse::<Version>().is_ok();
    is_one.then(|| text.trim().to_owned()).ok_or("expected a version such as v1.31.4, or a minor such as 1.31")
}

pub async fn run(Arguments { question }: Arguments) -> Result<ExitCode> {
    let (Question::Admission { common, .. }
    | Question::Delete { common, .. }
    | Question::Drain { common, .. }
    | Question::Upgrade { common, .. }) = &question;
    let (source, scope) = (&common.source, common.source.scope());
    let sought = if let Question::Delete { target, .. } = &question { Some(target.kind_and_name()?) } else { None };
    let mut judged = source.clone().judge_everything(sought).await?;
    judged.warnings.iter().for_each(|warning| eprintln!("warning: {}", plain(warning)));
    let is_narrow = !judged.criteria.scope.namespaces.0.is_empty();
    let unknown = scope.namespaces.0.difference(&judged.census.namespaces).cloned().collect();
    refuse_unknown(if is_narrow { &judged.unknown_namespaces } else { &unknown }, judged.origin.name())?;
    let proposed = match &question {
        Question::Admission { manifest, .. } if !manifest.is_empty() => {
            Some(proposal::apply(manifest, &mut judged.snapshot.index)?)
        }
        _ => None,
    };

    let mut cluster =
        Cluster::new(&judged.snapshot.index, judged.census.healthy_pods.as_deref().unwrap_or_default(), &scope);
    cluster.findings = &judged.report.findings;
    let mut forecast = question.ask(&cluster, &judged, &scope, proposed.as_ref())?;
    if let (true, Origin::Cluster(reader)) = (source.probe, &judged.origin) {
        let mut results = HashMap::new();
        for probe in forecast.probes {
            let result = unstick_cluster::probe(reader, &probe).await;
            results.insert(probe, result);
        }
        cluster.dry_runs = results;
        forecast = question.ask(&cluster, &judged, &scope, proposed.as_ref())?;
    }
    forecast.not_judged.extend(is_narrow.then(|| "Other namespaces, which you may not list".to_owned()));
    let gate = match &question {
        Question::Upgrade { to, no_server: false, .. } => ask_server(to, &mut forecast).await?,
        _ => None,
    };
    // A file need not hold every kind, but one whose list failed or was damaged was meant to.
    let has_gap = judged.report.blind_spots.iter().any(|spot| spot.object.is_none());
    let is_blind = !forecast.unseen_kinds.is_empty() && (judged.origin.files().is_none() || has_gap);
    let answer = Answer { forecast, gate, blind_spots: judged.report.blind_spots.clone() };
    common.output.print(&answer, || text::of(&answer))?;
    if is_blind && answer.forecast.risks.is_empty() {
        bail!("cannot tell: {} objects could not be listed", answer.forecast.unseen_kinds.join(" and "));
    }
    Ok(ExitCode::from(u8::from(!answer.forecast.risks.is_empty())))
}

impl Question {
    fn ask(
        &self,
        cluster: &Cluster<'_>,
        judged: &Judged,
        scope: &Scope,
        proposed: Option<&BTreeSet<String>>,
    ) -> Result<Forecast> {
        match self {
            Self::Admission { .. } => {
                let mut forecast = check::admission(cluster, proposed);
                let has_none = proposed.is_some_and(BTreeSet::is_empty);
                forecast
                    .notes
                    .extend(has_none.then(|| "The manifests have no webhook or admission policy.".to_owned()));
                Ok(forecast)
            }
            Self::Delete { target, .. } => {
                let (kind, name) = target.kind_and_name()?;
                let kinds = kinds_called(&judged.snapshot.index, kind)?;
                let unlisted = judged.report.blind_spots.iter().find(|spot| kinds.contains(&spot.kind));
                let object = choose(cluster.namesakes(name), &kinds, kind, scope)?;
                let forecast = object.and_then(|object| check::delete(cluster, &object));
                forecast.ok_or_else(|| unlisted.map_or_else(|| not_found(&kinds, name), |spot| anyhow!("{spot}")))
            }
            Self::Drain { node, .. } => {
                let name = node.split_once('/').filter(|(kind, _)| ["node", "nodes", "no"].contains(kind));
                let name = name.map_or(node.as_str(), |(_, name)| name);
                let forecast = Some(name).filter(|name| !name.is_empty()).and_then(|name| check::drain(cluster, name));
                forecast.ok_or_else(|| anyhow!("no Node is named {name} in {}", judged.origin.name()))
            }
            Self::Upgrade { to, .. } => {
                let from = judged.snapshot.index.context.kubernetes_version.as_deref();
                let from =
                    from.context("the files do not say which version the cluster runs; give --kubernetes-version")?;
                let to = if to.parse::<Version>().is_ok() { to.clone() } else { format!("{to}.0") };
                check::upgrade(cluster, &judged.catalogue, from, &to)
                    .with_context(|| format!("the cluster's version {from}"))
            }
        }
    }
}

async fn ask_server(version: &str, forecast: &mut Forecast) -> Result<Option<Gate>> {
    let gate = match fleet::gate(version, Vec::new()).await {
        Err(error) if error.is::<NotSignedIn>() => {
            forecast
                .not_judged
                .push("What that version did to other clusters, since you are signed in to no server".to_owned());
            return Ok(None);
        }
        // As text, since a refusal has an exit status of its own elsewhere.
        gate => gate.map_err(|error| anyhow!("{error:#}; to check without the server, pass --no-server"))?,
    };
    forecast.risks.splice(..0, gate.regressions.iter().map(check::regression));
    let said = format!("By the clusters that went first: {}", gate.summary);
    if gate.verdict == GateVerdict::TooEarly { &mut forecast.not_judged } else { &mut forecast.notes }.push(said);
    Ok(Some(gate))
}
