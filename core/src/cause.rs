//! Why an object is stuck, how sure that is, and how much it matters.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::open_enum::open_enum;

open_enum! {
    /// Why an object is stuck.
    Cause {
        JobFinalizerLeaked = "job-finalizer-leaked",
        AdmissionBlocked = "admission-blocked",
        PodPhaseFlip = "pod-phase-flip",
        KubeletTerminationStalled = "kubelet-termination-stalled",
        FinishedNotCleaned = "finished-not-cleaned",
        Unexplained = "unexplained",
    }
}

/// How well the evidence settles the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Confidence {
    Possible,
    Likely,
    Confirmed,
}

/// `low` for clutter, `high` when a CronJob, Namespace, claim or replacement waits.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString, ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}
