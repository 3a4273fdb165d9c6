//! CRDs whose conversion webhook is down.

use crate::case::Case;
use crate::context::Coverage;
use crate::evidence::{About, Culprit, Fact};
use crate::finding::ObjectRef;
use crate::inventory::Unlisted;
use crate::problem::Problem;
use crate::view::detail::{DEFINITION, Detail};
use crate::view::{ApiResource, Kind, Resource, ServiceRef};

/// The name of the CRD of a kind that carries its group.
pub fn definition_name(case: Case<'_>, kind: &str) -> String {
    let (listed, (bare, group)) = (&case.context.listed, kind.split_once('.').unwrap_or((kind, "")));
    let defined = || case.index.others_of_kind(DEFINITION).filter_map(Resource::defines).find(|api| api.kind == kind);
    let served = listed.kinds.get(kind).or(listed.unlisted.get(kind).map(|(api, _)| api));
    let plural = defined().or(served.map(|api| &**api)).map(|api| api.plural.clone());
    format!("{}.{group}", plural.unwrap_or_else(|| ApiResource::new("v1", bare, true).plural))
}

/// The name of one whose objects could not be listed for it, or else of one whose webhook has nothing to answer.
pub fn any_broken(case: Case<'_>) -> Option<String> {
    let failed = case.context.listed.unlisted.iter().find(|(_, (_, why))| *why == Unlisted::ConversionFailed);
    let unserved = || case.index.others_of_kind(DEFINITION).find(|definition| is_surely_dead(case, definition));
    failed.map(|(kind, _)| definition_name(case, kind)).or_else(|| Some(unserved()?.metadata.name.clone()))
}

pub fn dead_converter<'a>(case: Case<'_>, definition: &'a Resource) -> Option<&'a ServiceRef> {
    let Detail::Definition(detail) = &definition.detail else { return None };
    let is_listed = case.context.coverage_of_all(Kind::EndpointSlice) != Coverage::Unknown;
    detail
        .converter
        .as_ref()
        .filter(|service| is_listed && case.context.gates.has_ready_endpoint(service) != Some(true))
}

/// A file may only have left out the EndpointSlices of the webhook's namespace.
pub fn is_surely_dead(case: Case<'_>, definition: &Resource) -> bool {
    let is_whole = case.context.coverage(Kind::EndpointSlice) != Coverage::Dump;
    dead_converter(case, definition)
        .is_some_and(|service| is_whole || case.context.gates.has_ready_endpoint(service).is_some())
}

pub fn blame<'a>(case: Case<'a>, problem: &mut Problem<'a>, name: String) {
    let definition = case.index.other_named(DEFINITION, "", &name);
    if let Some((definition, service)) = definition.and_then(|it| Some((it, dead_converter(case, it)?))) {
        let about = About::object("Service", &service.namespace, &service.name);
        problem.saw(about, Fact::NoConverter(&definition.metadata.name));
    }
    let mut unlisted = case.context.listed.unlisted.values();
    if unlisted.any(|(api, why)| *why == Unlisted::ConversionFailed && name == format!("{}.{}", api.plural, api.group))
    {
        problem.saw(About::object(DEFINITION, "", &name), Fact::ListFailedToConvert);
    }
    problem.blame(Culprit::Definition(name));
}

/// The CRD that is to blame, where it is not the root.
pub fn blamed(problem: &Problem<'_>) -> Option<ObjectRef> {
    let Some(Culprit::Definition(name)) = &problem.culprit else { return None };
    let definition = ObjectRef { kind: DEFINITION.to_owned(), name: name.clone(), ..ObjectRef::default() };
    Some(definition).filter(|_| *name != problem.root.metadata().name)
}
