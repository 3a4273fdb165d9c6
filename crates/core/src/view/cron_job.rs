use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZoneDatabase;
use serde::Deserialize;

use super::{Kind, Meta};
use crate::finding::ObjectRef;
use crate::lenient::or_default;
use crate::time::{Time, shifted};

/// Counting stops here, as the CronJob controller's own does.
const MOST_MISSED_RUNS: u32 = 100;

/// Such as `3 runs`, or `at least 100 runs` where counting stopped.
pub fn missed_runs_in_words(runs: u32) -> String {
    match runs {
        1 => "1 run".to_owned(),
        MOST_MISSED_RUNS.. => format!("at least {runs} runs"),
        _ => format!("{runs} runs"),
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct CronJob {
    pub metadata: Meta,
    pub spec: CronJobSpec,
    pub status: CronJobStatus,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CronJobSpec {
    concurrency_policy: String,
    suspend: bool,
    schedule: String,
    time_zone: Option<String>,
    pub(crate) starting_deadline_seconds: Option<i64>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CronJobStatus {
    pub active: Box<[ActiveJob]>,
    pub last_schedule_time: Option<Time>,
    pub(crate) last_successful_time: Option<Time>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ActiveJob {
    pub name: String,
    pub uid: String,
}

impl CronJob {
    pub fn reference(&self) -> ObjectRef {
        self.metadata.reference(Kind::CronJob)
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.spec.suspend
    }

    /// The Jobs that keep it from starting another run.
    pub fn awaited(&self) -> impl Iterator<Item = ObjectRef> {
        let waits = self.spec.concurrency_policy == "Forbid" && !self.spec.suspend && !self.metadata.is_deleting();
        self.status.active.iter().filter(move |_| waits).map(|job| ObjectRef {
            kind: Kind::Job.to_string(),
            namespace: self.metadata.namespace.clone(),
            name: job.name.clone(),
            uid: job.uid.clone(),
        })
    }

    /// The runs that were due since the last one began, and when that count next changes.
    /// With no time zone of its own, the controller's is taken to be UTC.
    pub fn missed_runs(&self, now: Time) -> Option<(u32, Option<Time>)> {
        let mut missed = 0;
        for run in self.runs_after(self.status.last_schedule_time?)?.take(MOST_MISSED_RUNS as usize) {
            if run > now {
                return Some((missed, Some(run)));
            }
            missed += 1;
        }
        Some((missed, None))
    }

    /// `None` for a schedule that cannot be read, such as `@every 1h`.
    pub(crate) fn runs_after(&self, time: Time) -> Option<impl Iterator<Item = Time> + use<>> {
        let (zone, schedule) = self.zone_and_schedule();
        let zone = TimeZoneDatabase::bundled().get(zone.unwrap_or("UTC")).ok()?;
        let time = Timestamp::from_second(time.timestamp()).ok()?.to_zoned_datetime(zone);
        let schedule = schedule.parse::<Cron>().ok()?;
        // Where the clocks skip a run's time, croner moves the run and Kubernetes drops it.
        let runs = schedule.clone().iter_after(time).filter(move |run| schedule.is_time_matching(run).unwrap_or(true));
        Some(runs.map_while(|run| Time::from_timestamp(run.timestamp().as_second(), 0)))
    }

    /// Without a zone of its own it runs by the controller's, which the last run can show to be UTC.
    pub(crate) fn has_known_zone(&self) -> bool {
        let (zone, schedule) = self.zone_and_schedule();
        let is_hourly = schedule == "@hourly" || schedule.split_whitespace().skip(1).eq(["*"; 4]);
        let ran_in_utc = |last| self.runs_after(shifted(last, -1)).and_then(|mut runs| runs.next()) == Some(last);
        // With other sets of hours, a run in another zone can fall on one of them while the next does not.
        let hours = schedule.split_whitespace().nth(1).unwrap_or("0");
        let is_regular = ["*/2", "*/3", "*/4", "*/6", "*/8", "*/12"].contains(&hours) && schedule.ends_with("* * *");
        let can_tell = is_regular || hours.parse::<u8>().is_ok();
        zone.is_some() || is_hourly || (can_tell && self.status.last_schedule_time.is_some_and(ran_in_utc))
    }

    fn zone_and_schedule(&self) -> (Option<&str>, &str) {
        let schedule = self.spec.schedule.trim();
        let prefixed = schedule.trim_start_matches("CRON_").strip_prefix("TZ=").and_then(|rest| rest.split_once(' '));
        prefixed.map_or((self.spec.time_zone.as_deref(), schedule), |(zone, schedule)| (Some(zone), schedule))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cron_job(schedule: &str, last: &str) -> CronJob {
        serde_json::from_value(json!({"spec": {"schedule": schedule}, "status": {"lastScheduleTime": last}})).unwrap()
    }

    #[test]
    fn a_run_whose_time_the_clocks_skip_is_not_missed() {
        let nightly = cron_job("CRON_TZ=Europe/Berlin 30 2 * * *", "2025-03-29T01:30:00Z");
        let (missed, next) = nightly.missed_runs("2025-03-30T12:00:00Z".parse().unwrap()).unwrap();
        assert_eq!((missed, next), (0, "2025-03-31T00:30:00Z".parse().ok()));
    }

    #[test]
    fn zones_are_known_by_their_older_names_too_and_an_unknown_one_gives_no_runs() {
        let next_run = |zone: &str| {
            let last = "2025-07-01T00:00:00Z";
            cron_job(&format!("CRON_TZ={zone} 0 12 * * *"), last)
                .runs_after(last.parse().unwrap())?
                .next()
                .map(crate::time::stamp)
        };
        for (zone, run) in
            [("Asia/Calcutta", "06:30"), ("US/Pacific", "19:00"), ("Etc/GMT+3", "15:00"), ("CET", "10:00")]
        {
            assert_eq!(next_run(zone), Some(format!("2025-07-01T{run}:00Z")), "{zone}");
        }
        assert_eq!(next_run("Mars/Olympus"), None);
    }

    #[test]
    fn a_run_within_a_range_of_hours_does_not_show_the_controllers_zone() {
        assert!(cron_job("0 14 * * *", "2025-03-29T14:00:00Z").has_known_zone());
        assert!(!cron_job("*/5 9-17 * * *", "2025-03-29T14:00:00Z").has_known_zone());
    }
}
