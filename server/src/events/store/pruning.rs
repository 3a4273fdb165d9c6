//! Takes old entries out of the audit log, and first writes them to the archive if there is one.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use sqlx::{Executor, PgPool};
use uuid::Uuid;

use super::Transaction;
use crate::events::domain::{Entry, SERVER};

const ENTRIES_IN_FILE: i64 = 5000;

pub async fn prune(pool: &PgPool, keep: Option<Duration>, archive: Option<&Path>) -> Result<()> {
    let Some(keep) = keep else { return Ok(()) };
    while prune_some(pool, keep, archive).await? {}
    Ok(())
}

/// Returns whether there were any. An entry can be archived twice, and never not at all.
async fn prune_some(pool: &PgPool, keep: Duration, archive: Option<&Path>) -> Result<bool> {
    let mut transaction = Transaction::begin(pool).await?;
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtext('unstick audit'))").execute(&mut *transaction).await?;
    // Comments are kept nowhere else, so they stay for as long as their subject is live.
    let entries = sqlx::query!(
        r#"SELECT a.id, at, (to_jsonb(a) || jsonb_build_object('cluster', c.name))::text AS "line!"
           FROM audit a LEFT JOIN clusters c ON c.id = a.cluster_id
           WHERE at < now() - make_interval(secs => $1) AND CASE WHEN action <> 'comment.added' THEN true ELSE
               NOT EXISTS (SELECT FROM incidents WHERE id = subject AND state = 'open')
               AND NOT EXISTS (SELECT FROM remediations WHERE id = subject AND state IN ('pending', 'approved', 'running'))
               AND NOT EXISTS (SELECT FROM policies WHERE id = subject AND state IN ('pending', 'active', 'stopped')) END
           ORDER BY at, a.id LIMIT $2"#,
        keep.as_secs_f64(),
        ENTRIES_IN_FILE,
    )
    .fetch_all(&mut *transaction)
    .await?;
    let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return Ok(false) };
    let name = format!("audit-{}-{}.jsonl.gz", first.at.format("%Y%m%dT%H%M%SZ"), first.id);
    let detail = json!({"entries": entries.len(), "since": first.at, "until": last.at, "file": archive.map(|_| &name)});
    let (ids, lines): (Vec<_>, Vec<_>) = entries.into_iter().map(|entry| (entry.id, entry.line)).unzip();
    if let Some(folder) = archive.map(Path::to_owned) {
        let written = tokio::task::spawn_blocking(move || write(&folder, &name, &lines)).await?;
        written.context("cannot write in UNSTICK_AUDIT_ARCHIVE, so nothing is pruned")?;
    }
    transaction.execute("SET LOCAL unstick.prunes_audit = 'on'").await?;
    sqlx::query!("DELETE FROM audit WHERE id = ANY ($1)", &ids).execute(&mut *transaction).await?;
    transaction.record(SERVER, Entry::new("audit.pruned", Uuid::nil(), detail));
    transaction.commit().await?;
    Ok(true)
}

/// Returns once the whole file is on the disk, under its name.
fn write(folder: &Path, name: &str, lines: &[String]) -> io::Result<()> {
    let mut packed = GzEncoder::new(tempfile::NamedTempFile::new_in(folder)?, Compression::default());
    let mut text = BufWriter::new(&mut packed);
    lines.iter().try_for_each(|line| writeln!(text, "{line}"))?;
    text.into_inner().map_err(io::IntoInnerError::into_error)?;
    let file = packed.finish()?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    File::open(folder)?.sync_all()
}
