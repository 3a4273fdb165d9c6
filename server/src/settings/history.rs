use std::path::PathBuf;
use std::time::Duration;

use unstick_process::settings::{self, Setting, Sources, duration_between};

use super::DAY;

const DETAIL: Setting =
    Setting::new("UNSTICK_HISTORY", "how long to keep what has been resolved, from 7d, or forever").or("400d");
const STATISTICS: Setting =
    Setting::new("UNSTICK_STATISTICS_HISTORY", "how long to keep daily statistics, from UNSTICK_HISTORY, or forever")
        .or("forever");
const REMEDIATIONS: Setting = Setting::new(
    "UNSTICK_REMEDIATION_HISTORY",
    "how long to keep ended remediations, policies and freezes, from 7d, or forever",
)
.or("forever");
const AUDIT: Setting =
    Setting::new("UNSTICK_AUDIT_HISTORY", "how long to keep audit entries and dead tokens, from 7d, or forever")
        .or("forever");
const AUDIT_ARCHIVE: Setting =
    Setting::new("UNSTICK_AUDIT_ARCHIVE", "a folder that gets audit entries before they are pruned");

pub const SETTINGS: [&Setting; 5] = [&DETAIL, &STATISTICS, &REMEDIATIONS, &AUDIT, &AUDIT_ARCHIVE];

/// `None` keeps everything.
pub struct HistorySettings {
    pub detail: Option<Duration>,
    pub statistics: Option<Duration>,
    pub remediations: Option<Duration>,
    pub audit: Option<Duration>,
    pub audit_archive: Option<PathBuf>,
}

impl HistorySettings {
    pub fn load(sources: &Sources) -> Result<Self, settings::Error> {
        let detail = sources.required(&DETAIL, period)?;
        let outlasting_detail = |text: &str| match period(text)? {
            Some(own) if detail.is_none_or(|detail| own < detail) => {
                Err("it is shorter than UNSTICK_HISTORY".to_owned())
            }
            own => Ok(own),
        };
        let folder = |path: &str| tempfile::tempfile_in(path).map(|_| PathBuf::from(path));
        Ok(Self {
            detail,
            statistics: sources.required(&STATISTICS, outlasting_detail)?,
            remediations: sources.required(&REMEDIATIONS, period)?,
            audit: sources.required(&AUDIT, period)?,
            audit_archive: sources.optional(&AUDIT_ARCHIVE, folder)?,
        })
    }
}

fn period(text: &str) -> Result<Option<Duration>, String> {
    (text != "forever").then(|| duration_between(7 * DAY, 36_500 * DAY)(text)).transpose()
}
