//! A paged list followed by a watch, read straight into slim views.
//!
//! kube's watcher does not tell when a watch has been resumed, so nothing could be judged after a broken one.

use std::convert::Infallible;
use std::sync::Mutex;
use std::time::Duration;

use futures::TryStreamExt;
use futures::future::{OptionFuture, try_join_all};
use kube::api::{ListParams, WatchEvent, WatchParams};
use kube::core::ListMeta;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::task::yield_now;
use tokio::time::{Instant, timeout};
use unstick_core::api_failure::ApiFailure;
use unstick_core::view::{Kind, Object};

use crate::{Error, Filter, request};

/// Two pages' text is the most of a list that is ever in memory.
const PAGE_SIZE: u32 = 100;
/// The next page makes its way between so many objects.
const READ_AT_ONCE: usize = 20;
/// The API server gives up on a list after 60 s.
const PAGE_TIMEOUT: Duration = Duration::from_secs(75);
const WATCH_SECONDS: u32 = 290;
/// A watch that is silent for this long past its end is dead.
const GRACE: Duration = Duration::from_secs(10);
/// The API server sends a bookmark two seconds before it ends a watch, after all that it has to replay.
const CATCH_UP_SECONDS: u32 = 3;
const CATCH_UP_TRIES: usize = 3;
const EXPIRED: Error = Error::Api(ApiFailure { code: 410, blocker: None });

pub(crate) enum Change {
    ListBegan,
    Listed(Object),
    /// What is known of the kind is current: it has been listed, or its watch has caught up.
    ListEnded,
    Updated(Object),
    Deleted(Object),
}

/// One kind, and how far it has been read.
pub(crate) struct Watch {
    /// One for each namespace, or one for the cluster.
    sources: Vec<Source>,
    /// The resource version that each source has reached. Empty until all have been listed.
    versions: Vec<String>,
}

impl Watch {
    pub fn new(client: kube::Client, kind: Kind, filter: Filter) -> Self {
        let fields = filter.fields.or_else(|| (kind == Kind::Event).then(|| "type=Warning".to_owned()));
        let namespaces = if filter.namespaces.is_empty() { vec![String::new()] } else { filter.namespaces };
        let source = |namespace| Source {
            client: client.clone(),
            kind,
            namespace,
            labels: filter.labels.clone(),
            fields: fields.clone(),
            page_size: PAGE_SIZE,
        };
        Self { sources: namespaces.into_iter().map(source).collect(), versions: Vec::new() }
    }

    pub fn with_page_size(mut self, size: u32) -> Self {
        self.sources.iter_mut().for_each(|source| source.page_size = size);
        self
    }

    pub fn can_resume(&self) -> bool {
        !self.versions.is_empty()
    }

    pub fn start_over(&mut self) {
        self.versions.clear();
    }

    pub async fn list(&mut self, each: impl FnMut(Object)) -> Result<(), Error> {
        let each = Mutex::new(each);
        let each = |object| each.lock().expect("no holder panics")(object);
        self.versions = match try_join_all(self.sources.iter().map(|source| source.list(&each))).await {
            // Before 1.30 there are no admission policies, which is as good as an empty list of them.
            Err(error) if error.code() == Some(404) && self.sources[0].is_about_policies() => Vec::new(),
            versions => versions?,
        };
        Ok(())
    }

    /// Whether etcd is behind the watch, as after a restore from a backup. The watch would then miss changes in
    /// silence.
    pub async fn is_ahead_of_etcd(&self) -> Result<bool, Error> {
        let first = Page::of(&self.sources[0].fetch(&ListParams::default().limit(1)).await?)?.metadata;
        let number = |version: &str| version.parse::<u64>().map_err(|_| EXPIRED);
        let present = number(&first.resource_version.unwrap_or_default())?;
        self.versions.iter().try_fold(false, |is_ahead, version| Ok(is_ahead || number(version)? > present))
    }

    /// Goes on from where it broke off if it can, and otherwise lists first. It ends only in an error.
    pub async fn run(&mut self, each: impl Fn(Change)) -> Result<Infallible, Error> {
        if self.can_resume() {
            let sources = self.sources.iter().zip(&mut self.versions);
            try_join_all(sources.map(|(source, version)| source.catch_up(version, &each))).await?;
        } else {
            each(Change::ListBegan);
            self.list(|object| each(Change::Listed(object))).await?;
        }
        each(Change::ListEnded);
        let sources = self.sources.iter().zip(&mut self.versions);
        try_join_all(sources.map(|(source, version)| source.follow(version, &each))).await?;
        // A kind that is not served has nothing to watch.
        std::future::pending().await
    }
}

struct Source {
    client: kube::Client,
    kind: Kind,
    namespace: String,
    labels: Option<String>,
    fields: Option<String>,
    page_size: u32,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: ListMeta,
    /// 1.30 leaves it out of an empty list of policies or bindings.
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

impl<'a> Page<'a> {
    fn of(text: &'a str) -> Result<Self, Error> {
        serde_json::from_str(text).map_err(|_| Error::Garbled)
    }
}

/// What came of one watch, by the time that the API server ended it.
#[derive(Default)]
struct Watched {
    has_changes: bool,
    has_bookmark: bool,
}

impl Source {
    fn is_about_policies(&self) -> bool {
        matches!(self.kind, Kind::ValidatingAdmissionPolicy | Kind::ValidatingAdmissionPolicyBinding)
    }

    /// Returns the list's resource version.
    async fn list(&self, each: &impl Fn(Object)) -> Result<String, Error> {
        let (label_selector, field_selector) = (self.labels.clone(), self.fields.clone());
        let mut options = ListParams { label_selector, field_selector, ..ListParams::default() }.limit(self.page_size);
        let mut text = self.fetch(&options).await?;
        loop {
            let Page { metadata: ListMeta { continue_, resource_version, .. }, items } = Page::of(&text)?;
            options.continue_token = continue_.filter(|token| !token.is_empty());
            let next = OptionFuture::from(options.continue_token.is_some().then(|| self.fetch(&options)));
            let read = async {
                for items in items.unwrap_or_default().chunks(READ_AT_ONCE) {
                    yield_now().await;
                    items.iter().for_each(|item| each(Object::from_json(self.kind, item.get())));
                }
            };
            let (next, ()) = futures::join!(next, read);
            match next {
                Some(next) => text = next?,
                None => return resource_version.filter(|version| !version.is_empty()).ok_or(Error::Garbled),
            }
        }
    }

    async fn fetch(&self, options: &ListParams) -> Result<String, Error> {
        let request = request::all(self.kind, &self.namespace)?.list(options).map_err(|_| Error::InvalidName)?;
        Ok(timeout(PAGE_TIMEOUT, self.client.request_text(request)).await.map_err(|_| Error::timed_out())??)
    }

    async fn follow(&self, version: &mut String, each: &impl Fn(Change)) -> Result<Infallible, Error> {
        loop {
            self.watch(version, WATCH_SECONDS, each).await?;
        }
    }

    /// Makes short watches until one shows that nothing is left to replay: by a bookmark, or where there is none,
    /// as for Events, by lasting its whole time with nothing to say. Failing that, the kind is listed again.
    async fn catch_up(&self, version: &mut String, each: &impl Fn(Change)) -> Result<(), Error> {
        for _ in 0..CATCH_UP_TRIES {
            let began = Instant::now();
            let Watched { has_changes, has_bookmark } = self.watch(version, CATCH_UP_SECONDS, each).await?;
            if has_bookmark || (!has_changes && began.elapsed().as_secs() >= CATCH_UP_SECONDS.into()) {
                return Ok(());
            }
        }
        Err(EXPIRED)
    }

    async fn watch(&self, version: &mut String, seconds: u32, each: &impl Fn(Change)) -> Result<Watched, Error> {
        let (label_selector, field_selector) = (self.labels.clone(), self.fields.clone());
        let options = WatchParams { label_selector, field_selector, ..WatchParams::default() }.timeout(seconds);
        let request =
            request::all(self.kind, &self.namespace)?.watch(&options, version).map_err(|_| Error::InvalidName)?;
        let longest = Duration::from_secs(seconds.into()) + GRACE;
        let events = timeout(longest, self.client.request_events::<Box<RawValue>>(request)).await;
        let mut events = std::pin::pin!(events.map_err(|_| Error::timed_out())??);
        let mut watched = Watched::default();
        while let Some(event) = timeout(longest, events.try_next()).await.map_err(|_| Error::timed_out())?? {
            let (json, change): (_, fn(Object) -> Change) = match event {
                WatchEvent::Added(json) | WatchEvent::Modified(json) => (json, Change::Updated),
                WatchEvent::Deleted(json) => (json, Change::Deleted),
                WatchEvent::Error(status) => return Err(Error::from_status(&status)),
                WatchEvent::Bookmark(bookmark) => {
                    (*version, watched.has_bookmark) = (bookmark.metadata.resource_version, true);
                    continue;
                }
            };
            let object = Object::from_json(self.kind, json.get());
            let reached = Some(object.metadata().resource_version.clone()).filter(|reached| !reached.is_empty());
            (*version, watched.has_changes) = (reached.ok_or(Error::Garbled)?, true);
            each(change(object));
        }
        Ok(watched)
    }
}
