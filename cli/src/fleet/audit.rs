//! `unstick audit`.

use std::io::{self, Write};

use anyhow::Result;
use chrono::Utc;
use reqwest::{Method, RequestBuilder};
use unstick_core::api::AuditEntry;
use unstick_core::time::{Time, parse_time, stamp};
use uuid::Uuid;

use super::ids::short;
use super::listing::{Column, Listing, text};
use super::login::connect;
use crate::client::answer;

/// Show who did what, newest first
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    actor: Option<String>,
    /// Such as remediation.approved, or remediation for all that begin so
    #[arg(long)]
    action: Option<String>,
    /// The whole id of an incident, a remediation, a policy or anything else
    #[arg(long, value_name = "ID")]
    subject: Option<Uuid>,
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// A time in RFC 3339, a date, or a time ago such as 7d
    #[arg(long, value_parser = time)]
    since: Option<Time>,
    #[arg(long, value_parser = time)]
    until: Option<Time>,
    /// Print every entry that matches, oldest first
    #[arg(long, value_name = "FORMAT", value_parser = ["csv", "jsonl"], conflicts_with_all = ["output", "watch", "limit"])]
    export: Option<String>,
    #[command(flatten)]
    listing: Listing,
}

fn time(text: &str) -> Result<Time, &'static str> {
    parse_time(text, Utc::now()).ok_or("expected a time such as 2025-03-01T00:00:00Z, 2025-03-01 or 7d")
}

const COLUMNS: &[Column<AuditEntry>] = &[
    ("TIME", |entry| stamp(entry.at)),
    ("ACTOR", |entry| entry.actor.clone()),
    ("ACTION", |entry| entry.action.clone()),
    ("SUBJECT", |entry| short(entry.subject)),
    ("CLUSTER", |entry| text(&entry.cluster)),
    ("+DETAIL", |entry| entry.detail.to_string()),
];

pub async fn run(
    Arguments { actor, action, subject, cluster, since, until, export, listing }: Arguments,
) -> Result<()> {
    let (client, subject) = (connect()?, subject.map(|id| id.to_string()));
    let filters = vec![
        ("actor", actor),
        ("action", action),
        ("subject", subject),
        ("cluster", cluster),
        ("since", since.map(stamp)),
        ("until", until.map(stamp)),
    ];
    match export {
        Some(format) => download(client.call(Method::GET, &format!("audit/export.{format}")).query(&filters)).await,
        None => listing.show(&client, "audit", &filters, COLUMNS, "No entry matches.").await,
    }
}

/// Passes the answer to standard output as it comes.
pub async fn download(request: RequestBuilder) -> Result<()> {
    let mut response = answer(request).await?;
    while let Some(chunk) = response.chunk().await? {
        match io::stdout().write_all(&chunk) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            other => other?,
        }
    }
    Ok(())
}
