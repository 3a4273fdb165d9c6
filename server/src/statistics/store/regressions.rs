//! Causes that are really more frequent on one version, and what to upgrade to.

use std::sync::Arc;

use sqlx::PgPool;
use unstick_analysis::records::Filter;
use unstick_analysis::regressions::Release;
use unstick_analysis::upgrade::{Subject, advise_with};
use unstick_analysis::{History, Level, Releases, regressions};
use unstick_core::api::{Gate, RangedPage, Regressions, UpgradeAdvice};
use unstick_core::catalogue::Catalogue;

use super::cache::Cache;
use super::{take_turn, work_out};
use crate::error::Result;
use crate::scope::domain::Scope;
use crate::statistics::domain::{Extent, LOOKBACK_DAYS, Question};

static USUAL: Cache<Regressions> = Cache::for_seconds(600);

pub async fn answer(
    pool: &PgPool,
    catalogue: Arc<Catalogue>,
    scope: &Scope,
    question: Question,
    level: Level,
) -> Result<Regressions> {
    scope.check_unlimited("regressions")?;
    let is_usual = question == Question::default() && level == Level::default() && scope.is_whole_fleet();
    let found = study(pool, scope, question, move |extent, history| {
        let found = regressions::find(history, level, &catalogue);
        Regressions { page: extent.holding(found.regressions), versions: found.versions }
    });
    if is_usual { USUAL.get(found).await } else { Ok(found.await?.0) }
}

/// Never an answer that was kept, since a pipeline acts on it.
pub async fn gate(
    pool: &PgPool,
    catalogue: Arc<Catalogue>,
    scope: &Scope,
    question: Question,
    release: Release,
) -> Result<Gate> {
    scope.check_unlimited("regressions")?;
    Ok(study(pool, scope, question, move |_, history| regressions::gate(history, release, &catalogue)).await?.0)
}

pub async fn advise_upgrades(
    pool: &PgPool,
    catalogue: Arc<Catalogue>,
    releases: Arc<Releases>,
    scope: &Scope,
    question: Question,
    by: Subject,
) -> Result<RangedPage<UpgradeAdvice>> {
    let advice = study(pool, scope, question, move |extent, history| {
        extent.holding(advise_with(history, by, &catalogue, &releases, extent.until.date_naive()))
    });
    Ok(advice.await?.0)
}

/// With the number of rows that were read.
async fn study<T: Send + 'static>(
    pool: &PgPool,
    scope: &Scope,
    question: Question,
    calculate: impl FnOnce(Extent, &History) -> T + Send + 'static,
) -> Result<(T, usize)> {
    let (_turn, mut database) = (take_turn().await, pool.acquire().await?);
    let (extent, clusters) = question.ask(&mut database, scope, LOOKBACK_DAYS, &Filter::default(), true).await?;
    let (history, rows) = clusters.history(&mut database, extent).await?;
    drop(database);
    Ok((work_out(move || calculate(extent, &history)).await?, rows))
}
