//! Checks of what callers send. Each names the field at fault.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use unstick_core::api::{ObjectSelector, split_label};
use unstick_core::time::{Period, after};

use crate::error::{Error, Result};

const MAX_LABELS: usize = 64;
const MAX_OWNERS: usize = 1000;

/// Text that is not blank and at most `most` characters long.
pub fn check_text(field: &str, text: &str, most: usize) -> Result<()> {
    match text.trim().is_empty() || text.chars().count() > most {
        true => Err(Error::invalid(format!("{field}: expected 1 to {most} characters"))),
        false => Ok(()),
    }
}

/// As [`check_text`], for a name that will stand in tables and logs.
pub fn check_line(field: &str, text: &str, most: usize) -> Result<()> {
    check_text(field, text, most)?;
    match text.chars().any(char::is_control) || text.trim() != text {
        true => Err(Error::invalid(format!("{field}: expected no control characters, and no space at either end"))),
        false => Ok(()),
    }
}

pub fn check_range(field: &str, number: u32, range: RangeInclusive<u32>) -> Result<()> {
    match range.contains(&number) {
        true => Ok(()),
        false => Err(Error::invalid(format!("{field}: expected {} to {}", range.start(), range.end()))),
    }
}

/// A time to come, no further off than `most`.
pub fn check_ahead(field: &str, time: DateTime<Utc>, most: Period) -> Result<()> {
    let now = Utc::now();
    match now < time && time <= after(now, most.duration()) {
        true => Ok(()),
        false => Err(Error::invalid(format!("{field}: expected a time in the future, and at most {most} ahead"))),
    }
}

pub fn check_labels(field: &str, labels: &BTreeMap<String, String>) -> Result<()> {
    if labels.len() > MAX_LABELS {
        return Err(Error::invalid(format!("{field}: expected at most {MAX_LABELS}")));
    }
    for (key, value) in labels {
        check_line(field, key, 200)?;
        if !value.is_empty() {
            check_line(&format!("{field}.{key}"), value, 200)?;
        }
    }
    Ok(())
}

/// Also refuses several labels in one, unless they are among the `stored` ones already.
pub fn check_cluster_labels(
    field: &str,
    labels: &BTreeMap<String, String>,
    stored: &BTreeMap<String, String>,
) -> Result<()> {
    check_labels(field, labels)?;
    let mut new = labels.iter().filter(|(name, value)| stored.get(*name) != Some(value));
    match new.find(|(name, value)| name.contains('=') || split_label(name, value).len() > 1) {
        Some((name, value)) => Err(Error::invalid(format!(
            r#"{field}: {name:?}: {value:?} is several labels in one; give each by itself, as in {{"env": "prod", "region": "eu"}}"#
        ))),
        None => Ok(()),
    }
}

/// `prefix` leads the names of its fields.
pub fn check_objects(prefix: &str, ObjectSelector { namespaces, teams }: &ObjectSelector) -> Result<()> {
    let is_of_namespace = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-');
    let is_of_team = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let fields = [
        ("namespaces", namespaces, is_of_namespace as fn(char) -> bool, "a namespace's name"),
        ("teams", teams, is_of_team, "a value that a label can have"),
    ];
    for (field, names, is_allowed, expected) in fields {
        let Some(names) = names else { continue };
        let wrong = names.iter().find(|name| !(1..=63).contains(&name.len()) || !name.chars().all(is_allowed));
        let problem = match wrong {
            _ if names.is_empty() => "the list is empty; leave it out to mean any".to_owned(),
            _ if names.len() > MAX_OWNERS => format!("expected at most {MAX_OWNERS}"),
            Some(name) => format!("{name:?} is not {expected}"),
            None => continue,
        };
        return Err(Error::invalid(format!("{prefix}{field}: {problem}")));
    }
    Ok(())
}

/// The version of a record that the caller means to change.
pub enum Precondition {
    Any,
    /// Each with its quotes.
    OneOf(Vec<String>),
    Malformed,
}

impl Precondition {
    pub fn holds_for(&self, etag: &str) -> bool {
        match self {
            Self::Any => true,
            Self::OneOf(etags) => etags.iter().any(|own| own == etag),
            Self::Malformed => false,
        }
    }
}

/// The plus sign of `+k3s1` or of an offset, left unescaped in a URL, arrives as a space.
pub fn with_plus_signs(parameter: &str) -> String {
    parameter.replace(' ', "+")
}
