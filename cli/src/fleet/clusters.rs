//! `unstick clusters`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use reqwest::Method;
use unstick_core::api::{Cluster, NewCluster, NewClusterName, Withdrawal, label_warnings, parse_labels, split_label};

use super::consent::Consent;
use super::flags::{between_commas, labels_text};
use super::listing::{Column, Listing, marked, text, warn};
use super::login::connect;
use crate::client::{Client, fetch};
use crate::output::{fields, plain, say, since};

/// List clusters, show one, or add, label, rename or retire one
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// A cluster to show in full
    name: Option<String>,
    /// Only those with these labels, such as env=prod,region=eu
    #[arg(short = 'l', long, value_name = "LABELS", value_parser = parse_labels)]
    selector: Option<BTreeMap<String, String>>,
    #[arg(long, value_parser = ["new", "live", "blind", "stale", "retired"])]
    state: Option<String>,
    /// The control plane's: minors or patches between commas, such as 1.30 or v1.30.3
    #[arg(long, value_name = "VERSIONS")]
    minor: Vec<String>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add a cluster, and print its collector's token (admin)
    Add {
        name: String,
        /// Such as env=prod,region=eu
        #[arg(short, long, value_parser = parse_labels)]
        labels: Option<BTreeMap<String, String>>,
    },
    /// Set a cluster's labels with NAME=VALUE, and remove them with NAME- (admin)
    Label {
        name: String,
        #[arg(required = true)]
        changes: Vec<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Give a cluster another name, also in the scopes, freezes, rules and routes that name it (admin)
    Rename { name: String, new_name: String },
    /// Take a cluster out of the fleet, and keep its history (admin)
    Retire {
        name: String,
        #[arg(long)]
        reason: String,
        #[command(flatten)]
        consent: Consent,
    },
}

const COLUMNS: &[Column<Cluster>] = &[
    ("NAME", |one| marked(&one.name, one.simulated)),
    ("STATE", |one| one.state.to_string()),
    ("VERSION", |one| text(&one.kubernetes_version)),
    ("INCIDENTS", |one| one.open_incidents.to_string()),
    ("WRITES", |one| {
        if one.frozen.is_some() {
            "frozen"
        } else if one.allow.is_empty() {
            "none"
        } else {
            "allowed"
        }
        .to_owned()
    }),
    ("BLIND SPOTS", |one| one.blind_spots.len().to_string()),
    ("SEEN~", |one| text(&one.last_seen_at.map(since))),
    ("+LABELS", |one| labels_text(&one.labels)),
    ("+ALLOW", |one| one.allow.join(",")),
];

fn warning(Cluster { name, labels, link_warnings, .. }: &Cluster) -> Option<String> {
    let is_mislabelled = labels.iter().any(|(name, value)| split_label(name, value).len() > 1);
    let of_labels = is_mislabelled
        .then(|| format!("{name} has several labels in one, which selectors miss; see unstick clusters NAME"));
    link_warnings.first().map(|warning| format!("{name}: {warning}")).or(of_labels)
}

async fn named(client: &Client, name: &str) -> Result<Cluster> {
    client
        .clusters(&[("cluster", name)])
        .await?
        .pop()
        .with_context(|| format!("no cluster is named {name:?}; unstick clusters lists them"))
}

pub async fn run(Arguments { command, name, selector, state, minor, listing }: Arguments) -> Result<()> {
    let client = connect()?;
    match (command, name) {
        (Some(Command::Add { name, labels }), _) => {
            let added = client
                .create_cluster(&NewCluster { name, labels: labels.unwrap_or_default(), simulated: false })
                .await?;
            warn(&added.created.label_warnings);
            eprintln!("Start its collector with this token, which is shown only now:");
            eprintln!("  UNSTICK_SERVER_URL={} UNSTICK_TOKEN=... unstick-collector", client.server());
            say(&added.token)
        }
        (Some(Command::Label { name, changes, consent }), _) => {
            let Cluster { id, labels: mut all, labels_etag, frozen, .. } = named(&client, &name).await?;
            for change in changes {
                match change.strip_suffix('-').filter(|name| !name.contains('=')) {
                    Some(name) => drop(all.remove(name)),
                    None => all.extend(parse_labels(&change).map_err(anyhow::Error::msg)?),
                }
            }
            warn(&label_warnings(&all));
            let frozen_now = text(&frozen.as_ref().map(|reason| format!(" It is frozen now: {reason}")));
            eprintln!("Freezes, scopes, approval rules and policies follow a cluster's labels.{}", plain(&frozen_now));
            if !consent.to(&format!("Label {name} {}", labels_text(&all)))? {
                return Ok(());
            }
            let put = client.call(Method::PUT, &format!("clusters/{id}/labels")).json(&all);
            let cluster: Cluster = fetch(put.header("if-match", labels_etag.as_deref().unwrap_or("*"))).await?;
            let thaw = if frozen.is_some() && cluster.frozen.is_none() { ", and is no longer frozen" } else { "" };
            say(&format!("{name} is labelled {}{thaw}", labels_text(&cluster.labels)))
        }
        (Some(Command::Rename { name, new_name }), _) => {
            let path = format!("clusters/{}/name", named(&client, &name).await?.id);
            let cluster: Cluster = client.send(Method::PUT, &path, &NewClusterName { name: new_name }).await?;
            eprintln!(
                "Change the name too in its collector's values, in your configuration files and in UNSTICK_OIDC_GROUPS."
            );
            say(&format!("{name} is now {}", cluster.name))
        }
        (Some(Command::Retire { name, reason, consent }), _) => {
            let Cluster { id, state, open_incidents, .. } = named(&client, &name).await?;
            eprintln!("It is {state}. Its tokens are revoked, and its open incidents ({open_incidents}) end.");
            if consent.to(&format!("Retire {name}"))? {
                client.post::<Cluster>(&format!("clusters/{id}/retirement"), &Withdrawal { reason }).await?;
                say(&format!("{name} is retired"))?;
            }
            Ok(())
        }
        (None, Some(name)) if !listing.watch => {
            let cluster = named(&client, &name).await?;
            listing.output.print(&cluster, || describe(&cluster))
        }
        (None, name) => {
            let filters = vec![
                ("cluster", name),
                ("label", selector.as_ref().map(labels_text)),
                ("state", state),
                ("minor", between_commas(&minor)),
            ];
            listing
                .show_with_warnings(
                    &client,
                    "clusters",
                    &filters,
                    COLUMNS,
                    "No cluster matches. An admin adds one with: unstick clusters add NAME",
                    warning,
                )
                .await
        }
    }
}

fn describe(one: &Cluster) -> String {
    let head = [
        ("Name", marked(&one.name, one.simulated)),
        ("State", one.state.to_string()),
        ("Frozen", text(&one.frozen)),
        (
            "Warning",
            text(&one.token_reused_at.map(|time| format!("another cluster used its token {} ago", since(time)))),
        ),
        ("Labels", labels_text(&one.labels)),
        ("Kubernetes", text(&one.kubernetes_version)),
        ("Collector", text(&one.collector_version)),
        ("Last seen", text(&one.last_seen_at.map(|time| format!("{} ago", since(time))))),
        ("Allows", if one.allow.is_empty() { "only reading".to_owned() } else { one.allow.join(", ") }),
        ("Retention", format!("least age {}", one.retention_min_age)),
        ("Incidents", format!("{} open", one.open_incidents)),
    ];
    let warnings = one.label_warnings.iter().chain(&one.link_warnings).map(|warning| ("Warning", warning.clone()));
    fields(head.into_iter().chain(warnings).chain(one.blind_spots.iter().map(|spot| ("Blind spot", spot.to_string()))))
}
