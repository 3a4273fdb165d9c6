//! Upstream's minors, and until when they are supported.

use std::sync::LazyLock;

use chrono::NaiveDate;
use serde::Deserialize;
use unstick_core::api::Support;
use unstick_core::version::Version;

#[derive(Deserialize)]
struct File {
    releases: Vec<Release>,
}

#[derive(Deserialize)]
struct Release {
    newest: Version,
    end_of_life: Option<NaiveDate>,
}

/// Oldest first.
static RELEASES: LazyLock<Vec<Release>> =
    LazyLock::new(|| toml::from_str::<File>(include_str!("../data/releases.toml")).expect("tests read it").releases);

pub fn support(version: Version, today: NaiveDate) -> Support {
    match RELEASES.iter().find(|release| release.newest.branch() == version.branch()) {
        Some(Release { end_of_life, .. }) => {
            Support { supported: Some(end_of_life.is_none_or(|end| today <= end)), end_of_life: *end_of_life }
        }
        None => Support { supported: (version < RELEASES[0].newest).then_some(false), end_of_life: None },
    }
}

/// The newest patch of each minor that is supported, lowest first.
pub fn supported(today: NaiveDate) -> impl Iterator<Item = Version> {
    RELEASES.iter().map(|release| release.newest).filter(move |newest| support(*newest, today).supported == Some(true))
}
