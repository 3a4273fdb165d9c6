//! `unstick freeze`.

use anyhow::Result;
use chrono::Utc;
use serde_json::json;
use unstick_core::api::{Freeze, NewFreeze};
use unstick_core::time::{Period, after};

use super::consent::Consent;
use super::flags::{Among, selector_text};
use super::ids::{self, short};
use super::listing::{Column, Listing};
use super::login::connect;
use crate::output::{say, since};

/// Stop all writes to some clusters or to the fleet, approved ones too
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(long, required = true)]
    reason: Option<String>,
    #[command(flatten)]
    among: Among,
    /// Such as 4h [default: until it is lifted]
    #[arg(long = "for", value_name = "TIME")]
    lasts: Option<Period>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the freezes that are in force
    List(Listing),
    /// Lift a freeze. Approved plans go on at once
    Lift {
        id: String,
        #[arg(long)]
        reason: String,
        #[command(flatten)]
        consent: Consent,
    },
}

const COLUMNS: &[Column<Freeze>] = &[
    ("ID", |one| short(one.id)),
    ("CLUSTERS", |one| selector_text(&one.clusters)),
    ("BY", |one| one.created_by.clone()),
    ("AGE~", |one| since(one.created_at)),
    ("ENDS~", |one| one.until.map_or("when lifted".to_owned(), since)),
    ("REASON", |one| one.reason.clone()),
];

pub async fn run(Arguments { command, reason, among, lasts, consent }: Arguments) -> Result<()> {
    let client = connect()?;
    match command {
        Some(Command::List(listing)) => {
            listing.show(&client, "freezes?active=true", &Vec::new(), COLUMNS, "Nothing is frozen.").await?
        }
        Some(Command::Lift { id, reason, consent }) => {
            let id = ids::resolve(&client, &["freezes"], &id).await?;
            if consent.to(&format!("Lift freeze {}", short(id)))? {
                client.post::<Freeze>(&format!("freezes/{id}/lifting"), &json!({"reason": reason})).await?;
                say(&format!("Freeze {} is lifted.", short(id)))?;
            }
        }
        None => {
            let clusters = among.selector();
            if consent.to(&format!("Freeze {}", selector_text(&clusters)))? {
                let until = lasts.map(|time| after(Utc::now(), time.duration()));
                let freeze = client.freeze(&NewFreeze { clusters, reason: reason.unwrap_or_default(), until }).await?;
                say(&format!(
                    "Frozen: {}. To end it: unstick freeze lift {} --reason WHY",
                    selector_text(&freeze.clusters),
                    short(freeze.id)
                ))?;
            }
        }
    }
    Ok(())
}
