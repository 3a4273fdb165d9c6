//! Text for a terminal.

use std::io::{self, Write};

use chrono::TimeDelta;
use comfy_table::{Table, presets};
use unstick_core::catalogue::KnownIssue;
use unstick_core::finding::Finding;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
}

/// Escapes control characters, so that a name cannot drive the terminal or forge a line.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.to_string() })
        .collect()
}

/// A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Columns as kubectl prints them, with `-` for an empty cell.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(
        rows.into_iter().map(|row| row.map(|cell| if cell.is_empty() { "-".to_owned() } else { plain(&cell) })),
    );
    for column in table.column_iter_mut() {
        column.set_padding((0, 3));
    }
    table.trim_fmt()
}

pub fn age(age: TimeDelta) -> String {
    match age.num_seconds().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// The release to go to. A third party's version is not known, so there it is the first fix.
pub fn fix_release(issue: &KnownIssue) -> Option<String> {
    let release = issue.upgrade_to.as_ref().or(issue.fixed_in.first())?;
    Some(if issue.inferred_fixes.contains(release) { format!("{release}, it seems") } else { release.clone() })
}

/// One finding in full: what happened, how that is known, and what to do.
pub fn story(finding: &Finding) -> String {
    let Finding { advice, .. } = finding;
    let evidence = finding.evidence.iter().map(|evidence| match evidence.field.as_str() {
        "" => format!("{}: {}", evidence.object, evidence.fact),
        field => format!("{}, {field}: {}", evidence.object, evidence.fact),
    });
    let missed = finding.missed_runs.filter(|runs| *runs > 0).map(|runs| format!("the CronJob has missed {runs} runs"));
    let leads = finding.known_issues.iter().map(|issue| {
        let fix = fix_release(issue)
            .map_or("no fix is known".to_owned(), |release| format!("fixed in {} {release}", issue.component));
        let certainty = issue.certainty.map(|certainty| certainty.to_string()).unwrap_or_default();
        format!(
            "{} ({certainty} for this version; {fix}) {}",
            issue.id,
            issue.upstream.first().map_or("", String::as_str)
        )
    });
    let commands = advice.commands.iter().map(|command| format!("$ {command}"));
    let sections: [(&str, Vec<String>); 10] = [
        ("Evidence", evidence.collect()),
        ("Or maybe", finding.alternatives.iter().map(ToString::to_string).collect()),
        ("Waiting", finding.waiting.iter().map(ToString::to_string).chain(missed).collect()),
        ("Fix", [advice.fix.clone()].into_iter().chain(commands).collect()),
        (
            "Risk",
            finding
                .remedies
                .iter()
                .map(|offer| format!("{} is {} risk: {}", offer.remedy, offer.risk, offer.risk_reason))
                .collect(),
        ),
        ("Exception", advice.exception.iter().flat_map(|text| text.lines()).map(str::to_owned).collect()),
        ("Avoid", vec![advice.avoid.clone()]),
        ("For good", vec![advice.lasting_fix.clone()]),
        ("Leads", leads.collect()),
        ("Runbook", vec![advice.runbook.clone()]),
    ];
    let mut text = plain(&format!("{} ({}): {}", finding.cause, finding.confidence, advice.summary));
    for (title, lines) in sections {
        for (number, line) in lines.iter().filter(|line| !line.is_empty()).enumerate() {
            text += &format!("\n  {:10}{}", if number == 0 { title } else { "" }, plain(line));
        }
    }
    text
}
