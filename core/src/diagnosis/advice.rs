//! What to tell the person who reads a finding. The words for each cause are data, in `advice.toml`.

mod commands;
mod exception;

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Case;
use crate::api_failure::Blocker;
use crate::cause::Cause;
use crate::finding::{Advice, Finding};
use crate::lookup::Probe;

static WORDS: LazyLock<HashMap<Cause, Advice>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/advice.toml")).expect("a test reads the advice"));

/// `write` is the first that would free the object, and `blocker` how a dry run of it was refused.
pub(super) fn advice(case: Case<'_>, finding: &Finding, write: Option<&Probe>, blocker: Option<&Blocker>) -> Advice {
    let words = WORDS.get(&finding.cause).cloned().unwrap_or_default();
    let name_of = |culprit: &str| culprit.replacen('/', " ", 1);
    let culprit =
        finding.culprit.as_ref().map(|names| names.split(" or ").map(name_of).collect::<Vec<_>>().join(" or "));
    let fill = |text: String| {
        text.replace("{write}", &write.map(|probe| probe.request().to_string()).unwrap_or_default())
            .replace("{culprit}", culprit.as_deref().unwrap_or("an admission webhook or policy"))
            .replace("{object}", &finding.object.to_string())
    };
    Advice {
        summary: fill(words.summary),
        fix: fill(words.fix),
        commands: commands::of(case, finding, write),
        avoid: fill(words.avoid),
        lasting_fix: fill(words.lasting_fix),
        exception: write
            .filter(|_| finding.cause == Cause::AdmissionBlocked)
            .map(|write| exception::of(case, write, blocker)),
        runbook: format!("docs/causes.md#{}", finding.cause),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cause_has_all_its_words_and_a_runbook_entry() {
        let runbook = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/causes.md")).unwrap();
        for cause in Cause::KNOWN {
            let Advice { summary, fix, avoid, lasting_fix, .. } = &WORDS[cause];
            assert!([summary, fix, avoid, lasting_fix].iter().all(|text| text.ends_with('.')), "{cause}");
            assert!(runbook.contains(&format!("\n## {cause}\n")), "{cause}");
        }
    }
}
