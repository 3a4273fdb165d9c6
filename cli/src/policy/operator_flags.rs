//! Reads the flags of kube-cleanup-operator as Go's `flag` package does.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use unstick_core::time::parse_duration;

pub const PROGRAM: &str = "cleanup-operator";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Legacy,
    New,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Switch,
    Text,
    Time,
    Hours,
}

/// Each flag with its type, its default, and the one mode in which it has an effect.
const FLAGS: [(&str, Type, &str, Option<Mode>); 15] = [
    ("legacy-mode", Type::Switch, "true", None),
    ("namespace", Type::Text, "", None),
    ("dry-run", Type::Switch, "false", None),
    ("run-outside-cluster", Type::Switch, "false", None),
    ("listen-addr", Type::Text, "", None),
    ("delete-successful-after", Type::Time, "15m", Some(Mode::New)),
    ("delete-failed-after", Type::Time, "0", Some(Mode::New)),
    ("delete-orphaned-pods-after", Type::Time, "1h", Some(Mode::New)),
    ("delete-evicted-pods-after", Type::Time, "15m", Some(Mode::New)),
    ("delete-pending-pods-after", Type::Time, "0", Some(Mode::New)),
    ("ignore-owned-by-cronjobs", Type::Switch, "false", Some(Mode::New)),
    ("label-selector", Type::Text, "", Some(Mode::New)),
    ("keep-successful", Type::Hours, "0", Some(Mode::Legacy)),
    ("keep-failures", Type::Hours, "-1", Some(Mode::Legacy)),
    ("keep-pending", Type::Hours, "-1", Some(Mode::Legacy)),
];

/// Its README lists these, but it never parses them.
const LOGGING: [&str; 5] = ["alsologtostderr", "log_backtrace_at", "log_dir", "logtostderr", "vmodule"];

/// The flags that were given. The last of a name wins.
pub struct Flags(BTreeMap<&'static str, String>);

impl Flags {
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let mut flags = Self(BTreeMap::new());
        let mut arguments = arguments.iter().peekable();
        arguments.next_if(|first| first.ends_with(PROGRAM) && !first.starts_with('-'));
        while let Some(argument) = arguments.next() {
            let flag = argument.strip_prefix("--").or_else(|| argument.strip_prefix('-'));
            let Some(flag) = flag.filter(|flag| !flag.is_empty()) else {
                bail!(
                    "{argument:?} is not a flag, so the operator ignores it and all that follows; \
                     a switch takes its value after =, as in --legacy-mode=false"
                );
            };
            let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            ensure!(!LOGGING.contains(&name), "--{name}: the operator's README lists it, but the operator refuses it");
            let Some((name, kind, ..)) = FLAGS.into_iter().find(|(known, ..)| *known == name) else {
                bail!("--{name} is not a flag of kube-cleanup-operator; put unstick's own flags before the operator's");
            };
            let value = match (value, kind) {
                (Some(value), _) => value,
                (None, Type::Switch) => "true",
                (None, _) => arguments.next().with_context(|| format!("--{name} needs a value"))?,
            };
            flags.0.insert(name, value.to_owned());
            // The operator refuses a bad value in either mode.
            match kind {
                Type::Switch => drop(flags.switch(name)?),
                Type::Time => drop(flags.time(name)?),
                Type::Hours => drop(flags.hours(name)?),
                Type::Text => {}
            }
        }
        Ok(flags)
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn mode(&self) -> Result<Mode> {
        Ok(if self.switch("legacy-mode")? { Mode::Legacy } else { Mode::New })
    }

    /// Those that were given, and do nothing in this mode.
    pub fn idle_in(&self, mode: Mode) -> impl Iterator<Item = &'static str> {
        let idle =
            FLAGS.into_iter().filter(move |(name, .., own)| self.is_given(name) && *own != Some(mode) && own.is_some());
        idle.map(|(name, ..)| name)
    }

    pub fn text(&self, name: &str) -> &str {
        let default = || FLAGS.iter().find(|(known, ..)| *known == name).map_or("", |(_, _, default, _)| default);
        self.0.get(name).map_or_else(default, String::as_str)
    }

    pub fn switch(&self, name: &str) -> Result<bool> {
        match self.text(name) {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
            other => bail!("--{name}: expected true or false, not {other:?}"),
        }
    }

    /// `None` for zero or less, which switches a rule off.
    pub fn time(&self, name: &str) -> Result<Option<Duration>> {
        let text = self.text(name);
        let size = text.strip_prefix(['-', '+']).unwrap_or(text);
        let mut units = size.split(|letter: char| letter.is_ascii_digit() || letter == '.');
        let is_go = units.all(|unit| ["", "ns", "us", "µs", "ms", "s", "m", "h"].contains(&unit));
        let duration = parse_duration(size).ok().filter(|_| is_go);
        let duration = duration
            .ok_or_else(|| anyhow!("--{name}: expected a time such as 90s or 1h30m, with no days, not {text:?}"))?;
        Ok(Some(duration).filter(|duration| !duration.is_zero() && !text.starts_with('-')))
    }

    /// `None` for less than zero, which keeps for ever.
    pub fn hours(&self, name: &str) -> Result<Option<u32>> {
        let text = self.text(name);
        let hours: i32 =
            text.parse().map_err(|_| anyhow!("--{name}: expected a whole number of hours, not {text:?}"))?;
        Ok(hours.try_into().ok())
    }
}
