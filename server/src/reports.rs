//! Reports by Kubernetes version.
//!
//! [`make`] gathers one and stores it as data, at once or when [`schedules`] say so. [`outline`] lays that out for
//! [`html`] and [`markdown`].

mod charts;
mod html;
mod make;
mod markdown;
mod outline;
mod present;
mod read;
mod runs;
mod schedules;
mod table;

pub use read::{Format, stored};
pub use runs::run_due;
use unstick_analysis::report::calendar::Wrong;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::http::Error;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(schedules::create_report_schedule)
        .service(schedules::list_report_schedules)
        .service(schedules::get_report_schedule)
        .service(schedules::replace_report_schedule)
        .service(schedules::delete_report_schedule)
        .service(runs::run_report_schedule)
        .service(runs::make_report)
        .service(read::list_reports)
        .service(read::get_report)
        .service(read::export_report);
}

impl From<Wrong> for Error {
    fn from(Wrong(detail): Wrong) -> Self {
        Self::invalid(detail)
    }
}
