//! `unstick tokens`.

use anyhow::Result;
use chrono::Utc;
use unstick_core::api::{NewToken, Token, WithToken};
use unstick_core::time::{Period, Time, after, stamp};

use super::ids::short;
use super::listing::{Column, Listing, text};
use super::login::connect;
use super::removal::Removal;
use crate::output::{say, since};

/// List and revoke your tokens and sessions, or as an admin anyone's
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make another token for a principal or a cluster (admin)
    Add {
        #[arg(long, required_unless_present = "cluster", conflicts_with = "cluster")]
        principal: Option<String>,
        #[arg(long)]
        cluster: Option<String>,
        /// Such as 30d
        #[arg(long = "for", value_name = "TIME")]
        lasts: Option<Period>,
    },
    /// Revoke a token or a session
    Revoke(Removal),
}

const COLUMNS: &[Column<Token>] = &[
    ("ID", |one| short(one.id)),
    ("OF", |one| one.principal.clone().unwrap_or_else(|| format!("cluster {}", text(&one.cluster)))),
    ("KIND", |one| if one.is_session { "session" } else { "token" }.to_owned()),
    ("MADE BY", |one| text(&one.created_by)),
    ("AGE~", |one| since(one.created_at)),
    ("EXPIRES~", |one| one.expires_at.map_or("never".to_owned(), since)),
];

pub async fn run(Arguments { command, listing }: Arguments) -> Result<()> {
    let client = connect()?;
    match command {
        None => listing.show(&client, "tokens?live=true", &Vec::new(), COLUMNS, "None is live.").await,
        Some(Command::Add { principal, cluster, lasts }) => {
            let expires_at = lasts.map(|time| after(Utc::now(), time.duration()));
            let made: WithToken<Token> = client.post("tokens", &NewToken { principal, cluster, expires_at }).await?;
            hand_over(&made.token, made.token_expires_at)
        }
        Some(Command::Revoke(removal)) => removal.remove(&client, "tokens", "token").await,
    }
}

/// The token alone goes to standard output, for a script to take.
pub fn hand_over(token: &str, expires_at: Option<Time>) -> Result<()> {
    eprintln!(
        "This token is shown only now, and expires {}:",
        expires_at.map_or("never".to_owned(), |time| format!("at {}", stamp(time)))
    );
    say(token)
}
