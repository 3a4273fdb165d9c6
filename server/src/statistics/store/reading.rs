//! Reads a range a piece at a time: packed days where it can, and the tables for the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, Utc};
use futures::TryStreamExt;
use sqlx::PgConnection;
use tokio::sync::mpsc::Sender;
use unstick_analysis::records::{Filter, Hour, Records};
use unstick_core::api::FindingState;
use uuid::Uuid;

use super::parts::{Part, Rows};
use crate::error::{Error, Result};
use crate::statistics::domain::{Extent, midnight};

type Times = Range<DateTime<Utc>>;

const DAY: TimeDelta = TimeDelta::days(1);
/// Clusters times days, in one read of a table.
const AT_ONCE: usize = 5000;

pub enum Piece {
    Read(Records),
    /// Of which only these hours count, and not the clusters with these numbers.
    Packed {
        records: Vec<u8>,
        hours: Range<Hour>,
        changed: BTreeSet<u32>,
    },
}

impl Piece {
    /// `sites` has the index of each cluster that is asked about, by its number.
    pub fn open(self, filter: &Filter, now: DateTime<Utc>, sites: &[Option<u32>]) -> Result<Records> {
        let site = |number: u32| sites.get(number as usize).copied().flatten();
        let mut opened;
        match self {
            Self::Read(records) => {
                opened = records;
                opened.select(filter, now, |number, _| site(number));
            }
            Self::Packed { records, hours, changed } => {
                let damaged =
                    || Error::unexpected("a packed day is damaged; run TRUNCATE packed_days to pack it again");
                opened = Records::from_bytes(&records).ok_or_else(damaged)?;
                let counts = |number, hour| hours.contains(&hour) && !changed.contains(&number);
                opened.select(filter, now, |number, hour| site(number).filter(|_| counts(number, hour)));
            }
        }
        Ok(opened)
    }
}

pub struct Reading<'a> {
    pub database: &'a mut PgConnection,
    /// Sorted.
    pub clusters: &'a [Uuid],
    pub fleet_size: usize,
    pub filter: &'a Filter,
    pub pieces: Sender<Piece>,
}

impl Reading<'_> {
    /// All tallies come before any exposure. Every hour of exposure that the range touches counts whole.
    pub async fn all(mut self, extent: Extent) -> sqlx::Result<()> {
        let (since, until) = (extent.since, extent.end());
        let whole_days = extent.first_midnight().min(until)..midnight(until).max(extent.first_midnight()).min(until);
        let ends = [since..whole_days.start, whole_days.end..until].into_iter().filter(|times| !times.is_empty());
        self.part(if self.filter.needs_owners() { Part::Findings } else { Part::Tallies }, whole_days).await?;
        for Range { start, end } in ends.clone() {
            let first_hour = next_hour(start).min(end);
            let last_hour = Hour::of(end).start().max(first_hour);
            self.part(Part::Findings, first_hour..last_hour).await?;
            for minutes in [start..first_hour, last_hour..end] {
                self.table(Part::Findings, minutes, None).await?;
            }
        }
        self.part(Part::DailyExposure, extent.first_midnight()..midnight(until)).await?;
        for Range { start, end } in ends {
            self.part(Part::HourlyExposure, Hour::of(start).start()..next_hour(end)).await?;
        }
        Ok(())
    }

    /// `times` are whole days, or whole hours of one day.
    async fn part(&mut self, part: Part, times: Times) -> sqlx::Result<()> {
        if times.is_empty() {
            return Ok(());
        }
        // A few clusters' own rows are read sooner than everyone's packed ones.
        let is_most = self.clusters.len() * 50 > self.fleet_size;
        let packed = if is_most { self.packed(part, &times).await? } else { Vec::new() };
        let mut from = times.start;
        for day in packed {
            self.unpacked(part, from..day).await?;
            from = day + DAY;
        }
        self.unpacked(part, from..times.end).await
    }

    /// Returns the start of each day that it has covered, in order.
    async fn packed(&mut self, part: Part, times: &Times) -> sqlx::Result<Vec<DateTime<Utc>>> {
        let (first, last) = (times.start.date_naive(), (times.end - TimeDelta::seconds(1)).date_naive());
        // These come first, since a day that is packed meanwhile loses its notes.
        let notes = sqlx::query!(
            "SELECT day, id, number FROM changed_days JOIN clusters ON id = cluster_id
             WHERE source = $1 AND day BETWEEN $2 AND $3",
            part.source(),
            first,
            last,
        );
        let mut changed: BTreeMap<NaiveDate, (Vec<Uuid>, BTreeSet<u32>)> = BTreeMap::new();
        for note in notes.fetch_all(&mut *self.database).await? {
            if self.clusters.binary_search(&note.id).is_ok() {
                changed.entry(note.day).or_default().extend([(note.id, note.number as u32)]);
            }
        }
        let mut days = Vec::new();
        let mut packed = sqlx::query!(
            "SELECT day, records FROM packed_days WHERE part = $1 AND day BETWEEN $2 AND $3",
            <&str>::from(part),
            first,
            last,
        )
        .fetch(&mut *self.database);
        while let Some(row) = packed.try_next().await? {
            let (ids, changed) = changed.remove(&row.day).unwrap_or_default();
            days.push((row.day.and_time(NaiveTime::MIN).and_utc(), ids));
            let hours = Hour::of(times.start)..Hour::of(times.end);
            drop(self.pieces.send(Piece::Packed { records: row.records, hours, changed }).await);
        }
        drop(packed);
        days.sort();
        for (day, changed) in days.iter().filter(|(_, changed)| !changed.is_empty()) {
            self.table(part, times.start.max(*day)..times.end.min(*day + DAY), Some(changed)).await?;
        }
        Ok(days.into_iter().map(|(day, _)| day).collect())
    }

    async fn unpacked(&mut self, part: Part, Range { mut start, end }: Times) -> sqlx::Result<()> {
        let step = DAY * (AT_ONCE / self.clusters.len().max(1)).max(1) as i32;
        while start < end {
            if end - start > step * 2 {
                start = part.next_day(self.database, start).await?.unwrap_or(end);
            }
            let next = start + step.min(end.max(start) - start);
            self.table(part, start..next, None).await?;
            start = next;
        }
        Ok(())
    }

    async fn table(&mut self, part: Part, times: Times, only: Option<&[Uuid]>) -> sqlx::Result<()> {
        if times.is_empty() || self.clusters.is_empty() {
            return Ok(());
        }
        let rows = Rows {
            times,
            clusters: only.or((self.clusters.len() < self.fleet_size).then_some(self.clusters)),
            only_open: self.filter.state == Some(FindingState::Open),
            keeps_hours: false,
            keeps_owners: self.filter.needs_owners(),
        };
        let records = part.read(self.database, rows).await?;
        // The other end has then failed, and its error is the one to tell.
        drop(self.pieces.send(Piece::Read(records)).await);
        Ok(())
    }
}

/// The first full hour from this time on.
fn next_hour(time: DateTime<Utc>) -> DateTime<Utc> {
    let hour = Hour::of(time).start();
    if hour == time { hour } else { hour + TimeDelta::hours(1) }
}
