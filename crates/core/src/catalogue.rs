//! Upstream defects, with the versions that carry and fix them. A match is a possible cause, not proof:
//! vendors backport fixes, and the API alone cannot tell most of these apart.

#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strum::Display;

use crate::cause::{Cause, Sign};
use crate::circumstances::Circumstances;
pub use crate::known_issue::{Certainty, Component, KnownIssue};
use crate::version::{NotAVersion, Version};

/// AKS numbers its long-term patches from here, which says nothing of the fixes in them.
const FIRST_LONG_TERM_PATCH: u32 = 100;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    title: String,
    #[serde(default)]
    upstream: Vec<String>,
    component: Component,
    #[serde(default)]
    causes: Vec<Cause>,
    /// A finding must show this to match.
    sign: Option<Sign>,
    /// Part of the name of the product's webhook.
    webhook: Option<String>,
    /// The first affected release, of each branch if they differ. Empty where it is not known.
    #[serde(default)]
    since: Vec<Version>,
    #[serde(default)]
    fixed_in: Vec<Version>,
    #[serde(default)]
    inferred_fixes: Vec<Version>,
    /// Minors that are verified to have the defect, though no patch of theirs fixes it.
    #[serde(default)]
    verified_on: Vec<String>,
    #[serde(default)]
    needs_tracking: bool,
    /// A cluster that runs none of this cannot meet the defect.
    only_with: Option<Feature>,
    #[serde(default)]
    note: String,
}

/// What a cluster can be seen to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Feature {
    #[strum(to_string = "Job or CronJob")]
    Jobs,
    #[strum(to_string = "CronJob")]
    Cronjobs,
    #[strum(to_string = "Job with over 500 Pods")]
    LargeJobs,
    #[strum(to_string = "Indexed Job")]
    IndexedJobs,
    #[strum(to_string = "Job that is or was suspended")]
    SuspendedJobs,
    #[strum(to_string = "Job with a deadline")]
    JobDeadlines,
    #[strum(to_string = "Job with a failure or replacement policy")]
    JobPolicies,
    #[strum(to_string = "init container")]
    InitContainers,
    #[strum(to_string = "native sidecar")]
    NativeSidecars,
    #[strum(to_string = "Pod with a persistent or CSI volume")]
    Volumes,
    #[strum(to_string = "static Pod")]
    StaticPods,
    #[strum(to_string = "Windows Node")]
    Windows,
    #[strum(to_string = "webhook or policy on updates of Pods")]
    PodUpdateAdmission,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    issue: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Catalogue(Vec<Entry>);

impl Default for Catalogue {
    fn default() -> Self {
        Self(Vec::new()).with(include_str!("../data/known-issues.toml")).expect("a test reads the catalogue")
    }
}

impl Catalogue {
    /// Adds the entries of a TOML file. One with a known id replaces that entry.
    pub fn with(mut self, text: &str) -> Result<Self, String> {
        let file: File = parse_toml(text)?;
        for entry in file.issue {
            if let Some(cause) = entry.causes.iter().find(|cause| !cause.is_known()) {
                return Err(format!("{}: cause {:?} is not one of {}", entry.id, cause.as_str(), Cause::choices()));
            }
            if entry.sign.as_ref().is_some_and(|sign| !sign.is_known()) {
                return Err(format!("{}: sign is not one of {}", entry.id, Sign::choices()));
            }
            self.0.retain(|known| known.id != entry.id);
            self.0.push(entry);
        }
        Ok(self)
    }

    pub fn all(&self) -> Vec<KnownIssue> {
        self.0.iter().map(|entry| entry.describe(None, &[])).collect()
    }

    /// Takes a Kubernetes version, or a runtime's as a Node gives it: `containerd://1.7.14`.
    pub fn affecting(&self, version: &str) -> Result<Vec<KnownIssue>, NotAVersion> {
        let runtime = version.split_once("://");
        runtime.map_or(version, |(_, number)| number).parse::<Version>()?;
        let kubernetes = Some(version).filter(|_| runtime.is_none());
        Ok(self.exposing([kubernetes, kubernetes, Some(version)]))
    }

    /// The versions are the control plane's, the kubelet's and the runtime's.
    pub fn exposing(&self, versions: [Option<&str>; 3]) -> Vec<KnownIssue> {
        self.0.iter().filter_map(|entry| entry.affects(versions, false)).collect()
    }

    /// As [`Self::exposing`], where it is known whether Jobs track their Pods, with what each entry needs.
    pub(crate) fn exposing_with(
        &self,
        versions: [Option<&str>; 3],
        tracks: bool,
    ) -> Vec<(KnownIssue, Option<Feature>)> {
        let entries = self.0.iter().filter(|entry| tracks || !entry.needs_tracking);
        entries.filter_map(|entry| Some((entry.affects(versions, true)?, entry.only_with))).collect()
    }

    /// Whether a finding under these versions could match the entry.
    pub fn can_strike(&self, id: &str, versions: [Option<&str>; 3]) -> bool {
        let mut entries = self.0.iter().filter(|entry| entry.id == id);
        entries.any(|entry| entry.webhook.is_some() || entry.affects(versions, true).is_some())
    }

    /// The entries that fit a finding's cause and the version of the component at fault, verified ones first.
    pub fn matching(&self, finding: &Circumstances) -> Vec<KnownIssue> {
        let fitting = self.0.iter().filter(|entry| {
            entry.causes.contains(&finding.cause) && entry.sign.as_ref().is_none_or(|sign| finding.signs.contains(sign))
        });
        let mut matches: Vec<KnownIssue> = fitting
            .filter_map(|entry| match &entry.webhook {
                Some(name) => finding
                    .culprit
                    .as_ref()?
                    .contains(name)
                    .then(|| entry.describe(Some((Certainty::Inferred, None)), &[])),
                None => entry.affects(finding.versions(), true),
            })
            .collect();
        matches.sort_by_key(|known| known.certainty != Some(Certainty::Verified));
        matches
    }

    /// Whether the entries that fit a finding of this cause depend on its culprit.
    pub fn goes_by_culprit(&self, cause: &Cause) -> bool {
        self.0.iter().any(|entry| entry.webhook.is_some() && entry.causes.contains(cause))
    }

    /// `None` if no entry has the id.
    pub fn causes_of(&self, id: &str) -> Option<&[Cause]> {
        self.0.iter().find(|entry| entry.id == id).map(|entry| &entry.causes[..])
    }
}

impl Entry {
    /// The versions are the control plane's, the kubelet's and the runtime's. A finding shows by
    /// itself that finalizer tracking is on.
    fn affects(&self, [control_plane, kubelet, runtime]: [Option<&str>; 3], is_finding: bool) -> Option<KnownIssue> {
        let text = match self.component {
            Component::KubeControllerManager | Component::KubeApiserver => control_plane?,
            Component::Kubelet => kubelet?,
            Component::Containerd | Component::CriO => runtime?.strip_prefix(&format!("{}://", self.component))?,
            Component::Webhook => return None,
        };
        let version: Version = text.parse().ok()?;
        let on_branch =
            |releases: &[Version]| releases.iter().copied().find(|release| release.branch() == version.branch());
        if on_branch(&self.since).or(self.since.iter().copied().min()).is_some_and(|first| version < first) {
            return None;
        }
        let fix = on_branch(&self.fixed_in);
        let is_long_term = version.patch >= FIRST_LONG_TERM_PATCH
            && fix.is_some_and(|fix| (1..FIRST_LONG_TERM_PATCH).contains(&fix.patch));
        if !is_long_term && fix.or(self.fixed_in.iter().copied().max()).is_some_and(|fix| version >= fix) {
            return None;
        }
        let is_verified = !is_long_term
            && (fix.is_some_and(|fix| !self.inferred_fixes.contains(&fix))
                || self.verified_on.contains(&version.minor_name()));
        let certainty = if is_verified { Certainty::Verified } else { Certainty::Inferred };
        let conditions = [
            is_long_term.then_some("A long-term patch number does not say which fixes the build holds."),
            (self.needs_tracking && !is_finding && !tracks_by_default(version, text))
                .then_some("Only with JobTrackingWithFinalizers, which is off by default in this version."),
        ];
        Some(
            self.describe(
                Some((certainty, self.fixed_in.iter().copied().filter(|fix| *fix > version).min())),
                &conditions,
            ),
        )
    }

    fn describe(&self, matched: Option<(Certainty, Option<Version>)>, conditions: &[Option<&str>]) -> KnownIssue {
        let caveat = matched.map(|_| "A match is a possible cause, not proof.");
        let notes = [caveat, Some(self.note.as_str())].into_iter().chain(conditions.iter().copied()).flatten();
        KnownIssue {
            id: self.id.clone(),
            title: self.title.clone(),
            upstream: self.upstream.clone(),
            component: self.component,
            causes: self.causes.clone(),
            fixed_in: self.fixed_in.iter().map(Version::to_string).collect(),
            inferred_fixes: self.inferred_fixes.iter().map(Version::to_string).collect(),
            certainty: matched.map(|(certainty, _)| certainty),
            upgrade_to: matched.and_then(|(_, fix)| fix).map(|fix| fix.to_string()),
            note: notes.filter(|note| !note.is_empty()).collect::<Vec<_>>().join(" "),
        }
    }
}

/// An error names its line.
pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let text = text.trim_start_matches('\u{feff}');
    toml::from_str(text).map_err(|error| {
        let line =
            error.span().map_or(1, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1);
        format!("line {line}: {}", error.message())
    })
}

/// k3s forces the gate on, and RKE2 probably inherits that.
pub(crate) fn tracks_by_default(version: Version, text: &str) -> bool {
    text.contains("+k3s")
        || text.contains("+rke2")
        || version.minor >= 25
        || (version.minor == 23 && version.patch <= 6)
}
