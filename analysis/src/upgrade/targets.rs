//! The two releases that advice names.

use chrono::NaiveDate;
use unstick_core::api::{ExposedTo, UpgradeTarget};
use unstick_core::catalogue::{Catalogue, KnownIssue};
use unstick_core::version::Version;

use super::is_of_kubernetes;
use crate::releases;

pub struct Targets<'a> {
    pub catalogue: &'a Catalogue,
    pub exposed_to: &'a [ExposedTo],
    /// The control plane's version, or the lowest in question.
    pub base: Version,
    pub today: NaiveDate,
}

impl Targets<'_> {
    /// It can be the control plane's own version, where only its Nodes lag.
    pub fn lowest_patch(&self) -> Option<UpgradeTarget> {
        let fixes = fixes_on(self.base, self.exposed_to.iter());
        Some(self.target(fixes.fold(self.base, Version::max))).filter(|target| !target.fixes.is_empty())
    }

    pub fn lowest_supported_minor(&self) -> Option<UpgradeTarget> {
        let hit = || self.exposed_to.iter().filter(|exposed| exposed.findings > 0);
        let candidates = releases::supported(self.today).filter(|newest| newest.branch() >= self.base.branch());
        let targets = candidates.map(|newest| fixes_on(newest, hit()).fold(newest, Version::max));
        let left = |target: &UpgradeTarget| hit().filter(|exposed| target.leaves.contains(&exposed.issue.id)).count();
        let (version, target) =
            targets.map(|version| (version, self.target(version))).min_by_key(|(_, target)| left(target))?;
        (version.branch() != self.base.branch()).then_some(target)
    }

    fn target(&self, version: Version) -> UpgradeTarget {
        let name = version.to_string();
        let mut there = self.catalogue.exposing([Some(&name), Some(&name), None]);
        let is_fixed = |issue: &&KnownIssue| is_of_kubernetes(issue) && !there.iter().any(|other| other.id == issue.id);
        let (fixes, leaves): (Vec<_>, Vec<_>) =
            self.exposed_to.iter().map(|exposed| &exposed.issue).partition(is_fixed);
        let [fixes, leaves] = [fixes, leaves].map(|issues| Vec::from_iter(issues.iter().map(|issue| issue.id.clone())));
        there.retain(|issue| !leaves.contains(&issue.id));
        UpgradeTarget { support: releases::support(version, self.today), version: name, fixes, leaves, brings: there }
    }
}

/// The releases of this version's minor that fix one of the issues.
fn fixes_on<'a>(version: Version, exposed_to: impl Iterator<Item = &'a ExposedTo>) -> impl Iterator<Item = Version> {
    let issues = exposed_to.map(|exposed| &exposed.issue).filter(|issue| is_of_kubernetes(issue));
    let fixes = issues.flat_map(|issue| &issue.fixed_in).filter_map(|fix| fix.parse::<Version>().ok());
    fixes.filter(move |fix| fix.branch() == version.branch())
}
