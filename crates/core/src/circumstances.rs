//! What statistics and the catalogue need to know of a finding.

use serde::{Deserialize, Serialize};

use crate::cause::{Cause, Sign};
use crate::finding::Finding;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Circumstances {
    pub cause: Cause,
    pub culprit: Option<String>,
    pub signs: Vec<Sign>,
    pub kubernetes_version: Option<String>,
    pub kubelet_version: Option<String>,
    pub runtime_version: Option<String>,
    /// It was stuck before a collector could see it.
    pub backlog: bool,
    /// It got stuck while a collector was counting the Pods that did not.
    pub watched: bool,
}

impl From<&Finding> for Circumstances {
    fn from(finding: &Finding) -> Self {
        Self {
            cause: finding.cause.clone(),
            culprit: finding.culprit.clone(),
            signs: finding.signs.clone(),
            kubernetes_version: finding.kubernetes_version.clone(),
            kubelet_version: finding.kubelet_version.clone(),
            runtime_version: finding.runtime_version.clone(),
            backlog: false,
            watched: true,
        }
    }
}

impl Circumstances {
    /// The first [edition of the rules](crate::protocol::RULES_EDITION) that could have made the finding.
    pub fn edition(&self) -> u16 {
        self.cause.edition().max(self.is_beyond_batch().into())
    }

    /// Its root is none of the Pods that collectors count, so it has no place in a rate.
    pub fn is_beyond_batch(&self) -> bool {
        self.signs.iter().any(|sign| matches!(sign, Sign::LongRunning | Sign::OtherKind))
    }

    /// The control plane's, the kubelet's and the runtime's.
    pub fn versions(&self) -> [Option<&str>; 3] {
        [&self.kubernetes_version, &self.kubelet_version, &self.runtime_version].map(Option::as_deref)
    }

    /// A Pod that succeeds after it was recorded as failed is the controller's mistake, and no kubelet's.
    pub fn blames_kubelet(&self) -> bool {
        self.cause.is_kubelets() && !self.signs.contains(&Sign::RecordedFailed)
    }

    /// The version that it counts under. Where the kubelet's is not known, the control plane's stands in.
    pub fn version(&self) -> Option<&str> {
        let [control_plane, kubelet, _] = self.versions();
        kubelet.filter(|_| self.blames_kubelet()).or(control_plane)
    }
}
