//! The command line as a whole, and what its exit status means.

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use unstick_process::tls;

use crate::{api_groups, check, client, examples, explain, fleet, known_issues, mcp, output, policy, scan, wait};

const EXIT_STATUSES: &str = "Exit status:
  0  done
  1  scan, check or wait found something, a watched remediation did not succeed, or the answer to a question was no
  2  an error
  3  not signed in, or not allowed; for wait, timed out; for regressions --gate, too early";

#[derive(Parser)]
#[command(version, about, after_help = EXIT_STATUSES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Scan(scan::Arguments),
    Explain(explain::Arguments),
    Check(check::Arguments),
    Wait(wait::Arguments),
    KnownIssues(known_issues::Arguments),
    ApiGroups(api_groups::Arguments),
    #[command(flatten)]
    Fleet(fleet::Command),
    #[command(visible_alias = "policies")]
    Policy(policy::Arguments),
    Mcp(mcp::Arguments),
    /// Print a script that completes commands, as in: source <(unstick completion bash)
    Completion {
        shell: clap_complete::Shell,
    },
}

/// `name` is how the program was called.
#[tokio::main(flavor = "current_thread")]
pub async fn run(name: &'static str) -> ExitCode {
    unstick_process::install_tls_provider();
    let arguments =
        Arguments::from_arg_matches(&examples::add(Arguments::command(), "unstick").bin_name(name).get_matches());
    dispatch(arguments.unwrap_or_else(|error| error.exit()).command).await.unwrap_or_else(|error| {
        let (status, next) = diagnose(&error);
        eprintln!("unstick: {}", output::plain(&format!("{error:#}")));
        next.into_iter().for_each(|next| eprintln!("{next}"));
        ExitCode::from(status)
    })
}

async fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Scan(arguments) => scan::run(arguments).await,
        Command::Explain(arguments) => explain::run(arguments).await,
        Command::Check(arguments) => check::run(arguments).await,
        Command::Wait(arguments) => wait::run(arguments).await,
        Command::KnownIssues(arguments) => known_issues::run(arguments),
        Command::ApiGroups(arguments) => api_groups::run(arguments).await,
        Command::Fleet(command) => fleet::run(command).await,
        Command::Policy(arguments) => policy::run(arguments).await,
        Command::Mcp(arguments) => mcp::run(arguments, Arguments::command()).await.map(|()| ExitCode::SUCCESS),
        Command::Completion { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "unstick", &mut script);
            Ok(output::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)?)
        }
    }
}

/// The exit status, and what to do next.
fn diagnose(error: &anyhow::Error) -> (u8, Option<&'static str>) {
    match error.downcast_ref() {
        Some(client::Error::Refused(problem)) if problem.status == 401 => {
            (3, (!problem.detail.contains("disabled")).then_some("Sign in with: unstick login URL"))
        }
        Some(client::Error::Refused(problem)) if problem.status == 403 => {
            (3, Some("See who you are with: unstick whoami"))
        }
        Some(client::Error::Transport(_)) if tls::is_ca_as_server(&format!("{error:#}")) => {
            (2, Some(tls::CA_AS_SERVER))
        }
        Some(client::Error::Transport(_)) => {
            (2, Some("Check the server's URL and your connection. To change it: unstick login URL"))
        }
        _ if error.is::<fleet::NotSignedIn>() => (3, Some("Sign in with: unstick login URL")),
        _ if error.is::<fleet::Declined>() => (1, None),
        _ => (2, None),
    }
}
