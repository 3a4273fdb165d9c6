//! From a request to an outcome for each target.
//!
//! [`plan`] freezes a request to object UIDs, [`decisions`] approves or withdraws it, [`actions`]
//! hands its targets to collectors, and [`progress`] records how they end.

pub mod actions;
mod decisions;
mod plan;
pub mod progress;
mod read;
mod request;

use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(request::request_remediation)
        .service(read::list_remediations)
        .service(read::get_remediation)
        .service(decisions::approve_remediation)
        .service(decisions::reject_remediation)
        .service(decisions::cancel_remediation)
        .service(actions::claim_action)
        .service(actions::report_results);
}
