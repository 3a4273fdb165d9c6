//! The flags that say where objects come from and how they are judged, shared by every command that needs no server.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use unstick_cluster::Reader;
use unstick_cluster::scan::{Report, Snapshot};
use unstick_core::criteria::{Criteria, Namespaces, Scope, StuckAfter};
use unstick_core::time::{Time, parse_duration};
use unstick_core::version::{NotAVersion, Version};
use unstick_core::view::Selector;

use crate::files;
use crate::known_issues::CatalogueFlag;
use crate::output::plain;

#[derive(Clone, clap::Args)]
pub struct Source {
    /// The kubeconfig context to read, or for scan several between commas [default: the current one]
    #[arg(long, conflicts_with = "file", value_delimiter = ',')]
    pub context: Vec<String>,
    /// Every namespace is read anyway. This is for the habit
    #[arg(short = 'A', long, hide = true)]
    all_namespaces: bool,
    /// Read `kubectl get -o yaml` or `-o json` output: files, folders, or - for standard input
    #[arg(short, long, num_args = 1..)]
    file: Vec<PathBuf>,
    /// Read only these namespaces, between commas [default: all]
    #[arg(short, long, value_name = "NAMES")]
    namespace: Option<Namespaces>,
    /// Judge nothing in these namespaces, between commas
    #[arg(long, value_name = "NAMES")]
    exclude_namespace: Option<Namespaces>,
    /// Judge only objects whose labels, with their Job's, match: such as team=data,tier!=dev
    #[arg(short = 'l', long)]
    selector: Option<Selector>,
    /// Judge as of this time, such as when the file was saved
    #[arg(long, value_name = "RFC3339", value_parser = time)]
    now: Option<Time>,
    /// The cluster's version, which a file does not hold
    #[arg(long, value_name = "VERSION", value_parser = version)]
    kubernetes_version: Option<String>,
    /// Time without progress after which an object is stuck, by cause if you like: 10m,pod-unschedulable=1h
    #[arg(long, value_name = "DURATION", default_value = "10m")]
    stuck_after: StuckAfter,
    /// The age at which a finished Job that nothing will delete is reported
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = parse_duration)]
    finished_after: Duration,
    /// Test admission with dry runs of the freeing writes, which needs the patch and delete verbs
    #[arg(long, conflicts_with = "file")]
    probe: bool,
    #[command(flatten)]
    catalogue: CatalogueFlag,
}

fn time(text: &str) -> Result<Time, &'static str> {
    DateTime::parse_from_rfc3339(text)
        .map(|time| time.to_utc())
        .map_err(|_| "expected a time such as 2025-03-01T12:00:00Z")
}

fn version(text: &str) -> Result<String, NotAVersion> {
    text.parse::<Version>().map(|_| text.trim().to_owned())
}

pub struct Judged {
    pub snapshot: Snapshot,
    pub criteria: Criteria,
    pub now: Time,
    pub report: Report,
}

impl Source {
    /// Warns of each blind spot. `sought` is a name whose objects the snapshot should note.
    pub async fn judge(self, sought: Option<&str>) -> Result<Judged> {
        ensure!(self.context.len() <= 1, "--context: only scan takes several");
        let catalogue = self.catalogue.load()?;
        let scope = Scope {
            namespaces: self.namespace.unwrap_or_default(),
            excluded_namespaces: self.exclude_namespace.unwrap_or_default(),
            selector: self.selector.unwrap_or_default(),
        };
        let criteria = Criteria { stuck_after: self.stuck_after, finished_after: self.finished_after, scope };
        let time_of = |snapshot: &Snapshot| self.now.or(snapshot.taken_at).unwrap_or_else(Utc::now);
        let mut snapshot = if self.file.is_empty() {
            let reader = Reader::connect(self.context.first().cloned()).await?;
            let taken = Snapshot::take(&reader, &criteria.scope, sought).await;
            let hint = if taken.as_ref().is_err_and(|error| error.code() == Some(403)) {
                " (with rights in some namespaces only, name them with -n)"
            } else {
                ""
            };
            let mut snapshot = taken.with_context(|| format!("cannot list Pods and Jobs{hint}"))?;
            let now = time_of(&snapshot);
            snapshot.look_up(&reader, &criteria, now, self.probe).await;
            snapshot
        } else {
            files::read(&self.file, sought)?
        };
        if let Some(version) = self.kubernetes_version {
            snapshot.index.context.kubernetes_version = Some(version);
        }
        let now = time_of(&snapshot);
        let report = snapshot.report(&criteria, &catalogue, now);
        for blind_spot in &report.blind_spots {
            let context = self.context.first().map(|context| format!("{context}: ")).unwrap_or_default();
            eprintln!("warning: {}", plain(&format!("{context}{blind_spot}")));
        }
        Ok(Judged { snapshot, criteria, now, report })
    }
}
