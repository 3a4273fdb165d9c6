//! `unstick policy`.

mod deployment;
mod import;
mod operator_flags;
mod preview;

use std::process::ExitCode;

use anyhow::Result;

/// Write and try out retention policies. Needs no server, and changes nothing.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Import(import::Arguments),
    Preview(Box<preview::Arguments>),
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        Command::Import(arguments) => import::run(arguments)?,
        Command::Preview(arguments) => preview::run(*arguments).await?,
    }
    Ok(ExitCode::SUCCESS)
}
