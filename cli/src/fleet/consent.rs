//! The question before a change.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use crate::output::plain;

#[derive(Debug, thiserror::Error)]
#[error("nothing was changed")]
pub struct Declined;

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Consent {
    /// False for a dry run.
    pub fn to(&self, deed: &str) -> Result<bool> {
        let deed = plain(deed);
        if self.dry_run {
            eprintln!("Dry run, so nothing was changed. It would: {deed}.");
        } else if !self.yes {
            ensure!(io::stdin().is_terminal(), "there is no terminal to ask on; pass --yes to go ahead, or --dry-run");
            eprint!("{deed}? [y/N] ");
            let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
            ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), Declined);
        }
        Ok(!self.dry_run)
    }
}
