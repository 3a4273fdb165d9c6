//! `scan --file` on dumps of two sizes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::measure::{Cost, judge, show};
use super::specimen::Objects;
use super::{Scale, pods};
use crate::process::Scratch;
use crate::product::Programs;

/// How kubectl lays out a list.
struct Format {
    name: &'static str,
    head: &'static str,
    indent: &'static str,
    between: &'static str,
    foot: &'static str,
}

const FORMATS: [Format; 2] = [
    Format {
        name: "json",
        head: "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ",
        indent: "\n        ",
        between: ",\n        ",
        foot: "\n    ],\n    \"kind\": \"List\"\n}\n",
    },
    Format {
        name: "yaml",
        head: "apiVersion: v1\nitems:\n- ",
        indent: "\n  ",
        between: "\n- ",
        foot: "\nkind: List\n",
    },
];

pub async fn run(scale: Scale) -> Result<()> {
    let (plane, folder) = (Objects::plane().await?, Scratch::new("dumps")?);
    for format in FORMATS {
        let (objects, path) = (Objects::read(&plane, Some(format.name)).await?, folder.path("dump"));
        let scan = async |megabytes: usize| {
            let count = write_dump(&path, &format, &objects, megabytes * 1_000_000)?;
            let cost =
                Cost::of(Programs::get().await?.command("unstick").args(["scan", "-o", "json", "--file"]).arg(&path))
                    .await?;
            show(&format!("{megabytes} MB of {}, {count} Pods", format.name), &cost);
            anyhow::Ok(cost)
        };
        let (small, large) = (scan(scale.of(50)).await?, scan(scale.of(500)).await?);
        let (growth, share) = (large.seconds / small.seconds, large.mib * 1.048_576 / scale.of(500) as f64);
        show("Ten times the file", format!("{growth:.1} times the time, in {share:.3} of its size"));
        judge("linear time, to within a fifth, and memory a fifth of the file's size", growth <= 12.0 && share <= 0.2);
    }
    Ok(())
}

/// Returns the number of Pods.
fn write_dump(path: &Path, format: &Format, objects: &Objects, bytes: usize) -> Result<usize> {
    let mut file = BufWriter::new(File::create(path)?);
    let (mut count, mut written) = (0, 0);
    while written < bytes {
        for text in [objects.pod(count)].into_iter().chain(pods::is_batch(count).then(|| objects.job(count))) {
            let item =
                [if written == 0 { format.head } else { format.between }, &text.replace('\n', format.indent)].concat();
            file.write_all(item.as_bytes())?;
            written += item.len();
        }
        count += 1;
    }
    file.write_all(format.foot.as_bytes())?;
    Ok(file.into_inner()?.sync_all().map(|()| count)?)
}
