mod access;
mod database;
mod history;

pub use access::{Access, Grant, SignOn};
pub use database::DatabaseSettings;
pub use history::HistorySettings;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use secrecy::SecretString;
use unstick_analysis::Releases;
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::{Cause, Severity};
use unstick_process::logging::{self, Logging};
use unstick_process::metrics::METRICS_LISTEN;
use unstick_process::settings::{self, Setting, Sources, address, duration_between};

use crate::encryption::Keys;

const LISTEN: Setting = Setting::new("UNSTICK_LISTEN", "an address and a port, such as [::]:8080").or("127.0.0.1:8080");
const TLS_CERT: Setting = Setting::new("UNSTICK_TLS_CERT", "a PEM file with the certificate chain, to serve HTTPS");
const TLS_KEY: Setting = Setting::new("UNSTICK_TLS_KEY", "a PEM file with that certificate's key");
const RATE_LIMIT: Setting =
    Setting::new("UNSTICK_RATE_LIMIT", "the most requests a second for one token, from 1").or("200");
const DRAIN: Setting = Setting::new("UNSTICK_DRAIN", "how long to go on serving after SIGTERM, such as 5s");
const START_FROZEN: Setting =
    Setting::new("UNSTICK_START_FROZEN", "a reason to freeze the fleet at start, such as: restored from a snapshot");
const ADMIN_TOKEN: Setting =
    Setting::new("UNSTICK_ADMIN_TOKEN", "the token of the principal admin, or unset to have one made").secret();
const APPROVAL_TTL: Setting =
    Setting::new("UNSTICK_APPROVAL_TTL", "how long a remediation may wait to run, such as 24h").or("24h");
const VERIFY_WITHIN: Setting =
    Setting::new("UNSTICK_VERIFY_WITHIN", "how long a written object has to go free, such as 2m").or("2m");
const SINGLE_OPERATOR: Setting =
    Setting::new("UNSTICK_SINGLE_OPERATOR", "true to let a person approve their own low-risk plans, or false")
        .or("false");
const TOKEN_TTL: Setting =
    Setting::new("UNSTICK_TOKEN_TTL", "the longest life of a principal's token, such as 90d").or("90d");
const MAX_TARGETS: Setting =
    Setting::new("UNSTICK_MAX_TARGETS", "the most objects in one plan, from 1 to 10000").or("10000");
const MAX_FINDINGS: Setting =
    Setting::new("UNSTICK_MAX_FINDINGS", "the most open findings of one cluster, from 1").or("100000");
const MAX_INCIDENTS: Setting =
    Setting::new("UNSTICK_MAX_INCIDENTS", "the most open incidents of one cluster, from 1").or("2000");
const ENCRYPTION_KEYS: Setting = Setting::new(
    "UNSTICK_ENCRYPTION_KEYS",
    "keys from openssl rand -base64 32, between commas, of which the first encrypts destinations' secrets",
)
.secret();
const SEVERITY: Setting =
    Setting::new("UNSTICK_SEVERITY", "severities by cause, such as pod-unschedulable=low,node-gone=high");
const STALE_ALERT_AFTER: Setting =
    Setting::new("UNSTICK_STALE_ALERT_AFTER", "how long a cluster may be stale or blind before an alert, such as 5m")
        .or("5m");
const KNOWN_ISSUES: Setting = Setting::new("UNSTICK_KNOWN_ISSUES", "a TOML file of known issues to add");
const RELEASES: Setting = Setting::new("UNSTICK_RELEASES", "a TOML file of releases and support dates to add");

const DAY: u64 = 86_400;

pub struct Settings {
    pub listen: SocketAddr,
    pub tls: Option<TlsFiles>,
    pub metrics_listen: Option<SocketAddr>,
    pub rate_limit: NonZeroU32,
    pub drain: Duration,
    pub start_frozen: Option<String>,
    pub database: DatabaseSettings,
    pub admin_token: Option<SecretString>,
    pub access: Access,
    pub rules: Rules,
    pub catalogue: Catalogue,
    pub releases: Releases,
    pub history: HistorySettings,
    pub ingest: Ingest,
    pub keys: Keys,
    pub stale_alert_after: Duration,
}

#[derive(Debug)]
pub struct TlsFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

/// How observations are taken in.
pub struct Ingest {
    /// These replace what collectors say.
    pub severities: HashMap<Cause, Severity>,
    pub max_findings: i64,
    pub max_incidents: i64,
}

/// How tokens are issued, and how remediations are approved and judged.
#[derive(Clone, Copy)]
pub struct Rules {
    pub approval_ttl: Duration,
    pub verify_within: Duration,
    pub single_operator: bool,
    pub token_ttl: Duration,
    pub max_targets: usize,
}

impl Settings {
    pub fn load() -> Result<(Self, Logging), settings::Error> {
        let own = [
            &ADMIN_TOKEN,
            &APPROVAL_TTL,
            &VERIFY_WITHIN,
            &SINGLE_OPERATOR,
            &TOKEN_TTL,
            &MAX_TARGETS,
            &MAX_FINDINGS,
            &MAX_INCIDENTS,
            &ENCRYPTION_KEYS,
            &SEVERITY,
            &STALE_ALERT_AFTER,
            &KNOWN_ISSUES,
            &RELEASES,
        ];
        let serving = [&LISTEN, &TLS_CERT, &TLS_KEY, &METRICS_LISTEN, &RATE_LIMIT, &DRAIN, &START_FROZEN];
        let all = [&serving[..], &database::SETTINGS, &own, &history::SETTINGS, &access::SETTINGS, &logging::SETTINGS]
            .concat();
        let sources = Sources::load(clap::command!(), &all)?;
        let tls = match [sources.optional(&TLS_CERT, path)?, sources.optional(&TLS_KEY, path)?] {
            [None, None] => None,
            _ => Some(TlsFiles {
                certificate: sources.required(&TLS_CERT, path)?,
                key: sources.required(&TLS_KEY, path)?,
            }),
        };
        let settings = Self {
            listen: sources.required(&LISTEN, address)?,
            tls,
            metrics_listen: sources.optional(&METRICS_LISTEN, address)?,
            rate_limit: sources.required(&RATE_LIMIT, str::parse)?,
            drain: sources.optional(&DRAIN, duration_between(0, 600))?.unwrap_or_default(),
            start_frozen: sources.optional(&START_FROZEN, str::parse)?,
            database: DatabaseSettings::load(&sources)?,
            admin_token: sources.optional(&ADMIN_TOKEN, settings::token)?.map(SecretString::from),
            catalogue: sources.optional(&KNOWN_ISSUES, catalogue)?.unwrap_or_default(),
            releases: sources.optional(&RELEASES, releases)?.unwrap_or_default(),
            history: HistorySettings::load(&sources)?,
            ingest: Ingest {
                severities: sources.optional(&SEVERITY, severities)?.unwrap_or_default(),
                max_findings: sources.required(&MAX_FINDINGS, NonZeroU32::from_str)?.get().into(),
                max_incidents: sources.required(&MAX_INCIDENTS, NonZeroU32::from_str)?.get().into(),
            },
            keys: sources.optional(&ENCRYPTION_KEYS, str::parse)?.unwrap_or_default(),
            stale_alert_after: sources.required(&STALE_ALERT_AFTER, duration_between(1, 30 * DAY))?,
            access: Access::load(&sources)?,
            rules: Rules {
                approval_ttl: sources.required(&APPROVAL_TTL, duration_between(1, 30 * DAY))?,
                verify_within: sources.required(&VERIFY_WITHIN, duration_between(1, DAY))?,
                single_operator: sources.required(&SINGLE_OPERATOR, str::parse)?,
                token_ttl: sources.required(&TOKEN_TTL, duration_between(1, 3650 * DAY))?,
                max_targets: sources.required(&MAX_TARGETS, plan_size)?,
            },
        };
        Ok((settings, Logging::load(&sources)?))
    }
}

fn path(text: &str) -> std::io::Result<PathBuf> {
    std::fs::File::open(text).map(|_| text.into())
}

fn plan_size(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| (1..=10_000).contains(count)).ok_or("it is not a number in that range")
}

fn catalogue(path: &str) -> Result<Catalogue, String> {
    Catalogue::default().with(&std::fs::read_to_string(path).map_err(|error| error.to_string())?)
}

fn releases(path: &str) -> Result<Releases, String> {
    Releases::default().with(&std::fs::read_to_string(path).map_err(|error| error.to_string())?)
}

fn severities(text: &str) -> Result<HashMap<Cause, Severity>, String> {
    let pair = |pair: &str| {
        let (cause, severity) = pair.split_once('=').ok_or_else(|| format!("{pair:?} has no ="))?;
        let severity = severity.trim().parse().map_err(|_| format!("{severity:?} is not low, medium or high"))?;
        match Cause::from(cause.trim().to_owned()) {
            Cause::Unknown(name) => Err(format!("{name:?} is not one of {}", Cause::choices())),
            cause => Ok((cause, severity)),
        }
    };
    text.split(',').map(pair).collect()
}
