//! Serves the console. It is a page that calls the REST API, so it has no logic or access check of its own.

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, EntityTag, HeaderValue, IfNoneMatch};
use actix_web::middleware::Next;
use actix_web::web::{self, ServiceConfig};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use unstick_core::api::{Notice, Topic};
use url::Url;

use crate::http::{Error, Result};

pub const HOME: &str = "/ui/";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'";
/// Swagger UI sets styles inline.
const DOCS_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "console"]
struct Files;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(web::redirect("/", HOME))
        .service(web::redirect("/ui", HOME))
        .route("/ui/{path:.*}", web::get().to(serve));
}

/// Any path but a file's is a page, which the console draws.
async fn serve(request: HttpRequest, path: web::Path<String>) -> Result<HttpResponse> {
    let name = path.strip_prefix("files/").unwrap_or("index.html");
    let file = Files::get(name).ok_or_else(|| Error::not_found("the console has no such file"))?;
    let tag = EntityTag::new_strong(hex::encode(&file.metadata.sha256_hash()[..16]));
    let is_cached =
        matches!(request.get_header(), Some(IfNoneMatch::Items(tags)) if tags.iter().any(|known| known.weak_eq(&tag)));
    let mut response = if is_cached { HttpResponse::NotModified() } else { HttpResponse::Ok() };
    response.insert_header(header::ETag(tag)).insert_header((header::CACHE_CONTROL, "no-cache"));
    response.content_type(match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    });
    Ok(if is_cached { response.finish() } else { response.body(file.data.into_owned()) })
}

/// Headers for every answer that has not set its own.
pub async fn guard_pages(
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse> {
    let policy = if request.path().starts_with("/docs/") { DOCS_POLICY } else { POLICY };
    let mut response = next.call(request).await?.map_into_boxed_body();
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        if !response.headers().contains_key(&name) {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
    }
    Ok(response)
}

/// The page on which to act on a notice.
pub fn link(public_url: &Url, notice: &Notice) -> Option<Url> {
    let mut url = public_url.join(HOME).ok()?;
    let page = match (&notice.topic, notice.subjects.as_slice()) {
        (Topic::Incident, [_, _, ..]) => {
            let filters =
                [("cause", notice.cause.as_ref().map(ToString::to_string)), ("culprit", notice.culprit.clone())];
            url = url.join("incidents").ok()?;
            url.query_pairs_mut().extend_pairs(filters.into_iter().filter_map(|(name, value)| Some((name, value?))));
            return Some(url);
        }
        (Topic::Incident, _) => "incidents",
        (Topic::StaleCluster | Topic::Backlog, _) => "clusters",
        (Topic::Approval | Topic::Outcome | Topic::Policy, _) if notice.key.starts_with("policy-") => "policies",
        (Topic::Approval | Topic::Outcome, _) => "remediations",
        (Topic::Report, _) => "reports",
        _ => return Some(url),
    };
    url.join(&format!("{page}/{}", notice.subjects.first()?)).ok()
}
