//! Reads a small file of JSON or YAML documents, such as a Deployment or a policy.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::text::{Parts, Syntax};

const MAX_BYTES: u64 = 4 << 20;

/// Hands the documents, and the items of lists, to `take`. An error names the file. `-` is standard input.
pub fn read<T>(path: &Path, take: impl FnOnce(Vec<Value>) -> Result<T>) -> Result<T> {
    if path.as_os_str() == "-" {
        return documents(io::stdin().lock()).and_then(take).context("standard input");
    }
    File::open(path).map_err(Into::into).and_then(documents).and_then(take).with_context(|| path.display().to_string())
}

fn documents(input: impl Read) -> Result<Vec<Value>> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over the limit of {} MiB", MAX_BYTES >> 20);
    let mut documents = Vec::new();
    let mut parts = Parts::new(bytes.as_slice())?;
    while let Some(part) = parts.next_part()? {
        let invalid = |syntax: &str, line: u64, message: String| {
            let message = message.split(" at line ").next().unwrap_or_default();
            anyhow!("line {}: the {syntax} is damaged or cut off ({message})", part.first_line + line.saturating_sub(1))
        };
        match part.syntax {
            Syntax::Json => {
                for document in serde_json::Deserializer::from_reader(&mut parts).into_iter() {
                    documents.push(document.map_err(|error| invalid("JSON", error.line() as u64, error.to_string()))?);
                }
            }
            Syntax::Yaml => {
                // A snippet could quote an env value.
                let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
                for document in serde_saphyr::read_with_options(&mut parts, options) {
                    let line = |error: &serde_saphyr::Error| error.location().map_or(1, |place| place.line());
                    documents.push(document.map_err(|error| invalid("YAML", line(&error), error.to_string()))?);
                }
            }
            _ => bail!("line {}: this is neither JSON nor YAML; with kubectl, add -o yaml", part.first_line),
        }
    }
    Ok(documents.into_iter().flat_map(items).collect())
}

fn items(mut document: Value) -> Vec<Value> {
    match document.get_mut("items").map(Value::take).unwrap_or(document) {
        Value::Array(items) => items,
        one => vec![one],
    }
}
