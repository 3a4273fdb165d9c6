pub mod warnings;

use std::future::{Ready, ready};

use actix_web::body::MessageBody;
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use unstick_core::api::{STRICT_HANDLING, UNKNOWN_FILTER_VALUE, catalogue_warning};
use unstick_core::catalogue::Catalogue;

use super::domain::{SharedFilters, TypedFilters};
use super::store::{self, LookedUp};
use crate::access::domain::Person;
use crate::database::Pool;
use crate::error::{Error, Result};
use crate::http::parameters::query;
use crate::input::with_plus_signs;
use crate::links::API;

pub async fn check(
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse> {
    let is_read = request.method() == Method::GET;
    let typed = if is_read { query(request.request(), |_| true)? } else { TypedFilters::default() };
    let route = request.path().trim_start_matches(API);
    let is_about_findings = is_read && matches!(route, "/findings" | "/incidents");
    let person =
        (is_about_findings || typed != TypedFilters::default()).then(|| request.extensions().get::<Person>().cloned());
    let Some(Person { scope, .. }) = person.flatten() else {
        return Ok(next.call(request).await?.map_into_boxed_body());
    };
    // Clients look one cluster up on /clusters, where an empty list is the very answer: there is no such cluster.
    let is_cluster_look_up = route == "/clusters";
    let LookedUp { shared, unknown, doubts } =
        store::look_up(&pool, &scope, &typed, !is_cluster_look_up, is_about_findings).await?;
    if !unknown.is_empty() && !is_cluster_look_up && is_strict(&request) {
        return Err(Error::malformed(unknown.join("; ")).of_type(UNKNOWN_FILTER_VALUE).into());
    }
    let mut warnings = [unknown, doubts].concat();
    warnings.extend(typed.version.and_then(|version| catalogue_warning(&catalogue, &with_plus_signs(&version))));
    request.extensions_mut().insert(shared);
    Ok(warnings::add(next.call(request).await?.map_into_boxed_body(), warnings).await?)
}

fn is_strict(request: &ServiceRequest) -> bool {
    let lists = request.headers().get_all("prefer").filter_map(|header| header.to_str().ok());
    lists.flat_map(|list| list.split(',')).any(|preference| preference.trim() == STRICT_HANDLING)
}

impl FromRequest for SharedFilters {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Ok(request.extensions().get().cloned().unwrap_or_default()))
    }
}
