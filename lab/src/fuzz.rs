//! Damages real input at random. A parser may refuse it, but must not panic, or let through what it is to keep back.

mod damage;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use unstick_analysis::regressions::Release;
use unstick_core::api_failure::ApiFailure;
use unstick_core::catalogue::Catalogue;
use unstick_core::version::Version;
use walkdir::WalkDir;

use self::damage::damage;
use crate::process::Scratch;

const LARGEST_SAMPLE: u64 = 40_000;
/// Short texts cost little, so each round has this many of each kind.
const TEXTS: usize = 10;
const API_ERRORS: [&str; 9] = [
    "admission webhook \"guard.example.com\" denied the request: no",
    "admission webhook \"validate.kyverno.svc-fail\" denied the request: \n\nresource Pod/a/b was blocked due to the following policies \n\nstrict:\n  check-user: no",
    "admission webhook \"vpol.validate.kyverno.svc-fail\" denied the request: Policy strict failed: no",
    "admission webhook \"validation.gatekeeper.sh\" denied the request: [must-have-owner] no",
    "Internal error occurred: failed calling webhook \"guard.example.com\": no route",
    "pods \"a\" is forbidden: ValidatingAdmissionPolicy 'strict' with binding 'b' denied request: no",
    "policy 'strict' with binding 'b' denied request: no",
    "Pod \"a\" is invalid: [spec.initContainers: Forbidden: no]",
    "storage error: conversion webhook for example.com/v1, Kind=Widget failed: no route",
];
const VERSIONS: [&str; 6] =
    ["v1.30.3", "1.31", "v1.28.5-gke.1200", "v1.22.6+k3s1", "1.29.100-akslts", "containerd://1.7.14"];

pub fn run(rounds: u64, seed: u64) -> Result<()> {
    let (samples, folder, catalogue) = (samples()?, Scratch::new("fuzz")?, Catalogue::default());
    let (mut random, mut read, mut failures) = (fastrand::Rng::with_seed(seed), 0, BTreeMap::new());
    for _ in 0..rounds {
        let mut check = |input: &[u8], parse: &mut dyn FnMut() -> Result<()>| {
            let words = |panic: Box<dyn std::any::Any + Send>| {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(anyhow::anyhow!("it panicked: {}", text.unwrap_or_default()))
            };
            if let Err(error) = catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(words) {
                failures.entry(error.to_string()).or_insert_with(|| input.to_vec());
            }
        };
        let (sample, other) = (&samples[random.usize(..samples.len())], &samples[random.usize(..samples.len())]);
        let file = saved(damage(sample, other, &mut random), &mut random)?;
        std::fs::write(folder.path("input"), &file)?;
        check(&file, &mut || scan(&folder.path("input"), &catalogue).map(|was_read| read += u64::from(was_read)));
        for _ in 0..TEXTS {
            let (message, code) = (damaged_text(&API_ERRORS, &mut random), [400, 403, 422, 500][random.usize(..4)]);
            check(message.as_bytes(), &mut || recognise(code, &message));
            let version = damaged_text(&VERSIONS, &mut random);
            check(version.as_bytes(), &mut || parse_version(&version, &catalogue));
        }
    }
    println!("Of {rounds} files, {read} were read and judged. Each other parser had {TEXTS} times as many texts.");
    if failures.is_empty() {
        return Ok(());
    }
    let kept = tempfile::Builder::new().prefix("unstick-fuzz-").tempdir()?.keep();
    for (number, (failure, input)) in failures.iter().enumerate() {
        std::fs::write(kept.join(number.to_string()), input)?;
        println!("{number}: {failure}");
    }
    bail!("the inputs that failed are in {}", kept.display())
}

fn samples() -> Result<Vec<Vec<u8>>> {
    let mut samples = Vec::new();
    for file in WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/tests")).sort_by_file_name() {
        let file = file?;
        let is_data = file.path().extension().is_some_and(|kind| kind != "rs") && file.file_type().is_file();
        if is_data && file.metadata()?.len() <= LARGEST_SAMPLE {
            samples.extend(
                Some(std::fs::read(file.path())?).filter(|text| String::from_utf8_lossy(text).contains("apiVersion")),
            );
        }
    }
    ensure!(samples.len() > 50, "only {} samples were found", samples.len());
    Ok(samples)
}

/// Now and then as UTF-16 or compressed, and then perhaps damaged again.
fn saved(text: Vec<u8>, random: &mut fastrand::Rng) -> Result<Vec<u8>> {
    let bytes = match random.u8(..20) {
        0 => Vec::from_iter(String::from_utf8_lossy(&text).encode_utf16().flat_map(u16::to_le_bytes)),
        1 => {
            let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
            packed.write_all(&text)?;
            packed.finish()?
        }
        _ => return Ok(text),
    };
    Ok(if random.bool() { damage(&bytes, &bytes, random) } else { bytes })
}

fn damaged_text(samples: &[&str], random: &mut fastrand::Rng) -> String {
    let [one, other] = [(); 2].map(|()| samples[random.usize(..samples.len())].as_bytes());
    String::from_utf8_lossy(&damage(one, other, random)).into_owned()
}

/// Returns whether the file was read.
fn scan(file: &Path, catalogue: &Catalogue) -> Result<bool> {
    match unstick::judge_file(file.to_owned(), catalogue) {
        Ok(report) => Ok(serde_json::to_string(&report).map(|_| true)?),
        Err(error) => {
            ensure!(format!("{error:#}").len() < 2000, "an error is so long that it must quote the input");
            Ok(false)
        }
    }
}

/// Only names may be kept of a message.
fn recognise(code: u16, message: &str) -> Result<()> {
    let shown = ApiFailure::recognise(code, message).to_string();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " .,:;-_".contains(letter);
    ensure!(shown.len() < 1000 && shown.chars().all(is_plain), "more than names was kept of an API error");
    Ok(())
}

fn parse_version(text: &str, catalogue: &Catalogue) -> Result<()> {
    drop(catalogue.affecting(text));
    let release = text.parse::<Release>();
    let Ok(version) = text.parse::<Version>() else { return Ok(()) };
    let numbers = text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|number| number.parse::<u32>().ok());
    ensure!(
        numbers.take(3).eq([version.major, version.minor, version.patch]),
        "a version has other numbers than its text"
    );
    ensure!(version.to_string().parse() == Ok(version), "a version does not read back");
    ensure!(release.is_ok_and(|release| release.has(version)), "a version is not of its own release");
    Ok(())
}
