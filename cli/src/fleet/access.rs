//! `unstick principals`, `unstick tokens` and `unstick rules`.

use anyhow::Result;
use chrono::Utc;
use reqwest::Method;
use unstick_core::api::{
    ApprovalRule, NewPrincipal, NewToken, Principal, PrincipalChange, Role, StoredApprovalRule, Token, WithToken,
};
use unstick_core::remedy::Risk;
use unstick_core::time::{Period, Time, after, stamp};

use super::consent::Consent;
use super::flags::{Among, selector_text};
use super::ids::{self, short};
use super::listing::{Column, Listing, text};
use super::login::connect;
use crate::client::{Client, answer};
use crate::output::{say, since};

/// List, add and change the people and programs that may sign in (admin)
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Principals {
    #[command(subcommand)]
    command: Option<PrincipalCommand>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum PrincipalCommand {
    /// Add one, and print its token
    Add {
        name: String,
        /// viewer, operator, approver or admin
        #[arg(long, value_parser = role)]
        role: Role,
        #[command(flatten)]
        among: Among,
    },
    /// Change one's role or scope, or shut it out
    Set {
        name: String,
        /// viewer, operator, approver or admin
        #[arg(long, value_parser = role)]
        role: Option<Role>,
        #[command(flatten)]
        among: Among,
        /// Widen its scope to the whole fleet
        #[arg(long, conflicts_with_all = ["cluster", "selector"])]
        all_clusters: bool,
        #[arg(long)]
        disabled: Option<bool>,
    },
}

fn role(text: &str) -> Result<Role, &'static str> {
    text.parse().map_err(|_| "expected viewer, operator, approver or admin")
}

const PRINCIPALS: &[Column<Principal>] = &[
    ("NAME", |one| one.name.clone()),
    ("ROLE", |one| one.role.to_string()),
    ("CLUSTERS", |one| selector_text(&one.clusters)),
    ("SIGNS IN", |one| {
        if one.disabled {
            "disabled"
        } else if one.signs_on {
            "by sign-on"
        } else {
            "by token"
        }
        .to_owned()
    }),
];

/// The token alone goes to standard output, for a script to take.
fn hand_over(token: &str, expires_at: Option<Time>) -> Result<()> {
    eprintln!(
        "This token is shown only now, and expires {}:",
        expires_at.map_or("never".to_owned(), |time| format!("at {}", stamp(time)))
    );
    say(token)
}

pub async fn principals(Principals { command, listing }: Principals) -> Result<()> {
    let client = connect()?;
    match command {
        None => listing.show(&client, "principals", &Vec::new(), PRINCIPALS, "There is none.").await,
        Some(PrincipalCommand::Add { name, role, among }) => {
            let added = client.create_principal(&NewPrincipal { name, role, clusters: among.selector() }).await?;
            hand_over(&added.token, added.token_expires_at)
        }
        Some(PrincipalCommand::Set { name, role, among, all_clusters, disabled }) => {
            let clusters = Some(among.selector()).filter(|selector| all_clusters || !selector.is_whole_fleet());
            let path = format!("principals/{}", ids::resolve(&client, &["principals"], &name).await?);
            let now: Principal =
                client.send(Method::PATCH, &path, &PrincipalChange { role, clusters, disabled }).await?;
            say(&format!(
                "{name} is {}{} for {}.",
                if now.disabled { "disabled, and was " } else { "" },
                now.role,
                selector_text(&now.clusters)
            ))
        }
    }
}

/// List and revoke your tokens and sessions, or as an admin anyone's
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Tokens {
    #[command(subcommand)]
    command: Option<TokenCommand>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum TokenCommand {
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

#[derive(clap::Args)]
pub struct Removal {
    id: String,
    #[command(flatten)]
    consent: Consent,
}

impl Removal {
    pub async fn remove(self, client: &Client, list: &str, what: &str) -> Result<()> {
        let id = ids::resolve(client, &[list], &self.id).await?;
        if self.consent.to(&format!("Remove {what} {}", self.id))? {
            answer(client.call(Method::DELETE, &format!("{list}/{id}"))).await?;
            say(&format!("The {what} {} is removed.", self.id))?;
        }
        Ok(())
    }
}

const TOKENS: &[Column<Token>] = &[
    ("ID", |one| short(one.id)),
    ("OF", |one| one.principal.clone().unwrap_or_else(|| format!("cluster {}", text(&one.cluster)))),
    ("KIND", |one| if one.is_session { "session" } else { "token" }.to_owned()),
    ("MADE BY", |one| text(&one.created_by)),
    ("AGE~", |one| since(one.created_at)),
    ("EXPIRES~", |one| one.expires_at.map_or("never".to_owned(), since)),
];

pub async fn tokens(Tokens { command, listing }: Tokens) -> Result<()> {
    let client = connect()?;
    match command {
        None => listing.show(&client, "tokens?live=true", &Vec::new(), TOKENS, "None is live.").await,
        Some(TokenCommand::Add { principal, cluster, lasts }) => {
            let expires_at = lasts.map(|time| after(Utc::now(), time.duration()));
            let made: WithToken<Token> = client.post("tokens", &NewToken { principal, cluster, expires_at }).await?;
            hand_over(&made.token, made.token_expires_at)
        }
        Some(TokenCommand::Revoke(removal)) => removal.remove(&client, "tokens", "token").await,
    }
}

/// List, add and delete approval rules
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Rules {
    #[command(subcommand)]
    command: Option<RuleCommand>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum RuleCommand {
    /// Add a rule (admin)
    Add {
        name: String,
        /// The approvals that it asks for
        #[arg(long)]
        quorum: u8,
        #[command(flatten)]
        among: Among,
        /// low or high [default: both]
        #[arg(long)]
        risk: Option<Risk>,
        /// Whose approval counts, between commas [default: any approver's]
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        approvers: Vec<String>,
        /// Such as 4h
        #[arg(long, value_name = "TIME")]
        expires_after: Option<Period>,
        /// Each approver must give a reason
        #[arg(long)]
        reason_required: bool,
    },
    /// Delete a rule, by its id (admin)
    Delete(Removal),
}

const RULES: &[Column<StoredApprovalRule>] = &[
    ("ID", |one| short(one.id)),
    ("NAME", |one| one.rule.name.clone()),
    ("CLUSTERS", |one| selector_text(&one.rule.clusters)),
    ("RISK", |one| text(&one.rule.risk)),
    ("QUORUM", |one| one.rule.quorum.to_string()),
    ("APPROVERS", |one| Vec::from_iter(one.rule.approvers.clone()).join(",")),
    ("EXPIRY", |one| text(&one.rule.expires_after)),
];

pub async fn rules(Rules { command, listing }: Rules) -> Result<()> {
    let client = connect()?;
    match command {
        None => {
            listing
                .show(
                    &client,
                    "approval-rules",
                    &Vec::new(),
                    RULES,
                    "With no rule, low risk takes one approver and high risk two.",
                )
                .await
        }
        Some(RuleCommand::Add { name, quorum, among, risk, approvers, expires_after, reason_required }) => {
            let (clusters, approvers) = (among.selector(), approvers.into_iter().collect());
            let rule = ApprovalRule { name, clusters, risk, quorum, approvers, expires_after, reason_required };
            let added: StoredApprovalRule = client.post("approval-rules", &rule).await?;
            say(&format!("Rule {} is in force, as {}.", rule.name, short(added.id)))
        }
        Some(RuleCommand::Delete(removal)) => removal.remove(&client, "approval-rules", "rule").await,
    }
}
