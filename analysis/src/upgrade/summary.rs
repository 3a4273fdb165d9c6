//! Advice in plain words.

use unstick_core::api::{Support, UpgradeAdvice, UpgradeTarget};
use unstick_core::cause::Cause;

use crate::wording::{count, some};

pub fn of(advice: &UpgradeAdvice) -> String {
    let hit: Vec<&String> =
        advice.exposed_to.iter().filter(|exposed| exposed.findings > 0).map(|exposed| &exposed.issue.id).collect();
    let support = match advice.support {
        Support { supported: Some(false), end_of_life: Some(end) } => {
            Some(format!("Upstream's support ended on {end}."))
        }
        Support { supported: Some(false), end_of_life: None } => Some("Upstream's support has ended.".to_owned()),
        Support { end_of_life: Some(end), .. } => Some(format!("Upstream supports it until {end}.")),
        Support { supported: None, .. } => Some("It is newer than the catalogue of known issues.".to_owned()),
        Support { .. } => None,
    };
    let exposed = count(advice.exposed_to.len(), "known issue");
    let exposure = match hit.len() {
        0 => format!("It is exposed to {exposed}, and no finding fits any."),
        some => format!("It is exposed to {exposed}, and findings fit {some} of them."),
    };
    let gain = |target: &UpgradeTarget| {
        let of_hit = match hit.iter().filter(|id| target.fixes.contains(id)).count() {
            _ if hit.is_empty() => String::new(),
            0 => " (none that was hit)".to_owned(),
            fixed => format!(" ({fixed} that {} hit)", if fixed == 1 { "was" } else { "were" }),
        };
        let brings = match target.brings.len() {
            0 => String::new(),
            new => format!(", and brings in {new} more"),
        };
        format!("fixes {}{of_hit}{brings}", target.fixes.len())
    };
    let patch = advice.lowest_patch.as_ref().map(|target| format!("Patch {} {}.", target.version, gain(target)));
    let minor = advice
        .lowest_supported_minor
        .as_ref()
        .map(|target| format!("The lowest supported target, {}, {}.", target.version, gain(target)));
    let webhooks = advice.no_upgrade_helps.iter().filter(|beyond| beyond.cause == Cause::AdmissionBlocked);
    let webhooks = some(webhooks.map(|beyond| beyond.culprit.as_deref().unwrap_or("admission")), 3);
    let webhooks = (!webhooks.is_empty()).then(|| format!("No upgrade helps against {webhooks}."));
    [support, Some(exposure), patch, minor, webhooks].into_iter().flatten().collect::<Vec<_>>().join(" ")
}
