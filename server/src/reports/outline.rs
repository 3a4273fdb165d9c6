//! A report laid out as blocks of plain text. Only the renderers know any markup, and they escape all of it.

mod version;

use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use unstick_analysis::report::trend;
use unstick_analysis::wording::{count, duration, rounded, whole};
use unstick_core::api::{Report, ReportAction, ReportContent, ReportSummary, Stat, Trend, Verdict, VersionSection};

const SIMULATED: &str = "Simulated: some or all of these clusters, and their history, are made up.";

pub struct Outline {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading(String),
    Subheading(String),
    Text(String),
    Aside(String),
    Warning(String),
    Actions(Vec<ReportAction>),
    Bullets(Vec<String>),
    Figures(Vec<Figure>),
    Table(Table),
    Bars(&'static str, Vec<Bar>),
    /// Incidents by day, with the day on which the period begins.
    Days(Vec<(NaiveDate, i64)>, NaiveDate),
}

pub struct Figure {
    pub value: String,
    pub label: &'static str,
    pub note: String,
}

/// A head that begins with `>` is that of a column of numbers.
pub struct Table {
    pub head: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

pub struct Bar {
    pub label: String,
    pub value: f64,
    pub text: String,
    pub is_alarming: bool,
}

pub fn of(Report { summary, content }: &Report) -> Outline {
    let mut blocks = vec![Block::Aside(period(summary, content))];
    blocks.extend(summary.simulated.then(|| Block::Warning(SIMULATED.to_owned())));
    blocks.push(Block::Heading("What needs doing".to_owned()));
    blocks.push(match content.actions.is_empty() {
        true => Block::Text("Nothing.".to_owned()),
        false => Block::Actions(content.actions.clone()),
    });
    let Trend { now, before } = &content.total;
    let before = |text: fn(&Stat) -> String| {
        before.as_ref().map_or("not watched before".to_owned(), |stat| text(stat) + " before")
    };
    let time_to_free = |stat: &Stat| stat.mean_seconds_to_free.map_or("–".to_owned(), duration);
    blocks.extend([
        Block::Heading("The period".to_owned()),
        Block::Figures(vec![
            Figure { value: whole(now.incidents), label: "incidents", note: before(|stat| whole(stat.incidents)) },
            Figure { value: whole(now.findings), label: "stuck objects", note: before(|stat| whole(stat.findings)) },
            Figure {
                value: whole(now.clusters),
                label: "clusters affected",
                note: format!("of {}", content.cluster_count),
            },
            Figure { value: time_to_free(now), label: "mean time to free", note: before(time_to_free) },
        ]),
        Block::Days(content.days.clone().into_iter().collect(), summary.since.date_naive()),
        Block::Bars("Incidents per 1,000 Pods, by version", content.versions.iter().filter_map(bar).collect()),
        Block::Table(Table {
            head: &["Version", ">Clusters", ">Incidents", ">Before", "Trend", "Against the fleet", "Upstream support"],
            rows: content.versions.iter().map(overview).collect(),
        }),
        Block::Aside(format!(
            "A rate counts the Pods among which a cause can strike, so a busy version does not look like a bad one. \
             A kubelet's fault counts under the kubelet's version. Regressions and known issues go back to {}. \
             Open incidents, approvals and blind spots are as of {}.",
            content.lookback_since.date_naive(),
            local(summary, summary.created_at),
        )),
    ]);
    blocks.extend(content.versions.iter().flat_map(version::blocks));
    Outline { title: summary.title.clone(), blocks }
}

/// A few paragraphs, for a message.
pub fn abstract_of(Report { summary, content }: &Report) -> Vec<String> {
    let Trend { now, before } = &content.total;
    let before = before.as_ref().map(|before| format!(", after {} in the period before", whole(before.incidents)));
    let total =
        format!("{}: {}{}.", period(summary, content), count(now.incidents, "incident"), before.unwrap_or_default());
    let actions =
        content.actions.iter().zip(1..).map(|(action, number)| format!("{number}. {}. {}", action.what, action.why));
    summary.simulated.then(|| SIMULATED.to_owned()).into_iter().chain([total]).chain(actions).collect()
}

fn local(summary: &ReportSummary, time: DateTime<Utc>) -> String {
    time.with_timezone(&summary.time_zone.parse().unwrap_or(Tz::UTC)).format("%-d %b %Y, %H:%M").to_string()
}

fn period(summary: &ReportSummary, content: &ReportContent) -> String {
    let [since, until] = [summary.since, summary.until].map(|time| local(summary, time));
    format!("{since} to {until} ({}), {}", summary.time_zone, count(content.cluster_count, "cluster"))
}

fn bar(section: &VersionSection) -> Option<Bar> {
    let Stat { exposure, incidents_per_1000, .. } = section.total.now;
    let (rate, label) = (incidents_per_1000?, section.minor.clone());
    // A rate over a handful of Pods says nothing, and would flatten every other bar.
    if exposure.finished_batch_pods + exposure.deleted_pods < 1000 {
        return Some(Bar { label, value: 0.0, text: "too few Pods".to_owned(), is_alarming: false });
    }
    let causes = section.regressions.iter().filter(|found| found.cluster.is_none()).count();
    let text = match (causes, &section.worst_cluster) {
        (1.., _) => format!("{}, regression in {}", rounded(rate), count(causes, "cause")),
        (0, Some(_)) => format!("{}, mostly one cluster", rounded(rate)),
        (0, None) => rounded(rate),
    };
    Some(Bar { label, value: rate, text, is_alarming: causes > 0 })
}

fn overview(section: &VersionSection) -> Vec<String> {
    let support = section.advice.as_ref().map(|advice| advice.support).unwrap_or_default();
    vec![
        section.minor.clone(),
        section.clusters.len().to_string(),
        whole(section.total.now.incidents),
        section.total.before.as_ref().map_or("–".to_owned(), |before| whole(before.incidents)),
        trend::in_words(&section.total),
        section.verdict.as_ref().map_or(Verdict::TooLittleData, |verdict| verdict.verdict).to_string(),
        match (support.supported, support.end_of_life) {
            (Some(true), Some(end)) => format!("until {end}"),
            (Some(false), Some(end)) => format!("ended {end}"),
            (Some(supported), None) => if supported { "supported" } else { "ended" }.to_owned(),
            (None, _) => "–".to_owned(),
        },
    ]
}
