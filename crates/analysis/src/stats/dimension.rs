use std::str::FromStr;

use chrono::NaiveDate;
use strum::EnumString;
use unstick_core::api::Group;

use crate::history::Cluster;
use crate::records::Hour;
use crate::versions::{Level, UNKNOWN};

const CHOICES: &str = "cause, minor, patch, version, distribution, kubelet, runtime, cluster, label:NAME, known_issue, day, namespace, team, workload";
const MAX_DIMENSIONS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Dimension {
    Cause,
    Minor,
    Patch,
    Version,
    Distribution,
    Kubelet,
    Runtime,
    Cluster,
    #[strum(disabled)]
    Label(String),
    KnownIssue,
    Day,
}

#[derive(Clone, Debug, Default)]
pub struct Grouping(pub Vec<Dimension>);

impl FromStr for Grouping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "none" {
            return Ok(Self::default());
        }
        let dimension = |name: &str| match name.strip_prefix("label:") {
            Some(label) if !label.is_empty() => Ok(Dimension::Label(label.to_owned())),
            _ => name.parse().map_err(|_| format!("{name:?} is not one of {CHOICES}")),
        };
        match text.split(',').map(str::trim).map(dimension).collect::<Result<Vec<_>, _>>()? {
            dimensions if dimensions.len() > MAX_DIMENSIONS => Err(format!("expected at most {MAX_DIMENSIONS} names")),
            dimensions => Ok(Self(dimensions)),
        }
    }
}

impl Grouping {
    pub fn has(&self, dimension: &Dimension) -> bool {
        self.0.contains(dimension)
    }

    /// Whether it needs clusters' names or labels.
    pub fn tells_clusters_apart(&self) -> bool {
        self.0.iter().any(|by| matches!(by, Dimension::Cluster | Dimension::Label(_) | Dimension::Distribution))
    }

    /// The part of a group that findings and exposure share.
    pub(super) fn place(
        &self,
        site: &Cluster,
        day: Option<NaiveDate>,
        version: Option<&str>,
        [control_plane, kubelet, runtime]: [Option<&str>; 3],
    ) -> Group {
        let known = |value: Option<&str>| Some(value.unwrap_or(UNKNOWN).to_owned());
        let mut group = Group::default();
        for dimension in &self.0 {
            match dimension {
                Dimension::Minor => group.minor = known(Level::Minor.name(version, None).as_deref()),
                Dimension::Patch => group.patch = known(Level::Patch.name(version, None).as_deref()),
                Dimension::Version => group.version = known(version),
                Dimension::Distribution => group.distribution = Some(site.distribution(control_plane).to_owned()),
                Dimension::Kubelet => group.kubelet = known(kubelet),
                Dimension::Runtime => group.runtime = known(runtime),
                Dimension::Cluster => group.cluster = Some(site.name.clone()),
                Dimension::Label(name) => {
                    group.labels.insert(name.clone(), site.labels.get(name).cloned().unwrap_or_default());
                }
                Dimension::Day => group.day = day,
                Dimension::Cause | Dimension::KnownIssue => {}
            }
        }
        group
    }
}

/// Says which rows a grouping cannot tell apart, so that a group is worked out once for all of them.
pub(super) struct Places<'a> {
    pub sites: &'a [Cluster],
    pub grouping: &'a Grouping,
    alike: Vec<u32>,
    is_daily: bool,
}

impl<'a> Places<'a> {
    pub fn new(sites: &'a [Cluster], grouping: &'a Grouping) -> Self {
        let labels = Vec::from_iter(grouping.0.iter().filter_map(|dimension| match dimension {
            Dimension::Label(name) => Some(name.as_str()),
            Dimension::Distribution => Some("distribution"),
            _ => None,
        }));
        let (mut first, by_name) = (foldhash::HashMap::default(), grouping.has(&Dimension::Cluster));
        let alike = (0..).zip(sites).map(|(index, site): (u32, &Cluster)| {
            let values = Vec::from_iter(labels.iter().map(|name| site.labels.get(*name)));
            if by_name { index } else { *first.entry(values).or_insert(index) }
        });
        Self { sites, grouping, alike: alike.collect(), is_daily: grouping.has(&Dimension::Day) }
    }

    /// The first cluster that is like this one.
    pub fn alike(&self, site: u32) -> u32 {
        self.alike[site as usize]
    }

    pub fn day(&self, hour: Hour) -> Option<Hour> {
        self.is_daily.then(|| hour.midnight())
    }
}
