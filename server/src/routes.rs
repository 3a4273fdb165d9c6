//! Each route is registered once, for the router and the OpenAPI document together.

use std::collections::HashMap;
use std::sync::OnceLock;

use actix_web::dev::{ServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::error::InternalError;
use actix_web::guard::{Not, fn_guard};
use actix_web::http::StatusCode;
use actix_web::http::header::ContentType;
use actix_web::middleware::from_fn;
use actix_web::web;
use actix_web::{App, HttpRequest, HttpResponse, ResponseError};
use unstick_core::api::Problem;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, PathItem, Ref, ResponseBuilder};
use utoipa_actix_web::service_config::ServiceConfig;
use utoipa_actix_web::{AppExt, scope};
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::access::http::auth::{authenticate, offer_sign_in};
use crate::collectors::http::simulation;
use crate::error::Error;
use crate::http::problem::{HttpError, PROBLEM_JSON};
use crate::http::{console, headers, health, manual, record};
use crate::links::API;
use crate::{
    access, approvals, clusters, collectors, configuration, delivery, events, filters, freezes, incidents, policies,
    remediations, reports, risks, statistics,
};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Unstick",
        description = "Finds stuck Kubernetes objects, and frees them once a person has approved."
    ),
    components(schemas(
        Problem,
        unstick_core::api::FindingState,
        unstick_core::api::IncidentState,
        events::http::ExportFormat,
        reports::domain::Format,
        unstick_analysis::Level,
        unstick_analysis::upgrade::Subject
    ))
)]
struct Outline;

/// Only shortens signatures.
pub trait Router:
    ServiceFactory<ServiceRequest, Config = (), Response = ServiceResponse, Error = actix_web::Error, InitError = ()>
{
}
impl<
    T: ServiceFactory<ServiceRequest, Config = (), Response = ServiceResponse, Error = actix_web::Error, InitError = ()>,
> Router for T
{
}

fn api_routes(config: &mut ServiceConfig) {
    config
        // Routes are tried in order, and collectors make nearly all the requests.
        .configure(collectors::http::routes)
        .configure(incidents::http::routes)
        .configure(remediations::http::routes)
        .configure(access::http::routes)
        .configure(clusters::http::routes)
        .configure(risks::http::routes)
        .configure(statistics::http::routes)
        .configure(reports::http::routes)
        .configure(delivery::http::routes)
        .configure(approvals::http::routes)
        .configure(freezes::http::routes)
        .configure(policies::http::routes)
        .configure(configuration::http::routes)
        .configure(events::http::routes);
}

/// Once more, without the rest: each route costs every worker its compiled pattern.
fn collector_routes(config: &mut web::ServiceConfig) {
    use collectors::http::{close_session, open_session, rotate_credential, send_heartbeat};
    use incidents::http::findings::{list_own_open_findings, send_batch};
    use policies::http::retention::{fetch_retention_orders, report_retention};
    use remediations::http::actions::{
        begin_write, begin_writes, claim_action, renew_lease, report_dry_runs, report_results, stream_signals,
    };
    config
        .service((open_session, close_session, send_heartbeat, rotate_credential, send_batch, list_own_open_findings))
        .service((
            stream_signals,
            claim_action,
            renew_lease,
            report_dry_runs,
            begin_write,
            begin_writes,
            report_results,
        ))
        .service((fetch_retention_orders, report_retention, risks::http::report_risks, clusters::http::enrol));
}

fn documented() -> (App<impl Router>, OpenApi) {
    // The last wrapper is the first to run.
    let api = scope(API)
        .guard(Not(fn_guard(simulation::sets_time)))
        .wrap(from_fn(filters::http::check))
        .wrap(from_fn(authenticate))
        .wrap(from_fn(offer_sign_in))
        .configure(api_routes);
    // Only a collector's request that sets the time comes this way. No other meets the code that reads it.
    let simulated = web::scope(API)
        .guard(fn_guard(simulation::sets_time))
        .wrap(from_fn(simulation::set_time))
        .wrap(from_fn(authenticate))
        .configure(collector_routes);
    let app = App::new().into_utoipa_app().openapi(<Outline as utoipa::OpenApi>::openapi());
    let (app, mut document) =
        app.configure(health::routes).configure(access::http::open_routes).service(api).split_for_parts();
    describe_access_and_errors(&mut document);
    filters::http::warnings::describe(&mut document);
    // Last, since a request's pattern is looked for only in the first scope with its prefix.
    (app.service(simulated), document)
}

pub fn openapi() -> OpenApi {
    documented().1
}

/// What is kept of the OpenAPI document, once for all workers. As a tree it takes megabytes.
struct Published {
    json: String,
    /// By route, between commas.
    methods: HashMap<String, String>,
}

static PUBLISHED: OnceLock<Published> = OnceLock::new();

impl Published {
    fn of(mut document: OpenApi) -> Self {
        let methods = |path| Vec::from_iter(operations(path).map(|(method, _)| method)).join(", ");
        Self {
            json: document.to_json().expect("it has only strings as keys"),
            methods: document.paths.paths.iter_mut().map(|(name, path)| (name.clone(), methods(path))).collect(),
        }
    }
}

pub fn app() -> App<impl Router> {
    let (app, document) = documented();
    let published = PUBLISHED.get_or_init(|| Published::of(document));
    let serve_document =
        move || async move { HttpResponse::Ok().content_type(ContentType::json()).body(published.json.as_str()) };
    // The page would otherwise send the document's URL to a validator on the internet.
    let docs = SwaggerUi::new("/docs/{_:.*}").config(Config::from("/openapi.json").validator_url("none"));
    // A fixed path such as /principals/me also fits the pattern of its neighbour, which takes other methods.
    let malformed_id = |error, request: &HttpRequest| match other_method(request, request.path()) {
        Some(response) => InternalError::from_response(error, response).into(),
        None => Error::not_found(format!("{} does not name an id", request.path())).into(),
    };
    app.app_data(web::PathConfig::default().error_handler(malformed_id))
        .route("/openapi.json", web::get().to(serve_document))
        .service(web::redirect("/docs", "/docs/"))
        .configure(console::routes)
        .configure(manual::routes)
        .service(configuration::http::serve_schema)
        .service(docs)
        .default_service(web::to(no_route))
        .wrap(from_fn(headers::add))
        .wrap(from_fn(record::requests))
}

fn operations(path: &mut PathItem) -> impl Iterator<Item = (&'static str, &mut Operation)> {
    let PathItem { get, post, put, patch, delete, .. } = path;
    let methods = [("GET", get), ("POST", post), ("PUT", put), ("PATCH", patch), ("DELETE", delete)];
    methods.into_iter().filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
}

/// These hold for every operation of the API, so no handler repeats them.
fn describe_access_and_errors(document: &mut OpenApi) {
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let problem = ResponseBuilder::new()
        .description("The request was refused or failed, and nothing was stored.")
        .content(PROBLEM_JSON, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for (name, path) in &mut document.paths.paths {
        for (_, operation) in operations(path) {
            operation.security = name.starts_with(API).then(|| vec![SecurityRequirement::new("token", [""; 0])]);
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
}

async fn no_route(request: HttpRequest) -> HttpResponse {
    request.match_pattern().and_then(|pattern| other_method(&request, &pattern)).unwrap_or_else(|| {
        Error::not_found(format!("there is no {}; /docs/ lists the routes", request.path())).error_response()
    })
}

/// `None` if the pattern is no route's.
fn other_method(request: &HttpRequest, pattern: &str) -> Option<HttpResponse> {
    let allowed = PUBLISHED.get()?.methods.get(pattern)?.as_str();
    let error = HttpError::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} takes {allowed}", request.path()));
    Some(error.response().insert_header(("allow", allowed)).json(error.problem()))
}
