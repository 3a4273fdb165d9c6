//! Reads saved `kubectl` output, support bundles and backups, as people really bring them.
//!
//! [`walk`] finds the files in folders and archives, and [`bundle`] knows what their names say. [`text`] decodes a
//! file and cuts it into parts, [`syntax`] parses a part within the [`limits`], and [`document`] streams its objects
//! into the [`haul`]. [`masks`] and [`redaction`] make up for what was left out, and [`clock`] picks the time.

mod bundle;
mod clock;
mod document;
mod haul;
mod healthy_pods;
mod kinds;
mod limits;
pub mod manifest;
mod masks;
mod others;
pub mod proposal;
mod redaction;
mod syntax;
mod text;
mod walk;

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use unstick_cluster::scan::{Report, Snapshot};
use unstick_core::catalogue::Catalogue;
use unstick_core::criteria::{Criteria, Scope};
use unstick_core::time::Time;

pub use self::clock::TimeSource;
use self::haul::Haul;
use self::limits::Meter;
use crate::census::Census;

/// The command that every error suggests.
const SAVE_WITH: &str = "kubectl get pods,jobs,cronjobs,nodes,namespaces,pvc,pv,volumeattachments,pdb,\
    deployments,replicasets,statefulsets,daemonsets,apiservices,events,endpointslices,\
    validatingwebhookconfigurations,mutatingwebhookconfigurations -A -o json";

pub struct Dump {
    /// Its version is set if the files hold one.
    pub snapshot: Snapshot,
    /// The time to judge by.
    pub now: Time,
    pub contents: Contents,
    pub census: Census,
}

/// What the files held, besides the objects that are judged.
#[derive(Debug, Default)]
pub struct Contents {
    /// Those that held a Kubernetes object or a list. An archive counts as the files in it.
    pub files_read: usize,
    /// Those that held none, such as logs. A damaged file that gave nothing is a blind spot, and is in neither count.
    pub other_files: usize,
    /// In the files that were read, the documents and list items that were no Kubernetes object.
    pub other_documents: usize,
    pub time_source: TimeSource,
    /// The latest time at which an object says that something happened.
    pub newest_timestamp: Option<Time>,
    /// What the user should know, and no blind spot says.
    pub warnings: Vec<String>,
}

/// Reads all the paths as one cluster. `-` is standard input. `now` overrides the time that they give.
pub fn read(paths: &[PathBuf], scope: &Scope, sought: Option<&str>, now: Option<Time>, census: Census) -> Result<Dump> {
    let (mut haul, meter) = (Haul::new(scope, sought, census), Meter::default());
    limits::within_memory(|| {
        paths.iter().try_for_each(|path| match path.to_str() {
            Some("-") => walk::stream(&mut haul, &meter, &mut io::stdin().lock()).context("standard input"),
            _ => walk::path(&mut haul, &meter, path).with_context(|| path.display().to_string()),
        })
    })?;
    haul.into_dump(now)
}

/// For fuzzing, which has no time to start a program for each file.
pub fn judge_file(path: PathBuf, catalogue: &Catalogue) -> Result<Report> {
    let criteria = Criteria::default();
    let dump = read(&[path], &criteria.scope, None, None, Census::default())?;
    Ok(dump.snapshot.report(&criteria, catalogue, dump.now))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_of_any_kind_is_counted_once_and_kept_only_in_outline() {
        let object = |version: &str, kind: &str, namespace: &str, name: &str| {
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace},
                   "spec": {"password": "s3cr3t"}})
        };
        let mut topic = object("kafka.strimzi.io/v1", "KafkaTopic", "a", "orders");
        topic["metadata"] = json!({"name": "orders", "namespace": "a", "uid": "u", "finalizers": ["strimzi.io/topic"],
                                   "deletionTimestamp": "2026-03-01T11:00:00Z", "annotations": {"key": "s3cr3t"}});
        topic["status"] = json!({"conditions": [{"type": "Ready", "status": "False"}], "topicId": "s3cr3t"});
        let items = [
            topic.clone(),
            object("batch.volcano.sh/v1alpha1", "Job", "a", "train"),
            object("networking.k8s.io/v1", "Ingress", "a", "web"),
            object("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "a", "nightly"),
            object("v1", "Service", "a", "api"),
            object("v1", "Service", "excluded", "api"),
            json!({"not": "an object"}),
        ];
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("all.json", json!(items).to_string()),
            ("again.json", topic.to_string()),
            ("services.yaml", "apiVersion: v1\nitems:\n- metadata: {name: db, namespace: a}\nkind: ServiceList".into()),
            ("settings.json", "{}".into()),
            ("kubelet.log", topic.to_string()),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let scope = Scope { excluded_namespaces: "excluded".parse().unwrap(), ..Scope::default() };
        let Dump { contents, census, snapshot, .. } =
            read(&[folder.path().to_owned()], &scope, None, None, Census::default()).unwrap();

        assert_eq!((contents.files_read, contents.other_files, contents.other_documents), (3, 2, 1));
        assert_eq!(contents.time_source, TimeSource::Modified);
        assert_eq!(
            json!(census.counts),
            json!({"Ingress": 1, "Job.batch.volcano.sh": 1, "KafkaTopic.kafka.strimzi.io": 1, "Service": 2,
                   "VolumeSnapshot.snapshot.storage.k8s.io": 1})
        );
        assert!(snapshot.index.other("u").unwrap().is_suspect());
        assert!(!format!("{:?}", snapshot.index).contains("s3cr3t"));
    }
}
