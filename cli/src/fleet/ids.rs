//! Tables show the end of an id, since its start is only the time. Commands take either.

use anyhow::{Result, bail};
use reqwest::Method;
use serde::Deserialize;
use unstick_core::api::Page;
use uuid::Uuid;

use crate::client::{Client, fetch};

const SHORT: usize = 8;
const MOST_PAGES: usize = 5;

pub fn short(id: Uuid) -> String {
    id.to_string()[36 - SHORT..].to_owned()
}

#[derive(Deserialize)]
struct Named {
    id: Uuid,
    name: Option<String>,
}

/// Takes an id, the end of one, a name, or a link to the console. `lists` are looked through in turn.
pub async fn resolve(client: &Client, lists: &[&str], text: &str) -> Result<Uuid> {
    if let Some(id) = text.split('?').next().and_then(|path| path.rsplit('/').next()?.parse().ok()) {
        return Ok(id);
    }
    let fits = |item: &Named| {
        item.name.as_deref() == Some(text) || (text.len() >= SHORT && item.id.to_string().ends_with(text))
    };
    for list in lists {
        let mut cursor = None;
        for _ in 0..MOST_PAGES {
            let page: Page<Named> =
                fetch(client.call(Method::GET, list).query(&[("cursor", cursor), ("limit", Some("1000".to_owned()))]))
                    .await?;
            match Vec::from_iter(page.items.iter().filter(|item| fits(item)).map(|item| item.id))[..] {
                [] => {}
                [id] => return Ok(id),
                _ => bail!("{text:?} fits several; give the whole id, which -o json shows"),
            }
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
    }
    let kind = lists.last().copied().unwrap_or_default();
    bail!("none of the latest {kind} that you can see is {text:?}; list them, or give the whole id")
}
