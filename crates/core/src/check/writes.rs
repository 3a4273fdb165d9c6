//! The writes that Kubernetes makes to finish or delete an object, and what admission would do to each.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Forecast;
use super::cluster::{Backend, Cluster, Item};
use super::draft::{Draft, Drafts, some};
use crate::admission::{Suspect, names, receivers};
use crate::api_failure::Blocker;
use crate::cause::{Cause, Confidence};
use crate::context::Coverage;
use crate::diagnosis::advice::exception::{Exempt, FIRST_MINOR};
use crate::finding::{Evidence, ObjectRef};
use crate::lookup::{AnyProbe, FreeingWrite, ProbeResult};
use crate::risk::RiskKind;
use crate::view::detail::SERVICE;
use crate::view::{ApiResource, Call, Kind, Meta, ServiceRef, Submission, TRACKING_FINALIZER, Verb, is_custom_group};

/// At five a second.
const MOST_PROBES: usize = 200;

pub(super) struct Write<'a> {
    pub call: Call,
    pub object: Cow<'a, Meta>,
    pub namespace: &'a str,
    /// `None` for an eviction and the like, of which no dry run is safe on every version.
    pub freeing: Option<FreeingWrite>,
    /// Its object exists, so a dry run can be made.
    pub is_real: bool,
    /// It stands for any object of its kind, in any namespace.
    pub has_any_labels: bool,
}

impl<'a> Write<'a> {
    pub fn new(item: &Item<'a>, operation: Verb, subresource: &'static str, freeing: Option<FreeingWrite>) -> Self {
        Self {
            call: Call { operation, api: item.api.clone(), subresource },
            object: Cow::Borrowed(item.metadata),
            namespace: item.namespace(),
            freeing,
            is_real: !item.metadata.is_unapplied(),
            has_any_labels: false,
        }
    }

    /// Those that take the object away, once it is deleted.
    pub fn all_of(item: &Item<'a>) -> Vec<Self> {
        // The API server sends no webhook the writes to admission's own objects.
        if item.api.group == Kind::ValidatingWebhookConfiguration.group() {
            return Vec::new();
        }
        let mut writes = vec![Self::new(item, Verb::Delete, "", Some(FreeingWrite::Delete))];
        let finalizer = item.metadata.finalizers.first().cloned().map(FreeingWrite::RemoveFinalizer);
        writes.extend(finalizer.map(|removal| Self::new(item, Verb::Update, "", Some(removal))));
        // A kubelet makes its last delete only after it has reported that the Pod has stopped.
        if item.pod.is_some_and(|pod| pod.is_on_node() && !pod.is_finished()) {
            writes.push(Self::status_of(item));
        }
        if item.is("Namespace") {
            writes.extend([Self::status_of(item), Self::new(item, Verb::Update, "finalize", None)]);
        }
        writes
    }

    pub fn status_of(item: &Item<'a>) -> Self {
        Self::new(item, Verb::Update, "status", Some(FreeingWrite::UpdateStatus))
    }

    /// Selectors see the Eviction, which has none of the Pod's labels.
    pub fn eviction_of(pod: &Item<'a>) -> Self {
        let Meta { namespace, name, .. } = pod.metadata;
        let eviction = Meta { namespace: namespace.clone(), name: name.clone(), ..Meta::default() };
        Self { object: Cow::Owned(eviction), ..Self::new(pod, Verb::Create, "eviction", None) }
    }

    /// Those of a Job with no labels of its own, which anyone could start there.
    pub fn of_any_job(namespace: &'a str) -> Vec<Self> {
        let release = Some(FreeingWrite::RemoveFinalizer(TRACKING_FINALIZER.to_owned()));
        let writes = [
            (Kind::Pod, Verb::Update, "", release),
            (Kind::Pod, Verb::Update, "status", Some(FreeingWrite::UpdateStatus)),
            (Kind::Pod, Verb::Delete, "", Some(FreeingWrite::Delete)),
            (Kind::Pod, Verb::Create, "eviction", None),
            (Kind::Job, Verb::Update, "status", Some(FreeingWrite::UpdateStatus)),
            (Kind::Job, Verb::Delete, "", Some(FreeingWrite::Delete)),
        ];
        let write = |(kind, operation, subresource, freeing): (Kind, _, _, _)| {
            Self::imagined(Call { operation, api: kind.into(), subresource }, namespace, freeing)
        };
        writes.map(write).into()
    }

    /// Those that take away the other kinds which every cluster has.
    pub fn of_any_other_object() -> Vec<Self> {
        let kinds = [
            ("v1", "Namespace", false, None),
            ("v1", "Node", false, None),
            ("v1", "PersistentVolume", false, Some("kubernetes.io/pv-protection")),
            ("v1", "PersistentVolumeClaim", true, Some("kubernetes.io/pvc-protection")),
            ("v1", SERVICE, true, Some("service.kubernetes.io/load-balancer-cleanup")),
            ("v1", "ConfigMap", true, None),
            ("v1", "Secret", true, None),
            ("v1", "ServiceAccount", true, None),
            ("apps/v1", "Deployment", true, None),
            ("apps/v1", "ReplicaSet", true, None),
            ("apps/v1", "StatefulSet", true, None),
            ("apps/v1", "DaemonSet", true, None),
            ("batch/v1", "CronJob", true, None),
        ];
        let mut writes = Vec::new();
        for (version, kind, is_namespaced, finalizer) in kinds {
            let api = Arc::new(ApiResource::new(version, kind, is_namespaced));
            let write = |operation, subresource, freeing| {
                Self::imagined(Call { operation, api: api.clone(), subresource }, "", freeing)
            };
            writes.push(write(Verb::Delete, "", Some(FreeingWrite::Delete)));
            writes.extend(finalizer.map(|it| write(Verb::Update, "", Some(FreeingWrite::RemoveFinalizer(it.into())))));
            writes.extend((kind == "Namespace").then(|| write(Verb::Update, "finalize", None)));
        }
        writes
    }

    fn imagined(call: Call, namespace: &'a str, freeing: Option<FreeingWrite>) -> Self {
        let object = Cow::Owned(Meta { namespace: namespace.to_owned(), ..Meta::default() });
        Self { call, object, namespace, freeing, is_real: false, has_any_labels: false }
    }

    fn as_probe(&self) -> Option<AnyProbe> {
        let object = ObjectRef { kind: self.call.api.kind.clone(), ..self.object.reference(Kind::Pod) };
        Some(AnyProbe { api: self.call.api.clone(), object, write: self.freeing.clone()? })
    }

    fn removes_finalizer(&self) -> bool {
        matches!(self.freeing, Some(FreeingWrite::RemoveFinalizer(_)))
    }

    /// Less those that have the exception which Unstick advises for this write.
    pub fn receivers<'c>(&self, cluster: &Cluster<'c>) -> Vec<Suspect<'c>> {
        let Self { call, object, has_any_labels, .. } = self;
        let namespace = cluster.context.namespace(self.namespace);
        let mut all =
            receivers(cluster.context, Submission { call, object, namespace, has_any_labels: *has_any_labels });
        if all.iter().any(|it| !it.conditions.is_empty())
            && let Some(probe) = &self.as_probe().filter(|_| self.removes_finalizer())
        {
            let exempt = Exempt { probe, is_last_delete: false };
            all.retain(|it| !it.conditions.iter().any(|condition| condition.name == exempt.name()));
        }
        all
    }
}

/// A webhook or policy that would stop a write.
pub(super) struct Obstacle {
    pub risk: RiskKind,
    pub confidence: Confidence,
    pub culprit: String,
    /// `None` where a refusal names one that was not seen.
    pub defined_in: Option<ObjectRef>,
    pub evidence: Vec<Evidence>,
    exception: Option<String>,
}

impl Obstacle {
    pub fn on(self, cluster: &Cluster<'_>, object: ObjectRef) -> Draft {
        let mut draft = Draft::new(self.risk, object, Cause::AdmissionBlocked, self.confidence, self.culprit);
        (draft.risk.evidence, draft.risk.advice.exception) = (self.evidence, self.exception);
        match &self.defined_in {
            Some(definition) if draft.risk.risk != RiskKind::InterceptsCleanup => draft.describes(cluster, definition),
            _ => draft,
        }
    }
}

pub(super) struct Admission<'c, 'a> {
    cluster: &'c Cluster<'a>,
    /// The names of the configurations and policies that are about to be applied.
    pub proposed: BTreeSet<String>,
    /// A dry run of a delete goes to an object in no namespace only if the user means to delete it.
    pub probes_every_delete: bool,
    /// One dry run stands for all the objects of an owner that go to the same receivers.
    samples: HashMap<(String, Call, BTreeSet<String>), AnyProbe>,
    /// By receivers and write.
    probes: BTreeMap<(BTreeSet<String>, String), Vec<AnyProbe>>,
    /// Those that have let a real removal of a finalizer through, or are known to refuse one.
    settled: BTreeSet<String>,
    passed: BTreeSet<String>,
    unproven: BTreeSet<String>,
}

impl<'c, 'a> Admission<'c, 'a> {
    pub fn new(cluster: &'c Cluster<'a>, drafts: &mut Drafts) -> Self {
        let kinds = Kind::ADMISSION.map(|kind| kind.to_string());
        drafts.needs(cluster, &kinds.each_ref().map(String::as_str), "Webhooks and admission policies");
        if cluster.context.gates.webhooks().any(|(.., it)| it.fails_closed() && it.client_config.service.is_some()) {
            drafts.needs(cluster, &["EndpointSlice"], "Whether anything answers for a webhook");
        }
        // A file with either sort is taken to be whole, although it may have been saved with only that one.
        let is_in_file = cluster.context.coverage(Kind::ValidatingAdmissionPolicy) == Coverage::Dump;
        for (sort, has_none) in [
            ("Webhooks", cluster.context.gates.webhooks().next().is_none()),
            ("Admission policies", cluster.context.gates.policies().next().is_none()),
        ] {
            drafts.not_judged.extend((is_in_file && has_none).then(|| format!("{sort}: the files hold none")));
        }
        if cluster.context.gates.mutating_policies().is_none() {
            drafts.not_judged.insert("MutatingAdmissionPolicies, which could not be listed".to_owned());
        }
        let (proposed, samples, probes, settled, passed, unproven) = Default::default();
        Self { cluster, proposed, probes_every_delete: false, samples, probes, settled, passed, unproven }
    }

    /// `is_lost` says whether the action in question takes a Service away.
    pub fn obstacles(&mut self, write: &Write<'_>, is_lost: &dyn Fn(&ServiceRef) -> bool) -> Vec<Obstacle> {
        let suspects = write.receivers(self.cluster);
        let dry_run = self.dry_run(write, &suspects);
        let refusal = dry_run.as_ref().and_then(|(probe, result)| self.refusal(write, probe, result, &suspects));
        let is_accepted = matches!(dry_run, Some((_, ProbeResult::Accepted)));
        let mut obstacles = Vec::new();
        for suspect in &suspects {
            let is_blamed =
                refusal.as_ref().is_some_and(|it| it.culprit.split(" or ").any(|name| name == suspect.name));
            // A dry run speaks only for the identity that made it.
            let has_passed = is_accepted && !suspect.conditions.iter().any(|it| it.asks_who_calls());
            if (is_blamed || is_accepted) && write.removes_finalizer() {
                self.settled.insert(suspect.name.clone());
            }
            if let Some(service) = suspect.depends_on.filter(|service| is_lost(service)) {
                let fact = Evidence::new(in_words(service), "", "goes with the delete, or its Pods do");
                obstacles.push(self.obstacle(
                    write,
                    suspect,
                    RiskKind::ServiceDeletedFirst,
                    Confidence::Likely,
                    [fact],
                ));
            } else if has_passed {
                self.passed.insert(suspect.name.clone());
            } else if !is_blamed {
                match self.without_dry_run(write, suspect) {
                    Some(obstacle) => obstacles.push(obstacle),
                    None => drop(self.unproven.insert(suspect.name.clone())),
                }
            }
        }
        obstacles.extend(refusal);
        obstacles
    }

    fn dry_run(&mut self, write: &Write<'_>, suspects: &[Suspect<'_>]) -> Option<(AnyProbe, &'c ProbeResult)> {
        let api = &write.call.api;
        // Old API servers free a Service's address and Endpoints even in a dry run.
        let is_safe = write.call.operation != Verb::Delete
            || (api.kind != SERVICE && (api.is_namespaced || self.probes_every_delete));
        (!suspects.is_empty() && write.is_real && is_safe).then_some(())?;
        let (probe, receivers) = (write.as_probe()?, names(suspects));
        let owner = write.object.controller().map_or(&write.object.uid, |owner| &owner.uid);
        let sample = self.samples.entry((owner.clone(), write.call.clone(), receivers.clone())).or_insert_with(|| {
            self.probes.entry((receivers, write.call.to_string())).or_default().push(probe.clone());
            probe
        });
        Some((sample.clone(), self.cluster.dry_runs.get(sample)?))
    }

    fn refusal(
        &self,
        write: &Write<'_>,
        probe: &AnyProbe,
        result: &ProbeResult,
        suspects: &[Suspect<'_>],
    ) -> Option<Obstacle> {
        let ProbeResult::Refused { blocker, .. } = result else { return None };
        // Where the reply names nobody, whatever mutates is blamed.
        let mutating = || names(suspects.iter().filter(|suspect| suspect.mutates()));
        let blamed = blocker.culprit().map_or_else(mutating, |name| BTreeSet::from([name]));
        let is_down = matches!(blocker, Blocker::WebhookUnreachable(_));
        let risk = if is_down { RiskKind::WebhookUnavailable } else { RiskKind::WriteRefused };
        let evidence =
            Evidence::new(&probe.object, "", format!("a dry run of the {} was refused: {blocker}", write.call));
        let exception = self.exception(write, &blamed).filter(|_| !is_down);
        let defined_in = suspects.iter().find(|suspect| blamed.contains(&suspect.name)).map(Suspect::reference);
        let culprit =
            if blamed.is_empty() { "admission/unknown".to_owned() } else { Vec::from_iter(blamed).join(" or ") };
        Some(Obstacle {
            risk,
            confidence: Confidence::Confirmed,
            culprit,
            defined_in,
            evidence: vec![evidence],
            exception,
        })
    }

    fn without_dry_run(&self, write: &Write<'_>, suspect: &Suspect<'_>) -> Option<Obstacle> {
        let obstacle =
            |risk, confidence, fact: Option<Evidence>| Some(self.obstacle(write, suspect, risk, confidence, fact));
        if let Some(service) = suspect.depends_on {
            let dead = match self.cluster.backend(service) {
                Backend::NotReady => Some((Confidence::Likely, "has no ready endpoint")),
                Backend::Missing => Some((Confidence::Likely, "does not exist")),
                Backend::PerhapsMissing => Some((Confidence::Possible, "has no EndpointSlice")),
                Backend::Ready | Backend::Unknown => None,
            };
            if let Some((confidence, fact)) = dead {
                return obstacle(
                    RiskKind::WebhookUnavailable,
                    confidence,
                    Some(Evidence::new(in_words(service), "", fact)),
                );
            }
        }
        if suspect.always_denies {
            let fact = Evidence::new(suspect.reference(), "spec.validations", "one is plainly false");
            obstacle(RiskKind::WriteRefused, Confidence::Likely, Some(fact))
        } else if suspect.mutates() && write.removes_finalizer() && matches!(&*write.call.api.kind, "Pod" | "Job") {
            obstacle(RiskKind::MutatesOnUpdate, Confidence::Possible, None)
        } else if self.proposed.contains(&suspect.defined_in.name)
            && suspect.fails_closed
            // An operator's webhook on its own kinds is down only when the operator is.
            && !is_custom_group(&write.call.api.group)
        {
            obstacle(RiskKind::InterceptsCleanup, Confidence::Possible, None)
        } else {
            None
        }
    }

    fn obstacle(
        &self,
        write: &Write<'_>,
        suspect: &Suspect<'_>,
        risk: RiskKind,
        confidence: Confidence,
        fact: impl IntoIterator<Item = Evidence>,
    ) -> Obstacle {
        let unless = if suspect.conditions.is_empty() { "" } else { ", unless a match condition exempts it" };
        let matches =
            Evidence::new(suspect.reference(), "", format!("{} matches {}{unless}", suspect.name, write.call));
        let is_sure = suspect.conditions.is_empty()
            && (write.namespace.is_empty() || self.cluster.context.namespace(write.namespace).is_some());
        let can_exempt = !matches!(risk, RiskKind::WebhookUnavailable | RiskKind::ServiceDeletedFirst);
        Obstacle {
            risk,
            confidence: if is_sure { confidence } else { Confidence::Possible },
            culprit: suspect.name.clone(),
            defined_in: Some(suspect.reference()),
            evidence: fact.into_iter().chain([matches]).collect(),
            exception: can_exempt.then(|| self.exception(write, &names([suspect]))).flatten(),
        }
    }

    /// Only for a finalizer: a delete may be refused on purpose.
    fn exception(&self, write: &Write<'_>, culprits: &BTreeSet<String>) -> Option<String> {
        let is_possible = self.cluster.context.version().is_none_or(|version| version.minor >= FIRST_MINOR);
        let probe = &write.as_probe().filter(|_| is_possible && write.removes_finalizer())?;
        Some(Exempt { probe, is_last_delete: false }.manifest(culprits.iter().map(String::as_str)))
    }

    /// Adds what the dry runs have cleared, and what is still open.
    pub fn finish(self, mut drafts: Drafts, last_step: Option<String>) -> Forecast {
        self.settled.iter().for_each(|name| drafts.remove(RiskKind::MutatesOnUpdate, name));
        if !self.passed.is_empty() {
            let passed = some(&self.passed);
            drafts.notes.push(format!("Dry runs got past {passed}. They speak for your identity and today's objects."));
        }
        let has_probed = !self.cluster.dry_runs.is_empty();
        if !self.unproven.is_empty() {
            let how =
                if has_probed { "No dry run settled some of them" } else { "On a live cluster, --probe tries them" };
            drafts.not_judged.insert(format!("What {} would say to these writes. {how}", some(&self.unproven)));
        }
        // Each set of receivers gets its first dry run before any gets a second.
        let mut probes = Vec::from_iter(self.probes.into_values().flat_map(|all| all.into_iter().enumerate()));
        probes.sort_by_key(|(turn, _)| *turn);
        if has_probed && probes.len() > MOST_PROBES {
            let left = probes.len() - MOST_PROBES;
            drafts.not_judged.insert(format!("{left} dry runs beyond the limit of {MOST_PROBES}; narrow it with -n"));
        }
        let probes = probes.into_iter().take(MOST_PROBES).map(|(_, probe)| probe).collect();
        Forecast { probes, ..drafts.finish(last_step) }
    }
}

pub(super) fn in_words(ServiceRef { namespace, name }: &ServiceRef) -> String {
    format!("Service {namespace}/{name}")
}
