//! Reads saved `kubectl` output, as people really bring it.
//!
//! [`text`] decodes a file and cuts it into parts, leaving out prompts, fences and logs. [`document`]
//! streams the objects out of each part, and [`redaction`] makes up for what was blanked out.

mod document;
pub mod manifest;
mod redaction;
mod text;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use unstick_cluster::scan::Snapshot;
use unstick_core::context::Coverage;
use unstick_core::view::{Kind, Object};

use self::document::Haul;
use self::text::{Parts, Syntax};

/// The command that every error suggests.
const SAVE_WITH: &str = "kubectl get pods,jobs,cronjobs,nodes,namespaces,pvc,events,endpointslices,\
    validatingwebhookconfigurations,mutatingwebhookconfigurations -A -o json";
const MAX_FILE_BYTES: u64 = 2 << 30;

/// Reads all the paths as one cluster. `-` is standard input.
pub fn read(paths: &[PathBuf], sought: Option<&str>) -> Result<Snapshot> {
    let mut haul = Haul::default();
    for path in paths {
        if path.as_os_str() == "-" {
            haul.merge(read_stream(io::stdin().lock()).context("standard input")?);
        } else {
            let read = if path.is_dir() { read_folder(path) } else { read_file(path) };
            haul.merge(read.with_context(|| path.display().to_string())?);
        }
    }
    into_snapshot(haul, sought)
}

fn read_folder(folder: &Path) -> Result<Haul> {
    let mut haul = Haul::default();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if path.is_file() && ["json", "yaml", "yml"].iter().any(|known| extension == *known) {
            let name = path.strip_prefix(folder).unwrap_or(&path).display().to_string();
            // `kubectl get` with nothing to show can leave an empty file among the others.
            if fs::metadata(&path)?.len() > 0 {
                haul.merge(read_file(&path).context(name)?);
            }
        }
    }
    ensure!(
        haul.documents > 0,
        "the folder has no .json or .yaml file with anything in it; save one with: {SAVE_WITH}"
    );
    Ok(haul)
}

fn read_file(path: &Path) -> Result<Haul> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, "{}", text::too_large());
    read_stream(file)
}

fn read_stream(input: impl Read) -> Result<Haul> {
    let mut haul = Haul::default();
    let mut parts = Parts::new(input)?;
    let mut passed_over = None;
    while let Some(part) = parts.next_part()? {
        let line = part.first_line;
        match part.syntax {
            Syntax::Json => haul.merge(document::read_json(&mut parts, line)?),
            Syntax::Yaml => haul.merge(document::read_yaml(&mut parts, line)?),
            Syntax::Describe => passed_over = passed_over.or(Some((line, "the output of kubectl describe"))),
            Syntax::Table => passed_over = passed_over.or(Some((line, "a table"))),
            Syntax::Failure => bail!(
                "line {line}: this is an error from kubectl, so objects are missing; mend that, and save them with: {SAVE_WITH}"
            ),
        }
    }
    match passed_over {
        _ if haul.documents > 0 => Ok(haul),
        Some((line, what)) => {
            bail!(
                "line {line}: this is {what}, which lacks the fields that a diagnosis needs; save the objects with: {SAVE_WITH}"
            )
        }
        None => bail!("there is no Kubernetes object in it; save some with: {SAVE_WITH}"),
    }
}

fn into_snapshot(
    Haul { mut objects, mut kinds, readable, bystanders, .. }: Haul,
    sought: Option<&str>,
) -> Result<Snapshot> {
    if readable == 0
        && let Some(Object::Unreadable(first)) = objects.first()
    {
        bail!("{}; save it again with: {SAVE_WITH}", first.blind_spot());
    }
    if redaction::hides_node_names(&objects) {
        kinds.remove(&Kind::Node);
    }
    redaction::reunite_families(&mut objects);
    // Where files overlap, the newer copy of an object wins, whatever their order.
    objects.sort_by_key(|object| object.metadata().resource_version.parse::<u64>().ok());

    let mut snapshot = Snapshot::default();
    for kind in covered(kinds) {
        snapshot.index.context.set_coverage(kind, Coverage::Dump);
    }
    for object in objects {
        snapshot.put(object, sought);
    }
    snapshot.namesakes.extend(bystanders.into_iter().filter_map(|pod| pod.if_named(sought?)));
    Ok(snapshot)
}

/// A file does not say which kinds were asked for. People often bring one Job or one Pod, so an
/// absent one counts as gone, while any other kind must appear before its absence means anything.
fn covered(mut kinds: HashSet<Kind>) -> HashSet<Kind> {
    if Kind::ADMISSION.iter().any(|kind| kinds.contains(kind)) {
        kinds.extend(Kind::ADMISSION);
    }
    kinds.extend([Kind::Pod, Kind::Job, Kind::PersistentVolumeClaim]);
    kinds
}
