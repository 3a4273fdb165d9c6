//! Slim views of cluster objects, in the API's own shape.
//!
//! A view has only the fields that diagnosis reads. Env values, commands, arguments and arbitrary
//! annotations have no field to land in, so they cannot leak. Unknown fields are skipped and absent
//! or null ones take their default, so one set of views serves every Kubernetes version.

mod admission;
mod job;
mod lenient;
mod meta;
mod pod;
mod read;
mod selector;
mod surroundings;

pub use admission::{Operation, Request, Rule, ServiceRef, Webhook, WebhookConfiguration};
pub use job::{CronJob, Job, Outcome};
pub use meta::{Condition, Labels, Meta, OwnerRef};
pub use pod::{Phase, Pod, TRACKING_FINALIZER};
pub use read::{Object, Unreadable};
pub use selector::Selector;
pub use surroundings::{Claim, EndpointSlice, Event, Namespace, Node};

use strum::{Display, EnumString, VariantArray};

/// The kinds that Unstick reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantArray)]
pub enum Kind {
    Pod,
    Job,
    CronJob,
    Node,
    Namespace,
    PersistentVolumeClaim,
    Event,
    EndpointSlice,
    ValidatingWebhookConfiguration,
    MutatingWebhookConfiguration,
}

impl Kind {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn group(self) -> &'static str {
        match self {
            Self::Pod | Self::Node | Self::Namespace | Self::PersistentVolumeClaim | Self::Event => "",
            Self::Job | Self::CronJob => "batch",
            Self::EndpointSlice => "discovery.k8s.io",
            Self::ValidatingWebhookConfiguration | Self::MutatingWebhookConfiguration => "admissionregistration.k8s.io",
        }
    }

    /// The name in API paths and RBAC rules.
    pub fn resource(self) -> String {
        format!("{}s", self.to_string().to_lowercase())
    }

    /// Pods and Jobs make up families. Every other kind is context.
    pub fn is_workload(self) -> bool {
        matches!(self, Self::Pod | Self::Job)
    }
}
