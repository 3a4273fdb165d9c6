use serde_json::Value;
use sqlx::PgPool;
use unstick_core::protocol::{Heartbeat, HeartbeatRequest};
use uuid::Uuid;

use super::sessions::{self, Sent, Session};
use super::{exposure, status};
use crate::access::domain::Collector;
use crate::collectors::domain;
use crate::database::groups::Groups;
use crate::error::{Error, Result};
use crate::events::store::Transaction;

/// A heartbeat, with its status as that is stored.
type Checked = (Heartbeat, Value);

static GROUPS: Groups<Sent<Checked>, Option<()>> = Groups::new(100, 200);
/// One with more rows of counts goes alone, so that a group stays small.
const MOST_COUNTS_IN_GROUP: usize = 20;

pub async fn take(pool: &PgPool, collector: Collector, session: Uuid, request: HeartbeatRequest) -> Result<()> {
    let HeartbeatRequest { heartbeat, link, .. } = request;
    if heartbeat.counts.len() > domain::MAX_COUNTS {
        return Err(Error::invalid(format!("counts: expected at most {}", domain::MAX_COUNTS)));
    }
    let status = domain::bounded_status(&heartbeat.status, &link)?;
    let groups = (heartbeat.counts.len() <= MOST_COUNTS_IN_GROUP).then_some(&GROUPS);
    sessions::take(pool, groups, Sent { collector, session, body: (heartbeat, status) }, take_all).await
}

async fn take_all(transaction: &mut Transaction, all: Vec<(&Sent<Checked>, Session)>) -> Result<Vec<Result<()>>> {
    let (mut outcomes, mut statuses, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    for (Sent { collector, body: (heartbeat, stored), .. }, session) in &all {
        if heartbeat.last_batch > session.last_batch {
            outcomes.push(Err(sessions::lost("the server lacks batches that it acknowledged")));
            continue;
        }
        statuses.push((collector, &heartbeat.status, stored));
        counts.push((session, &heartbeat.counts[..]));
        outcomes.push(Ok(()));
    }
    status::note(transaction, &statuses).await?;
    exposure::add(transaction, &counts).await?;
    Ok(outcomes)
}
