//! Seeded faults during ingest and remediation, and then a check of everything against the clusters themselves.

mod checks;
mod faults;
mod people;
mod rig;
mod workload;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::sleep;

use self::faults::Fault;
use self::rig::Rig;
use self::workload::Workload;
use crate::product::Programs;

/// The seed fixes the faults, their order and what each strikes, but not where it falls in the work.
pub async fn run(faults: usize, seed: u64) -> Result<()> {
    run_with(Programs::get().await?, &[], faults, seed).await
}

/// It begins with that commit's servers and collectors, and the first faults upgrade them one by one.
pub async fn run_from(commit: &str, faults: usize, seed: u64) -> Result<()> {
    run_with(&Programs::of_commit(commit, "release").await?, &Fault::ROLLING_UPGRADE, faults, seed).await
}

async fn run_with(programs: &Programs, first: &[Fault], faults: usize, seed: u64) -> Result<()> {
    println!("Starting two control planes, two collectors, two servers and Postgres (seed {seed})");
    let mut rig = Rig::start(programs).await?;
    let outcome = strike_and_judge(&mut rig, first, faults, seed).await;
    if outcome.is_err() {
        println!("The logs are in {}", rig.keep_logs()?.display());
    }
    outcome
}

async fn strike_and_judge(rig: &mut Rig, first: &[Fault], count: usize, seed: u64) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    let workload = Workload::begin(rig, random.fork()).await?;
    let mut tally = BTreeMap::new();
    let strike = async {
        let mut deck = Vec::from_iter(first.iter().rev().copied());
        for number in 1..=first.len() + count {
            // Dealt from a shuffled deck, so that a short run has every kind.
            if deck.is_empty() {
                deck = Fault::ALL.to_vec();
                random.shuffle(&mut deck);
            }
            let fault = deck.pop().expect("just filled");
            sleep(Duration::from_millis(random.u64(500..3500))).await;
            println!("{number:>4} {fault:?}");
            fault.strike(rig, &workload, random.fork()).await.with_context(|| format!("fault {number}, {fault:?}"))?;
            *tally.entry(fault).or_insert(0) += 1;
        }
        workload.is_over.set(true);
        anyhow::Ok(())
    };
    tokio::try_join!(strike, workload.run())?;
    println!("Letting it settle, after {tally:?}");
    checks::run(rig, &workload).await
}
