//! A small file system that can really be filled. It is mounted in namespaces of its own, which takes no root.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;
use unstick_process::child::Signal;

use crate::process::{Process, Scratch, run};

pub struct Disk {
    /// Where the processes of its owner find it.
    pub path: String,
    owner: (u32, u32),
    _holder: Process,
    _folder: Scratch,
}

impl Disk {
    /// For whoever owns this file.
    pub async fn mount(owned: &Path) -> Result<Self> {
        let (metadata, folder) = (owned.metadata()?, Scratch::new("disk")?);
        let owner = (metadata.uid(), metadata.gid());
        let mount = "mount -t tmpfs -o size=512m,mode=700 none /tmp && echo mounted && exec sleep infinity";
        let mut unshare = command(owner, "unshare");
        unshare.args(["--user", "--map-root-user", "--mount", "sh", "-c", mount]);
        let mut holder = Process::spawn(&mut unshare, &folder.path("log"), Signal::SIGKILL)?;
        let is_mounted = async || Ok(std::fs::read_to_string(folder.path("log"))?.contains("mounted"));
        holder.until_ready("a disk is mounted, which needs user namespaces", is_mounted).await?;
        let path = format!("/proc/{}/root/tmp", holder.id().context("it has ended")?);
        Ok(Self { path, owner, _holder: holder, _folder: folder })
    }

    pub async fn fill(&self) -> Result<()> {
        let copy = command(self.owner, "cp").args(["--sparse=never", "/dev/zero", &self.filler()]).output().await?;
        let error = String::from_utf8_lossy(&copy.stderr);
        ensure!(error.contains("No space left"), "cannot fill the disk: {error}");
        Ok(())
    }

    pub async fn make_room(&self) -> Result<()> {
        run(command(self.owner, "rm").arg(self.filler())).await.map(drop)
    }

    fn filler(&self) -> String {
        format!("{}/filler", self.path)
    }
}

fn command((user, group): (u32, u32), program: &str) -> Command {
    let mut command = Command::new(program);
    command.uid(user).gid(group).current_dir("/").env("LC_ALL", "C");
    command
}
