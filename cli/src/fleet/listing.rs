//! Any list, as a table or as data, once or as it changes.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use unstick_core::api::Page;

use crate::client::{self, Client, fetch};
use crate::output::{self, Format};

pub const POLL: Duration = Duration::from_secs(1);

/// A head that begins with `+` is for `-o wide`. One that ends with `~` is a time, whose passing is no change.
pub type Column<T> = (&'static str, fn(&T) -> String);

pub type Filters = Vec<(&'static str, Option<String>)>;

#[derive(clap::Args)]
pub struct Listing {
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Format,
    /// Go on, and print what changes
    #[arg(short, long)]
    pub watch: bool,
    /// The most to list, or 0 for all
    #[arg(long, value_name = "NUMBER", default_value_t = 100)]
    limit: usize,
}

/// A request that fails for a while is tried again, so that a restart of the server ends no watch.
pub async fn patiently<T>(ask: impl AsyncFn() -> client::Result<T>) -> client::Result<T> {
    let mut has_warned = false;
    loop {
        match ask().await {
            Err(client::Error::Refused(problem)) if problem.status < 500 => {
                return Err(client::Error::Refused(problem));
            }
            Err(_) if !std::mem::replace(&mut has_warned, true) => {
                eprintln!("warning: the server does not answer; trying again")
            }
            Err(_) => {}
            Ok(answer) => return Ok(answer),
        }
        tokio::time::sleep(2 * POLL).await;
    }
}

pub fn table<'a, T: 'a>(format: Format, columns: &[Column<T>], items: impl IntoIterator<Item = &'a T>) -> String {
    let shown = columns.iter().filter(|(head, _)| matches!(format, Format::Wide) || !head.starts_with('+'));
    let rows = items.into_iter().map(|item| shown.clone().map(move |(_, cell)| cell(item)));
    output::table(shown.clone().map(|(head, _)| head.trim_matches(['+', '~'])), rows)
}

impl Listing {
    /// `if_empty` says what to do next.
    pub async fn show<T: DeserializeOwned>(
        &self,
        client: &Client,
        path: &str,
        filters: &Filters,
        columns: &[Column<T>],
        if_empty: &str,
    ) -> Result<()> {
        let (mut items, has_more) = self.read(client, path, filters).await?;
        let mut seen = HashSet::new();
        for round in 0.. {
            let typed = items.iter().map(T::deserialize).collect::<Result<Vec<T>, _>>()?;
            let state = |(data, item): (&Value, &T)| {
                let cells = columns.iter().filter(|(head, _)| !head.ends_with('~')).map(|(_, cell)| cell(item));
                Vec::from_iter(cells.chain([data["id"].to_string()]))
            };
            let states: Vec<Vec<String>> = items.iter().zip(&typed).map(state).collect();
            let is_news: Vec<bool> = states.iter().map(|state| !seen.contains(state)).collect();
            let news = Vec::from_iter(items.iter().zip(&is_news).filter_map(|(item, is_news)| is_news.then_some(item)));
            match self.output.data(&json!({"items": news}))? {
                _ if round > 0 && news.is_empty() => {}
                Some(data) if round > 0 && matches!(self.output, Format::Yaml) => {
                    output::print(&format!("---\n{data}"))?
                }
                Some(data) => output::print(&data)?,
                None if news.is_empty() => eprintln!("{if_empty}"),
                None => {
                    let (table, wanted) =
                        (table(self.output, columns, &typed), std::iter::once(seen.is_empty()).chain(is_news));
                    output::print(
                        &Vec::from_iter(
                            table.lines().zip(wanted).filter_map(|(line, is_wanted)| is_wanted.then_some(line)),
                        )
                        .join("\n"),
                    )?;
                }
            }
            if round == 0 && has_more {
                eprintln!("These are the first {}. Narrow the list, or pass --limit 0 for all.", items.len());
            }
            if !self.watch {
                break;
            }
            seen = states.into_iter().collect();
            tokio::time::sleep(2 * POLL).await;
            items = patiently(async || self.read(client, path, filters).await).await?.0;
        }
        Ok(())
    }

    /// Also says whether there are more.
    async fn read(&self, client: &Client, path: &str, filters: &Filters) -> client::Result<(Vec<Value>, bool)> {
        let (most, mut items, mut cursor) = (if self.limit == 0 { usize::MAX } else { self.limit }, Vec::new(), None);
        loop {
            let limit = Some((most - items.len()).min(1000).to_string());
            let page: Page<Value> =
                fetch(client.call(Method::GET, path).query(filters).query(&[("cursor", cursor), ("limit", limit)]))
                    .await?;
            items.extend(page.items);
            cursor = page.next;
            if cursor.is_none() || items.len() >= most {
                return Ok((items, cursor.is_some()));
            }
        }
    }
}

/// A name, marked if what it names is made up.
pub fn marked(name: &str, simulated: bool) -> String {
    format!("{name}{}", if simulated { " (simulated)" } else { "" })
}

pub fn text(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}
