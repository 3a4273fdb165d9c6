use serde::Deserialize;

use super::Labels;
use super::lenient::{Text, or_default};

/// A label selector. An empty one selects everything.
#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    pub match_labels: Labels,
    match_expressions: Box<[Requirement]>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Requirement {
    key: String,
    operator: String,
    values: Box<[Text]>,
}

impl Requirement {
    fn admits(&self, value: Option<&str>) -> bool {
        let listed = value.is_some_and(|value| self.values.iter().any(|text| text.0 == value));
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => true,
        }
    }
}

impl Selector {
    pub fn selects(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|rule| rule.admits(labels.get(&rule.key)))
    }

    /// Whether it could select an object of which only this one label is known.
    pub fn may_select(&self, key: &str, value: &str) -> bool {
        self.match_labels.get(key).is_none_or(|wanted| wanted == value)
            && self.match_expressions.iter().all(|rule| rule.key != key || rule.admits(Some(value)))
    }
}
