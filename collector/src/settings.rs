use std::num::NonZeroU32;
use std::time::Duration;

use secrecy::SecretString;
use unstick_core::criteria::{Criteria, Scope};
use unstick_core::protocol::MAX_HEARTBEAT_SECONDS;
use unstick_core::remedy::Permissions;
use unstick_core::time::{Timer, parse_duration};
use unstick_process::logging::{self, EnvFilter, LOG};
use unstick_process::settings::{self, Setting, Sources, duration_between};
use url::Url;

const SERVER_URL: Setting = Setting::new("UNSTICK_SERVER_URL", "the server's URL, such as https://unstick.example.com");
const TOKEN: Setting = Setting::new("UNSTICK_TOKEN", "the token that POST /api/v1/clusters returned").secret();
const CONTEXT: Setting = Setting::new("UNSTICK_CONTEXT", "a kubeconfig context, if not the current one");
const ALLOW: Setting = Setting::new("UNSTICK_ALLOW", "remedies and probe, between commas; unset is read-only");
const STUCK_AFTER: Setting =
    Setting::new("UNSTICK_STUCK_AFTER", "a time without progress, such as 10m or 10m,pod-unschedulable=1h").or("10m");
const FINISHED_AFTER: Setting =
    Setting::new("UNSTICK_FINISHED_AFTER", "the age of a forgotten Job, such as 7d").or("7d");
const NAMESPACES: Setting = Setting::new("UNSTICK_NAMESPACES", "the only namespaces to read, between commas");
const EXCLUDE_NAMESPACES: Setting =
    Setting::new("UNSTICK_EXCLUDE_NAMESPACES", "namespaces not to judge, between commas");
const SELECTOR: Setting = Setting::new("UNSTICK_SELECTOR", "a label selector, such as team=data,tier!=dev");
const HEARTBEAT: Setting = Setting::new("UNSTICK_HEARTBEAT", "the time between heartbeats, such as 30s").or("30s");
const WRITE_RATE: Setting =
    Setting::new("UNSTICK_WRITE_RATE", "the most objects to change in a second, from 1").or("5");
const RETENTION_MIN_AGE: Setting = Setting::new(
    "UNSTICK_RETENTION_MIN_AGE",
    "the least age at which a retention policy may delete, such as 5m; or never or immediately",
)
.or("never");

pub struct Settings {
    pub server_url: Url,
    pub token: SecretString,
    pub context: Option<String>,
    pub permissions: Permissions,
    pub criteria: Criteria,
    pub heartbeat: Duration,
    pub write_rate: NonZeroU32,
    pub retention_min_age: Timer,
}

impl Settings {
    pub fn load() -> Result<(Self, EnvFilter), settings::Error> {
        let sources = Sources::load(
            clap::command!(),
            &[
                &SERVER_URL,
                &TOKEN,
                &CONTEXT,
                &ALLOW,
                &STUCK_AFTER,
                &FINISHED_AFTER,
                &NAMESPACES,
                &EXCLUDE_NAMESPACES,
                &SELECTOR,
                &HEARTBEAT,
                &WRITE_RATE,
                &RETENTION_MIN_AGE,
                &LOG,
            ],
        )?;
        let settings = Self {
            server_url: sources.required(&SERVER_URL, server_url)?,
            token: sources.required(&TOKEN, settings::token)?.into(),
            context: sources.optional(&CONTEXT, str::parse)?,
            permissions: sources.optional(&ALLOW, str::parse)?.unwrap_or_default(),
            criteria: Criteria {
                stuck_after: sources.required(&STUCK_AFTER, str::parse)?,
                finished_after: sources.required(&FINISHED_AFTER, parse_duration)?,
                scope: Scope {
                    namespaces: sources.optional(&NAMESPACES, str::parse)?.unwrap_or_default(),
                    excluded_namespaces: sources.optional(&EXCLUDE_NAMESPACES, str::parse)?.unwrap_or_default(),
                    selector: sources.optional(&SELECTOR, str::parse)?.unwrap_or_default(),
                },
            },
            heartbeat: sources.required(&HEARTBEAT, duration_between(1, MAX_HEARTBEAT_SECONDS.into()))?,
            write_rate: sources.required(&WRITE_RATE, str::parse)?,
            retention_min_age: sources.required(&RETENTION_MIN_AGE, str::parse)?,
        };
        Ok((settings, sources.required(&LOG, logging::parse_filter)?))
    }
}

fn server_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| error.to_string())?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err("it does not begin with http:// or https://".to_owned()),
    }
}
