use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use unstick_lab::simulation::{canary, trial};
use unstick_lab::{bench, chaos, demo, fuzz, node, predict, queries, skew};
use unstick_process::logging::Logging;

/// A simulated fleet shares its cores with what is measured.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs Unstick against real Kubernetes control planes on this machine.
#[derive(Parser)]
#[command(bin_name = "cargo lab")]
enum Command {
    /// Stage stuck objects on three Kubernetes versions, then find and free them
    Demo {
        /// Leave everything running until Ctrl-C, and print the URL, tokens and kubeconfigs
        #[arg(long)]
        keep: bool,
        /// Also load ninety days of a simulated fleet, and write a report on it to unstick-report.html
        #[arg(long)]
        history: bool,
    },
    /// Start an empty control plane to try Unstick on, until Ctrl-C
    Cluster,
    /// Stage failures on a real kubelet in a virtual machine, and run the images and charts there
    Node {
        /// Without any, all of them
        parts: Vec<node::Part>,
        /// Save each scene in this folder as a case, such as cli/tests/cases
        #[arg(long, value_name = "FOLDER")]
        record: Option<PathBuf>,
    },
    /// Strike a small fleet with faults while it works, and then check it against the clusters
    Chaos {
        #[arg(long, default_value_t = 170)]
        faults: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// The commit whose programs it begins with, and upgrades under load
        #[arg(long, value_name = "COMMIT", default_value = skew::RELEASE)]
        from: String,
    },
    /// Give the file reader, the API error parser and the version parser damaged input
    Fuzz {
        #[arg(long, default_value_t = 100_000)]
        rounds: u64,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Measure how often regressions are found in simulated fleets, and how often wrongly
    Regressions {
        #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
        fleets: u64,
    },
    /// Measure how often a bad version is caught during its rollout, beside an oracle
    Canary {
        #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
        fleets: u64,
    },
    /// Check seeded set-ups on a real control plane, then really delete, drain or finish them, and compare
    Predict {
        #[arg(long, default_value_t = 240)]
        set_ups: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Run a release's collector and CLI against this checkout's server, and its server with this collector
    Skew {
        #[arg(default_value = skew::RELEASE)]
        commit: String,
    },
    /// Check the server's SQL against the migrations, and describe it for builds that have no database
    Queries,
    /// Measure release builds, each beside its baseline
    Bench {
        /// Without any, all of them
        parts: Vec<bench::Part>,
        /// Run dev builds at a tenth of the size, which shows only that it works
        #[arg(long)]
        small: bool,
        /// Run each part with the programs of this commit first, such as a release's
        #[arg(long, value_name = "COMMIT")]
        against: Option<String>,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    let command = Command::parse();
    Logging::text("warn,sqlx=error,unstick_conda=info").start();
    unstick_process::install_tls_provider();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let interrupted = unstick_process::shutdown_signal()?;
        let work = async {
            match command {
                Command::Demo { keep, history } => demo::run(keep, history).await,
                Command::Cluster => demo::empty_cluster().await,
                Command::Regressions { fleets } => Ok(tokio::task::spawn_blocking(move || trial::run(fleets)).await?),
                Command::Canary { fleets } => Ok(tokio::task::spawn_blocking(move || canary::run(fleets)).await?),
                Command::Predict { set_ups, seed } => predict::run(set_ups, seed).await,
                Command::Node { parts, record } => node::run(&parts, record.as_deref()).await,
                Command::Chaos { faults, seed, from } => chaos::run_from(&from, faults, seed).await,
                Command::Fuzz { rounds, seed } => tokio::task::spawn_blocking(move || fuzz::run(rounds, seed)).await?,
                Command::Skew { commit } => skew::run(&commit).await,
                Command::Queries => queries::describe().await,
                Command::Bench { parts, small, against } => bench::run(&parts, small, against.as_deref()).await,
            }
        };
        // Dropping the work stops every process that it started.
        tokio::select! {
            done = work => done.map(|()| ExitCode::SUCCESS),
            () = interrupted => Ok(ExitCode::from(130)),
        }
    });
    runtime.shutdown_background();
    while nix::sys::wait::wait().is_ok() {}
    Ok(outcome.unwrap_or_else(|error: anyhow::Error| {
        eprintln!("lab: {error:#}");
        ExitCode::FAILURE
    }))
}
