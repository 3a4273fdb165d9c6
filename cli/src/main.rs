use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Scan(unstick::scan::Arguments),
    Explain(unstick::explain::Arguments),
    KnownIssues(unstick::known_issues::Arguments),
    Policy(unstick::policy::Arguments),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    unstick_process::install_tls_provider();
    let outcome = match Arguments::parse().command {
        Command::Scan(arguments) => unstick::scan::run(arguments).await,
        Command::Explain(arguments) => unstick::explain::run(arguments).await,
        Command::KnownIssues(arguments) => unstick::known_issues::run(arguments),
        Command::Policy(arguments) => unstick::policy::run(arguments).await,
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("unstick: {}", unstick::output::plain(&format!("{error:#}")));
        ExitCode::from(2)
    })
}
