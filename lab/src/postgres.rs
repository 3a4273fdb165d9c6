//! A Postgres apart from the servers that use it, as in production. A server that is otherwise idle hosts it.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::Url;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::process::Command;
use tokio::sync::OnceCell;
use unstick_postgres::{Embedded, ProgramSource};

use crate::control_plane::cache;
use crate::disk::Disk;
use crate::pki::Pki;
use crate::process::run;
use crate::product::{Programs, Server, Settings};
use crate::wait::until_true;

pub const PASSWORD: &str = "MARKER";

pub struct Postgres {
    host: Server,
    programs: PathBuf,
    /// Of the database `fleet`, as its owner, who is no superuser.
    pub url: Url,
    /// Where that database is, if not with the rest.
    pub disk: Option<Disk>,
}

impl Postgres {
    pub async fn start() -> Result<Self> {
        let host = Server::start(&[]).await?;
        let mut url: Url = host.database_url()?.parse()?;
        let programs = sqlx::query_scalar::<_, String>("SELECT setting FROM pg_config WHERE name = 'BINDIR'");
        let programs = programs.fetch_one(&mut PgConnection::connect(url.as_str()).await?).await?.into();
        url = format!("postgres://fleet:{PASSWORD}@{}/fleet", address(&url)).parse()?;
        let postgres = Self { host, programs, url, disk: None };
        postgres.run_sql(&format!("CREATE ROLE fleet LOGIN PASSWORD '{PASSWORD}'")).await?;
        postgres.make_database().await.map(|()| postgres)
    }

    pub async fn start_on_small_disk() -> Result<Self> {
        let mut postgres = Self::start().await?;
        let disk = Disk::mount(&postgres.data("")).await?;
        postgres.run_sql(&format!("CREATE TABLESPACE small LOCATION '{}'", disk.path)).await?;
        postgres.disk = Some(disk);
        postgres.make_database().await.map(|()| postgres)
    }

    /// An empty one, in place of any that was there.
    async fn make_database(&self) -> Result<()> {
        self.run_sql("DROP DATABASE IF EXISTS fleet WITH (FORCE)").await?;
        let place = if self.disk.is_some() { "small" } else { "DEFAULT" };
        self.run_sql(&format!("CREATE DATABASE fleet OWNER fleet TABLESPACE {place}")).await
    }

    /// With the memory that a production one would have. Durability is as by default.
    pub async fn start_large() -> Result<Self> {
        let postgres = Self::start().await?;
        postgres.run_sql("ALTER SYSTEM SET shared_buffers = '2GB'").await?;
        postgres.run_sql("ALTER SYSTEM SET max_wal_size = '8GB'").await?;
        postgres.kill().await.map(|()| postgres)
    }

    pub async fn start_server(&self) -> Result<Server> {
        self.start_server_from(Programs::get().await?, &[]).await
    }

    pub async fn start_server_from(&self, programs: &Programs, settings: Settings<'_>) -> Result<Server> {
        Server::start_from(programs, &[&[("DATABASE_URL", self.url.as_str())], settings].concat()).await
    }

    pub async fn connect(&self) -> Result<PgConnection> {
        Ok(PgConnection::connect(self.url.as_str()).await?)
    }

    pub fn command(&self, program: &str) -> Command {
        Command::new(self.programs.join(program))
    }

    pub fn address(&self) -> String {
        address(&self.url)
    }

    /// The URL through a relay or a pooler.
    pub fn url_via(&self, address: &str) -> String {
        self.url.as_str().replace(&self.address(), address)
    }

    /// As the superuser, in another database.
    pub async fn run_sql(&self, statement: &str) -> Result<()> {
        let mut connection = PgConnection::connect(&self.host.database_url()?).await?;
        Ok(sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.map(drop)?)
    }

    /// As Aurora does, unless `wal_level` is logical.
    pub async fn hide_timeline(&self) -> Result<()> {
        let mut url: Url = self.host.database_url()?.parse()?;
        url.set_path("fleet");
        let revoke = sqlx::raw_sql("REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn FROM PUBLIC");
        Ok(revoke.execute(&mut PgConnection::connect(url.as_str()).await?).await.map(drop)?)
    }

    /// Copies its files, as a disk snapshot or a standby that falls behind would have them.
    pub async fn take_snapshot(&self) -> Result<()> {
        let (mut copy, snapshot) = (self.command("pg_basebackup"), self.data("").with_file_name("snapshot"));
        copy.args(["--checkpoint=fast", "--no-sync", "--dbname", &self.host.database_url()?, "--pgdata"]);
        run(copy.arg(&snapshot)).await?;
        run(Command::new("chown").arg("-R").arg("--reference").arg(self.data("")).arg(snapshot)).await.map(drop)
    }

    /// It comes back with the snapshot's files, as a standby or on the same timeline.
    pub async fn return_to_snapshot(&self, as_standby: bool) -> Result<()> {
        let (killed, data) = (self.postmaster()?, self.data("").with_file_name("data"));
        std::fs::rename(&data, data.with_file_name(format!("lost-{killed}")))?;
        std::fs::rename(data.with_file_name("snapshot"), &data)?;
        if as_standby {
            self.write("standby.signal", "")?;
        }
        self.kill_process(killed).await
    }

    pub fn postmaster(&self) -> Result<i32> {
        Ok(std::fs::read_to_string(self.data("postmaster.pid"))?.lines().next().context("no pid")?.parse()?)
    }

    /// Returns once its host has started it again.
    pub async fn kill(&self) -> Result<()> {
        self.kill_process(self.postmaster()?).await
    }

    async fn kill_process(&self, killed: i32) -> Result<()> {
        kill(Pid::from_raw(killed), Signal::SIGKILL)?;
        until_true("Postgres runs again", async || {
            Ok(self.postmaster()? != killed && self.run_sql("SELECT").await.is_ok())
        })
        .await
    }

    /// `SELECT pg_promote()` then ends it as a failover does.
    pub async fn become_standby(&self) -> Result<()> {
        self.write("standby.signal", "")?;
        self.kill().await
    }

    /// From then on it refuses the owner of `fleet` without TLS.
    pub async fn require_tls(&self, pki: &Pki) -> Result<()> {
        self.write("server.crt", &pki.certificate)?;
        self.write("server.key", &pki.key)?;
        self.write("pg_hba.conf", "hostnossl all fleet all reject\nhost all all all scram-sha-256\n")?;
        self.run_sql("ALTER SYSTEM SET ssl = on").await?;
        self.kill().await
    }

    /// For the owner of `fleet`.
    pub async fn use_md5(&self) -> Result<()> {
        self.write("pg_hba.conf", "host all all all md5\n")?;
        self.run_sql(&format!("SET password_encryption = md5; ALTER ROLE fleet PASSWORD '{PASSWORD}'")).await?;
        self.run_sql("SELECT pg_reload_conf()").await
    }

    /// With the manual's command.
    pub async fn back_up(&self) -> Result<PathBuf> {
        let file = self.host.folder.path("backup.dump");
        let mut dump = self.command("pg_dump");
        run(dump.arg("--format=custom").arg("--file").arg(&file).arg(self.url.as_str())).await.map(|_| file)
    }

    /// With the manual's command, into an empty database.
    pub async fn restore(&self, backup: &Path) -> Result<()> {
        self.make_database().await?;
        let mut restore = self.command("pg_restore");
        run(restore.args(["--single-transaction", "--no-owner", "--dbname", self.url.as_str()]).arg(backup))
            .await
            .map(drop)
    }

    fn data(&self, name: &str) -> PathBuf {
        self.host.folder.path("data/postgres/data").join(name)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        std::fs::write(self.data(name), text)?;
        std::fs::set_permissions(self.data(name), std::fs::Permissions::from_mode(0o600))?;
        Ok(chown(self.data(name), Some(std::fs::metadata(self.data(""))?.uid()), None)?)
    }
}

/// Fills a data folder as `initdb` would, which costs more than most tests. It is run once, into the lab's cache.
pub(crate) async fn copy_empty_data(folder: &Path) -> Result<()> {
    static EMPTY: OnceCell<PathBuf> = OnceCell::const_new();
    let make = async || {
        let empty = cache()?.join("empty-postgres");
        if !empty.exists() {
            std::fs::create_dir_all(cache()?)?;
            let unfinished = tempfile::tempdir_in(cache()?)?;
            Embedded::start(unfinished.path(), ProgramSource::Any).await?.stop().await;
            // Another process may have been first.
            std::fs::rename(&unfinished, &empty).or_else(|error| if empty.exists() { Ok(()) } else { Err(error) })?;
        }
        anyhow::Ok(empty)
    };
    run(Command::new("cp").arg("-a").arg(EMPTY.get_or_try_init(make).await?).arg(folder)).await.map(drop)
}

fn address(url: &Url) -> String {
    format!("127.0.0.1:{}", url.port().unwrap_or_default())
}
