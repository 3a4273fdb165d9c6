use std::time::Duration;

use crate::cause::{Cause, Confidence};
use crate::finding::{Evidence, ObjectRef};
use crate::lookup::{FreeingWrite, Probe};
use crate::remedy::Remedy;
use crate::time::Time;
use crate::view::{Job, Kind, Meta, Pod};

/// What a rule makes of an object.
pub(crate) enum Reading<'a> {
    Well,
    /// Well, and to be looked at again.
    WellUntil(Time),
    /// The evidence needed is missing.
    Unjudged,
    Suspect(Box<Lead<'a>>),
}

/// What is wrong with an object, if it stays as it is until its threshold has passed.
pub(crate) struct Lead<'a> {
    pub cause: Cause,
    pub since: Time,
    /// Replaces the usual threshold.
    pub patience: Option<Duration>,
    pub confidence: Confidence,
    pub alternatives: Vec<Cause>,
    pub culprit: Option<String>,
    pub evidence: Vec<Evidence>,
    /// The write that would end this, which admission may be refusing.
    pub probe: Option<Probe>,
    /// The remedy to offer, on each of these objects whose guard holds.
    pub remedy: Option<(Remedy, Vec<Root<'a>>)>,
    /// The Pod whose Node's versions the finding carries, where that is not the root.
    pub pod_at_fault: Option<&'a Pod>,
}

impl<'a> Lead<'a> {
    pub fn new(cause: Cause, confidence: Confidence, since: Time) -> Self {
        Self {
            cause,
            since,
            patience: None,
            confidence,
            alternatives: Vec::new(),
            culprit: None,
            evidence: Vec::new(),
            probe: None,
            remedy: None,
            pod_at_fault: None,
        }
    }

    pub fn unexplained(since: Time) -> Self {
        Self::new(Cause::Unexplained, Confidence::Possible, since)
    }

    pub fn saw(&mut self, object: impl ToString, field: &str, fact: impl Into<String>) {
        self.evidence.push(Evidence::new(object, field, fact));
    }

    pub fn freed_by(&mut self, root: Root<'_>, write: FreeingWrite) {
        self.probe = Some(Probe { kind: root.kind(), object: root.reference(), write });
    }

    /// A cause that has a rival is never `confirmed`.
    pub fn doubt(&mut self, rival: Cause) {
        self.confidence = self.confidence.min(Confidence::Likely);
        if rival != self.cause && !self.alternatives.contains(&rival) {
            self.alternatives.push(rival);
        }
    }
}

impl<'a> From<Lead<'a>> for Reading<'a> {
    fn from(lead: Lead<'a>) -> Self {
        Self::Suspect(Box::new(lead))
    }
}

/// An object that can be stuck.
#[derive(Clone, Copy)]
pub(crate) enum Root<'a> {
    Pod(&'a Pod),
    Job(&'a Job),
}

impl<'a> Root<'a> {
    pub fn kind(self) -> Kind {
        match self {
            Self::Pod(_) => Kind::Pod,
            Self::Job(_) => Kind::Job,
        }
    }

    pub fn metadata(self) -> &'a Meta {
        match self {
            Self::Pod(pod) => &pod.metadata,
            Self::Job(job) => &job.metadata,
        }
    }

    pub fn reference(self) -> ObjectRef {
        self.metadata().reference(self.kind())
    }
}

impl std::fmt::Display for Root<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.reference().fmt(f)
    }
}
