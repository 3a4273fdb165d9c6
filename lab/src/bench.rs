//! Measures release builds, each beside its baseline. lab/README.md gives the method.

mod alerts;
mod cluster;
mod custom_resources;
mod files;
mod fleet;
mod history;
mod ingest;
pub mod large_job;
mod measure;
mod pods;
mod remediation;
mod replay;
mod specimen;
mod stand_in;
mod storm;

use std::os::unix::process::CommandExt;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::product::Programs;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Part {
    /// The collector's memory and idle load, and a live scan, with 16,000 Pods
    Cluster,
    /// The collector, and its load on the API server, with 500 CRDs and 100,000 custom objects
    CustomResources,
    /// The collector with 150,000 Pods
    Replay,
    /// One Job of 100,000 Pods in each stuck state, beside the same Pods in Jobs of ten
    LargeJob,
    /// Scans of large dumps
    Files,
    /// Observations a second
    Ingest,
    /// 20,000 collectors for ten minutes, beside the release with 5,000
    Fleet,
    /// Queries over 10 million findings, beside the release
    History,
    /// The load of alerting with 50,000 open incidents, beside 500
    Alerts,
    /// 50,000 Pods behind one webhook
    Storm,
    /// One remedy on 1,000 Pods
    Remediation,
}

/// What the full sizes are divided by.
#[derive(Clone, Copy)]
struct Scale(usize);

impl Scale {
    fn of(self, full: usize) -> usize {
        full / self.0
    }
}

pub async fn run(parts: &[Part], is_small: bool, against: Option<&str>) -> Result<()> {
    // The lab makes the load on the same cores, so it must be a release build too.
    if cfg!(debug_assertions) && !is_small {
        let release = Programs::build("release").await?;
        return Err(std::process::Command::new(release.path("unstick-lab"))
            .args(std::env::args_os().skip(1))
            .exec()
            .into());
    }
    unstick_process::raise_file_limit()?;
    let profile = if is_small { "dev" } else { "release" };
    let earlier = match against {
        Some(commit) => Some((commit, Programs::of_commit(commit, profile).await?)),
        None => None,
    };
    let scale = Scale(if is_small { 10 } else { 1 });
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        if let Some((commit, programs)) = &earlier {
            println!("\nWith the programs of {commit}:");
            run_with(programs, *part, is_small).await?;
            println!("\nWith this checkout's:");
        }
        println!("\n{part:?}{}", if is_small { ", in a small run whose figures mean nothing" } else { "" });
        match part {
            Part::Cluster => cluster::run(scale).await?,
            Part::CustomResources => custom_resources::run(scale).await?,
            Part::Replay => replay::run(scale).await?,
            Part::LargeJob => large_job::run(scale.of(100_000)).await?,
            Part::Files => files::run(scale).await?,
            Part::Ingest => ingest::run(scale).await?,
            Part::Fleet => fleet::run(scale).await?,
            Part::History => history::run(scale).await?,
            Part::Alerts => alerts::run(scale).await?,
            Part::Storm => storm::run(scale).await?,
            Part::Remediation => remediation::run(scale).await?,
        }
    }
    Ok(())
}

/// What some parts are measured beside.
async fn released() -> Result<Programs> {
    Programs::of_commit(crate::skew::RELEASE, "release").await
}

/// In another process, since each uses one set of programs.
async fn run_with(programs: &Programs, part: Part, is_small: bool) -> Result<()> {
    let name = part.to_possible_value().context("every part has a name")?;
    let mut lab = tokio::process::Command::new(std::env::current_exe()?);
    lab.args(["bench", name.get_name()]).args(is_small.then_some("--small")).kill_on_drop(true);
    let folder = programs.path("unstick").parent().context("a program is in a folder")?;
    ensure!(lab.env("UNSTICK_LAB_PROGRAMS", folder).status().await?.success(), "that run failed");
    Ok(())
}
