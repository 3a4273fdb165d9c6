//! `unstick policy`.

mod deployment;
mod import;
mod operator_flags;
mod preview;

use std::process::ExitCode;

use anyhow::Result;

use crate::fleet::{Listing, policies};

/// List, request and decide on policies; write and try out retention policies with no server
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// A policy to show in full, with what it would do now
    id: Option<String>,
    /// Such as pending, active or stopped
    #[arg(long)]
    state: Option<String>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    OnServer(policies::Command),
    Import(import::Arguments),
    Preview(Box<preview::Arguments>),
}

pub async fn run(Arguments { command, id, state, listing }: Arguments) -> Result<ExitCode> {
    match command {
        Some(Command::Import(arguments)) => import::run(arguments)?,
        Some(Command::Preview(arguments)) => preview::run(*arguments).await?,
        Some(Command::OnServer(command)) => policies::run(command).await?,
        None => policies::show(id, state, listing).await?,
    }
    Ok(ExitCode::SUCCESS)
}
