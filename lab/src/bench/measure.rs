//! Reads what a process has used, and prints figures and verdicts.

use std::fmt::{self, Display};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::unistd::{SysconfVar, sysconf};
use tokio::process::Command;

use crate::postgres::Postgres;
use crate::process::Process;

pub fn show(what: &str, figure: impl Display) {
    println!("  {what:<52} {figure}");
}

pub fn judge(target: &str, holds: bool) {
    println!("  {}: {target}", if holds { "met" } else { "MISSED" });
}

pub fn peak_mib(process: &Process) -> Result<f64> {
    process.id().and_then(high_water_mark).with_context(|| format!("it has ended:\n{}", process.log()))
}

fn high_water_mark(pid: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"))?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}

pub fn cpu_seconds(process: &Process) -> Result<f64> {
    cpu_seconds_with_ended_children(process.id().context("it has ended")?)
}

pub fn postgres_cpu_seconds(postgres: &Postgres) -> Result<f64> {
    let pid = postgres.postmaster()?;
    let children = std::fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"))?;
    // One that ends meanwhile counts under the postmaster, which is read last.
    let living: f64 = children.split_whitespace().filter_map(|child| cpu_seconds_with_ended_children(child).ok()).sum();
    Ok(living + cpu_seconds_with_ended_children(pid)?)
}

fn cpu_seconds_with_ended_children(pid: impl Display) -> Result<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let user_and_system = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(4);
    let ticks = user_and_system.map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks / sysconf(SysconfVar::CLK_TCK)?.context("the clock's tick is unknown")? as f64)
}

/// One run of a program.
pub struct Cost {
    pub seconds: f64,
    pub mib: f64,
}

impl Cost {
    /// It must exit with 0. Its output is thrown away.
    pub async fn of(command: &mut Command) -> Result<Self> {
        let began = Instant::now();
        let mut child = command.stdout(Stdio::null()).kill_on_drop(true).spawn()?;
        let (pid, mut mib) = (child.id().context("it did not start")?, 0.0);
        // The kernel's own figure at exit would include the lab's memory, from before the exec.
        let status = loop {
            tokio::select! {
                status = child.wait() => break status?,
                () = tokio::time::sleep(Duration::from_millis(5)) => mib = high_water_mark(pid).unwrap_or(mib),
            }
        };
        ensure!(status.success(), "{} ended with {status}", command.as_std().get_program().display());
        Ok(Self { seconds: began.elapsed().as_secs_f64(), mib })
    }
}

impl Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s, {:.1} MiB", self.seconds, self.mib)
    }
}

#[derive(Default)]
pub struct Latencies(pub Vec<Duration>);

impl Latencies {
    /// By nearest rank. With no sample it is infinite, which meets no target.
    pub fn milliseconds(&self, percentile: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        let rank = (sorted.len() * percentile).div_ceil(100).saturating_sub(1);
        sorted.get(rank).map_or(f64::INFINITY, |time| time.as_secs_f64() * 1000.0)
    }
}

impl Display for Latencies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [p50, p95, p99] = [50, 95, 99].map(|percentile| self.milliseconds(percentile));
        write!(f, "p50 {p50:.1} ms, p95 {p95:.1} ms, p99 {p99:.1} ms, of {}", self.0.len())
    }
}
