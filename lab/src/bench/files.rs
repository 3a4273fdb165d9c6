//! `scan --file` on the same objects as JSON and as YAML, in two sizes.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use chrono::Utc;
use serde::de::IgnoredAny;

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
    let mut formats = Vec::new();
    for format in FORMATS {
        formats.push((Objects::read(&plane, Some(format.name)).await?, format));
    }
    drop(plane);
    let mut seconds = Vec::new();
    for (objects, format) in formats {
        let scan = async |pods: usize| {
            let (path, mut runs) = (folder.path("dump"), Vec::new());
            let megabytes = write_dump(&path, &format, &objects, pods)? as f64 / 1e6;
            let mut scan = Programs::get().await?.command("unstick");
            scan.args(["scan", "-o", "json", "--now", &Utc::now().to_rfc3339(), "--file"]).arg(&path);
            for _ in 0..3 {
                runs.push(Cost::of(&mut scan).await?);
            }
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            show(&format!("{megabytes:.0} MB of {}, {pods} Pods", format.name), &runs[1]);
            anyhow::Ok((runs[1].seconds, runs[1].mib * 1.048_576 / megabytes))
        };
        let ((small, _), (large, share)) = (scan(scale.of(5000)).await?, scan(scale.of(50_000)).await?);
        show("Ten times the file", format!("{:.1} times the time, in {share:.3} of its size", large / small));
        judge(
            "linear time, to within a fifth, and memory a fifth of the file's size",
            large <= 12.0 * small && share <= 0.2,
        );
        seconds.push(large);
        if format.name == "yaml" {
            let parsing = seconds_to_parse_yaml(&folder.path("dump"))?;
            show(
                "The YAML parser alone, with all values thrown away",
                format!("{parsing:.2} s, {:.2} times the scan of JSON", parsing / seconds[0]),
            );
        }
    }
    judge(
        &format!("YAML takes at most twice as long ({:.2})", seconds[1] / seconds[0]),
        seconds[1] <= 2.0 * seconds[0],
    );
    Ok(())
}

fn seconds_to_parse_yaml(path: &Path) -> Result<f64> {
    let (began, options) = (Instant::now(), serde_saphyr::options! { budget: None });
    serde_saphyr::from_reader_with_options::<_, IgnoredAny>(BufReader::new(File::open(path)?), options)?;
    Ok(began.elapsed().as_secs_f64())
}

/// Returns its size.
fn write_dump(path: &Path, format: &Format, objects: &Objects, pod_count: usize) -> Result<usize> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut written = 0;
    for count in 0..pod_count {
        for text in [objects.pod(count)].into_iter().chain(pods::is_batch(count).then(|| objects.job(count))) {
            let item =
                [if written == 0 { format.head } else { format.between }, &text.replace('\n', format.indent)].concat();
            file.write_all(item.as_bytes())?;
            written += item.len();
        }
    }
    file.write_all(format.foot.as_bytes())?;
    Ok(file.into_inner()?.sync_all().map(|()| written)?)
}
