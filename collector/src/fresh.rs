//! Reads what a guard needs from the API server, and not from the watches, which may lag.

use chrono::Utc;
use unstick_cluster::{Error, Filter, Reader};
use unstick_core::context::Coverage;
use unstick_core::finding::ObjectRef;
use unstick_core::index::Index;
use unstick_core::lookup::Answer;
use unstick_core::view::{Job, Kind, Object, Pod};

/// The target with its family and context. `None` if no object has its UID.
pub async fn read(reader: &Reader, kind: Kind, target: &ObjectRef) -> Result<Option<Index>, Error> {
    // The target is read first. The write is conditional on it, so the rest is at least as new.
    let Some(object) = reader.get_by_uid(kind, &target.namespace, &target.name, &target.uid).await? else {
        return Ok(None);
    };
    let mut fresh = Fresh { reader, index: Index::default() };
    fresh.index.put(object.clone());
    match &object {
        Object::Pod(pod) => fresh.around_pod(pod).await?,
        Object::Job(job) => fresh.around_job(job).await?,
        _ => {}
    }
    Ok(Some(fresh.index))
}

struct Fresh<'a> {
    reader: &'a Reader,
    index: Index,
}

impl Fresh<'_> {
    async fn around_pod(&mut self, pod: &Pod) -> Result<(), Error> {
        if let Some(job) = pod.job() {
            match self.reader.get_by_uid(Kind::Job, &job.namespace, &job.name, &job.uid).await? {
                Some(job) => drop(self.index.put(job)),
                None => self.index.record(Answer::Gone(job), Utc::now()),
            }
        }
        if pod.metadata.is_deleting() && !pod.spec.node_name.is_empty() {
            let node = self.reader.get(Kind::Node, "", &pod.spec.node_name).await;
            let read = node.map(|node| drop(node.map(|node| self.index.put(node))));
            self.note_coverage(Kind::Node, read)?;
            let fields = Some(format!("involvedObject.uid={}", pod.metadata.uid));
            self.list(Kind::Event, &pod.metadata.namespace, Filter { fields, ..Filter::default() }).await?;
        }
        Ok(())
    }

    async fn around_job(&mut self, job: &Job) -> Result<(), Error> {
        let labels: Vec<String> =
            job.spec.selector.match_labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
        self.list(Kind::Pod, &job.metadata.namespace, Filter { labels: Some(labels.join(",")), ..Filter::default() })
            .await?;
        self.list(Kind::PersistentVolumeClaim, &job.metadata.namespace, Filter::default()).await
    }

    async fn list(&mut self, kind: Kind, namespace: &str, filter: Filter) -> Result<(), Error> {
        let filter = Filter { namespace: Some(namespace.to_owned()), ..filter };
        let read = self.reader.list(kind, filter, |object| drop(self.index.put(object))).await;
        self.note_coverage(kind, read)
    }

    /// What may not be read stays unknown, and the guard raises the risk for it.
    fn note_coverage(&mut self, kind: Kind, read: Result<(), Error>) -> Result<(), Error> {
        match read {
            Ok(()) => self.index.context.set_coverage(kind, Coverage::Complete),
            Err(error) if error.code() == Some(403) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
