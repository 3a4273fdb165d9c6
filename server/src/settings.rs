mod access;

pub use access::{Access, Grant, SignOn};
use std::collections::HashMap;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use secrecy::SecretString;
use sqlx::postgres::PgConnectOptions;
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::{Cause, Severity};
use unstick_process::logging::{self, EnvFilter, LOG};
use unstick_process::settings::{self, Setting, Sources, duration_between};

const LISTEN: Setting =
    Setting::new("UNSTICK_LISTEN", "an address and a port, such as 0.0.0.0:8080").or("127.0.0.1:8080");
const DATABASE_URL: Setting =
    Setting::new("DATABASE_URL", "postgres://USER:PASSWORD@HOST/DATABASE, or unset for an embedded Postgres").secret();
const DATA_DIR: Setting = Setting::new("UNSTICK_DATA_DIR", "a folder for the embedded Postgres");
const POSTGRES_BIN: Setting =
    Setting::new("UNSTICK_POSTGRES_BIN", "the folder that holds initdb and postgres, or fetch");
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
const HISTORY: Setting =
    Setting::new("UNSTICK_HISTORY", "how long to keep what has been resolved, from 7d, or forever").or("400d");
const SEVERITY: Setting =
    Setting::new("UNSTICK_SEVERITY", "severities by cause, such as pod-unschedulable=low,node-gone=high");
const STALE_ALERT_AFTER: Setting =
    Setting::new("UNSTICK_STALE_ALERT_AFTER", "how long a cluster may be stale or blind before an alert, such as 5m")
        .or("5m");
const KNOWN_ISSUES: Setting = Setting::new("UNSTICK_KNOWN_ISSUES", "a TOML file of known issues to add");

const DAY: u64 = 86_400;

pub struct Settings {
    pub listen: SocketAddr,
    pub database: DatabaseSettings,
    pub admin_token: Option<SecretString>,
    pub access: Access,
    pub rules: Rules,
    pub catalogue: Catalogue,
    /// `None` keeps everything.
    pub history: Option<Duration>,
    pub severities: Severities,
    pub stale_alert_after: Duration,
}

/// These replace what collectors say.
#[derive(Default)]
pub struct Severities(pub HashMap<Cause, Severity>);

pub enum DatabaseSettings {
    External(Box<PgConnectOptions>),
    Embedded { data_dir: PathBuf, programs: ProgramSource },
}

/// Where the embedded Postgres's programs come from.
pub enum ProgramSource {
    /// Those installed, and failing that, fetched ones.
    Any,
    Fetched,
    Folder(PathBuf),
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
    pub fn load() -> Result<(Self, EnvFilter), settings::Error> {
        let own = [
            &LISTEN,
            &DATABASE_URL,
            &DATA_DIR,
            &POSTGRES_BIN,
            &ADMIN_TOKEN,
            &APPROVAL_TTL,
            &VERIFY_WITHIN,
            &SINGLE_OPERATOR,
            &TOKEN_TTL,
            &MAX_TARGETS,
            &HISTORY,
            &SEVERITY,
            &STALE_ALERT_AFTER,
            &KNOWN_ISSUES,
            &LOG,
        ];
        let sources = Sources::load(clap::command!(), &[&own[..], &access::SETTINGS].concat())?;
        let database = match sources.optional(&DATABASE_URL, database_url)? {
            Some(options) => DatabaseSettings::External(Box::new(options)),
            None => DatabaseSettings::Embedded {
                data_dir: match (sources.optional(&DATA_DIR, str::parse)?, dirs::data_local_dir()) {
                    (Some(folder), _) => folder,
                    (None, Some(base)) => base.join("unstick"),
                    (None, None) => sources.required(&DATA_DIR, str::parse)?,
                },
                programs: sources.optional(&POSTGRES_BIN, program_source)?.unwrap_or(ProgramSource::Any),
            },
        };
        let settings = Self {
            listen: sources.required(&LISTEN, address)?,
            database,
            admin_token: sources.optional(&ADMIN_TOKEN, settings::token)?.map(SecretString::from),
            catalogue: sources.optional(&KNOWN_ISSUES, settings::catalogue)?.unwrap_or_default(),
            history: sources.required(&HISTORY, history)?,
            severities: sources.optional(&SEVERITY, severities)?.unwrap_or_default(),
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
        Ok((settings, sources.required(&LOG, logging::parse_filter)?))
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let mut addresses = text.to_socket_addrs().map_err(|error| error.to_string())?;
    addresses.next().ok_or_else(|| "the name has no address".to_owned())
}

fn database_url(text: &str) -> Result<PgConnectOptions, &'static str> {
    if !text.starts_with("postgres://") && !text.starts_with("postgresql://") {
        return Err("it does not begin with postgres://");
    }
    text.parse().map_err(|_| "it is not a valid URL, or has an unknown option")
}

fn program_source(text: &str) -> Result<ProgramSource, &'static str> {
    match PathBuf::from(text) {
        _ if text == "fetch" => Ok(ProgramSource::Fetched),
        folder if folder.join("initdb").is_file() => Ok(ProgramSource::Folder(folder)),
        _ => Err("it holds no initdb"),
    }
}

fn plan_size(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| (1..=10_000).contains(count)).ok_or("it is not a number in that range")
}

fn history(text: &str) -> Result<Option<Duration>, String> {
    (text != "forever").then(|| duration_between(7 * DAY, 36_500 * DAY)(text)).transpose()
}

fn severities(text: &str) -> Result<Severities, String> {
    let pair = |pair: &str| {
        let (cause, severity) = pair.split_once('=').ok_or_else(|| format!("{pair:?} has no ="))?;
        let severity = severity.trim().parse().map_err(|_| format!("{severity:?} is not low, medium or high"))?;
        match Cause::from(cause.trim().to_owned()) {
            Cause::Unknown(name) => Err(format!("{name:?} is not one of {}", Cause::choices())),
            cause => Ok((cause, severity)),
        }
    };
    text.split(',').map(pair).collect::<Result<_, _>>().map(Severities)
}
