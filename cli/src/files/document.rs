//! Streams objects out of JSON and YAML. One object at a time is held whole, and then only its view.

use std::collections::HashSet;
use std::fmt;
use std::io::{BufReader, Read};

use anyhow::{Result, anyhow, bail};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use unstick_core::finding::ObjectRef;
use unstick_core::view::{Kind, Meta, Object};

use super::{SAVE_WITH, redaction};

/// JSON's own limit is 128.
const MAX_YAML_DEPTH: usize = 128;

#[derive(Default)]
pub struct Haul {
    pub objects: Vec<Object>,
    /// The kinds of which an object, or an empty list, was seen.
    pub kinds: HashSet<Kind>,
    pub bystanders: Vec<Bystander>,
    pub documents: usize,
    pub readable: usize,
}

/// A Pod that no rule looks at. Most are such, so only enough is kept to say that it exists.
pub struct Bystander {
    namespace: Box<str>,
    name: Box<str>,
    uid: Box<str>,
}

impl Bystander {
    pub fn if_named(self, name: &str) -> Option<ObjectRef> {
        (*self.name == *name).then(|| ObjectRef {
            kind: Kind::Pod.to_string(),
            namespace: self.namespace.into(),
            name: self.name.into(),
            uid: self.uid.into(),
        })
    }
}

impl Haul {
    pub fn merge(&mut self, other: Self) {
        append(&mut self.objects, other.objects);
        self.kinds.extend(other.kinds);
        append(&mut self.bystanders, other.bystanders);
        self.documents += other.documents;
        self.readable += other.readable;
    }

    fn add(&mut self, kind: Kind, mut value: Value) {
        self.kinds.insert(kind);
        let object = match redaction::mend(kind, &mut value)
            .or_else(|| lacks_status(kind, &value).filter(|_| kind == Kind::Pod))
        {
            Some(field) => Object::unreadable(kind, &value, field.to_owned()),
            None => Object::from_value(kind, &value),
        };
        self.readable += usize::from(!matches!(object, Object::Unreadable(_)));
        match object {
            Object::Pod(pod) if !pod.matters() => {
                let Meta { namespace, name, uid, .. } = pod.metadata;
                self.bystanders.push(Bystander { namespace: namespace.into(), name: name.into(), uid: uid.into() });
            }
            object => self.objects.push(object),
        }
    }
}

/// A dump is usually one list, which a copy would hold twice.
fn append<T>(list: &mut Vec<T>, more: Vec<T>) {
    if list.is_empty() { *list = more } else { list.extend(more) }
}

pub fn read_json(input: impl Read, first_line: u64) -> Result<Haul> {
    let mut haul = Haul::default();
    for document in serde_json::Deserializer::from_reader(BufReader::new(input)).into_iter::<Document>() {
        let document = document.map_err(|error| {
            let line = first_line + (error.line() as u64).saturating_sub(1);
            let message = error.to_string();
            let message = message.split(" at line ").next().unwrap_or_default();
            match error.classify() {
                serde_json::error::Category::Io => anyhow!("{message}"),
                serde_json::error::Category::Eof => {
                    anyhow!("line {line}: the JSON is cut off; save it again with: {SAVE_WITH}")
                }
                _ if message.contains("recursion") => too_deep(line),
                serde_json::error::Category::Data => {
                    anyhow!("line {line}: {NOT_AN_OBJECT}; save some with: {SAVE_WITH}")
                }
                _ => anyhow!(
                    "line {line}, column {}: not valid JSON ({message}); save it again with: {SAVE_WITH}",
                    error.column()
                ),
            }
        })?;
        haul.merge(document.finish(first_line, false)?);
    }
    Ok(haul)
}

pub fn read_yaml(mut input: impl Read, first_line: u64) -> Result<Haul> {
    // The file's size is limited elsewhere. Aliases keep the parser's own limits.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_reader_input_bytes: None,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
            max_depth: MAX_YAML_DEPTH,
        },
        strict_booleans: true,
        // A snippet could quote an env value.
        with_snippet: false,
    };
    let mut haul = Haul::default();
    for document in serde_saphyr::read_with_options::<_, Document>(&mut input, options) {
        let document = document.map_err(|error| {
            let line = first_line + error.location().map_or(0, |place| place.line().saturating_sub(1));
            let message = error.to_string();
            match message.split(" at line ").next().unwrap_or_default() {
                message if message.contains("Depth") || message.contains("recursion") => too_deep(line),
                message if message.contains(NOT_AN_OBJECT) || message.contains("invalid type") => {
                    anyhow!("line {line}: {NOT_AN_OBJECT}; save some with: {SAVE_WITH}")
                }
                message => {
                    anyhow!("line {line}: the YAML is damaged or cut off ({message}); save it again with: {SAVE_WITH}")
                }
            }
        })?;
        haul.merge(document.finish(first_line, true)?);
    }
    Ok(haul)
}

const NOT_AN_OBJECT: &str = "this is not a Kubernetes object or a list of them";

fn too_deep(line: u64) -> anyhow::Error {
    anyhow!("line {line}: it is nested deeper than the limit of {MAX_YAML_DEPTH} levels")
}

/// One object, a `List`, or a bare array.
#[derive(Default)]
struct Document {
    haul: Haul,
    /// Every top-level field but `items`.
    fields: Map<String, Value>,
    has_items: bool,
    /// The items of a typed list do not name their kind, and in YAML the list's comes after them.
    unnamed: Vec<Value>,
}

impl Document {
    fn add_item(&mut self, item: Value) {
        let list_kind = self.fields.get("kind").and_then(Value::as_str).and_then(item_kind);
        match (item.get("kind").is_some(), list_kind.or_else(|| kind_by_shape(&item))) {
            (true, _) => {
                if let Some(kind) = named_kind(&item) {
                    self.haul.add(kind, item);
                }
            }
            (false, Some(kind)) => self.haul.add(kind, item),
            (false, None) => self.unnamed.push(item),
        }
    }

    /// YAML has no closing bracket, so a cut shows only in what is missing from its end.
    fn finish(mut self, line: u64, is_yaml: bool) -> Result<Haul> {
        let whole = Value::Object(self.fields);
        let kind = whole["kind"].as_str();
        self.haul.documents = 1;
        if self.has_items {
            if is_yaml && whole.get("apiVersion").is_some() && !kind.is_some_and(|kind| kind.ends_with("List")) {
                bail!(
                    "the list at line {line} is cut off: the \"kind: List\" that follows its items is missing; save it again with: {SAVE_WITH}"
                );
            }
            if let Some(kind) = kind.and_then(item_kind) {
                self.haul.kinds.insert(kind);
                self.unnamed.drain(..).for_each(|item| self.haul.add(kind, item));
            } else if kind.is_none_or(|kind| kind == "List") && !self.unnamed.is_empty() {
                bail!("the list at line {line} has an item with no kind; save it again with: {SAVE_WITH}");
            }
            return Ok(self.haul);
        }
        let known = match kind {
            Some("Status") => bail!(
                "line {line}: this is an error from the API server; mend that, and save the objects with: {SAVE_WITH}"
            ),
            Some("Table") => bail!("line {line}: this is a table; save the objects with: {SAVE_WITH}"),
            Some(_) if whole["metadata"].is_object() => named_kind(&whole),
            None if kind_by_shape(&whole).is_some() => kind_by_shape(&whole),
            _ => bail!("line {line}: {NOT_AN_OBJECT}, or it is cut off; save some with: {SAVE_WITH}"),
        };
        if let Some(kind) = known {
            if let Some(field) = lacks_status(kind, &whole) {
                let name = whole["metadata"]["name"].as_str().unwrap_or_default();
                bail!(
                    "{kind} {name}, from line {line} on, has no {field}: it is cut off, or is a manifest and not a live object; save it with: {SAVE_WITH}"
                );
            }
            self.haul.add(kind, whole);
        }
        Ok(self.haul)
    }
}

/// `None` for a kind that Unstick does not read, such as Volcano's Job or Longhorn's Node.
fn named_kind(object: &Value) -> Option<Kind> {
    // A mistyped kind must not hide an object, least of all a Job, whose Pods would then seem leaked.
    let kind = object["kind"].as_str().and_then(|name| name.parse().ok()).or_else(|| kind_by_shape(object))?;
    let Some(api_version) = object["apiVersion"].as_str().filter(|text| !redaction::is_placeholder(text)) else {
        return Some(kind);
    };
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    (group == kind.group() || (kind == Kind::Event && group == "events.k8s.io")).then_some(kind)
}

fn item_kind(list_kind: &str) -> Option<Kind> {
    list_kind.strip_suffix("List")?.parse().ok()
}

fn kind_by_shape(object: &Value) -> Option<Kind> {
    let has = |field: &str| object["spec"].get(field).is_some();
    [
        (has("containers"), Kind::Pod),
        (has("template") && has("backoffLimit"), Kind::Job),
        (has("jobTemplate"), Kind::CronJob),
    ]
    .into_iter()
    .find_map(|(fits, kind)| fits.then_some(kind))
}

/// The API server gives every Pod a phase and every Job a status.
fn lacks_status(kind: Kind, object: &Value) -> Option<&'static str> {
    match kind {
        Kind::Pod if !object["status"]["phase"].is_string() => Some("status.phase"),
        Kind::Job if !object["status"].is_object() => Some("status"),
        _ => None,
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut document = Self::default();
        Filler(&mut document).deserialize(input)?;
        Ok(document)
    }
}

/// Reads a document, or the value of its `items`, into the document.
struct Filler<'a>(&'a mut Document);

impl<'de> DeserializeSeed<'de> for Filler<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(E::custom(NOT_AN_OBJECT))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.has_items = true;
        while let Some(item) = items.next_element()? {
            self.0.add_item(item);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            if name == "items" {
                self.0.has_items = true;
                fields.next_value_seed(Filler(self.0))?;
            } else {
                let value = fields.next_value()?;
                self.0.fields.insert(name, value);
            }
        }
        Ok(())
    }
}
