//! Tells people and programs what has happened.
//!
//! [`news`] is written to the [`outbox`] in the transaction of the change that it tells of. [`alerts`] follow from what
//! is open. The [`sender`] delivers each destination's notices in order, at least once, through its [`channel`].

mod alerts;
mod channel;
mod destinations;
mod link;
pub mod news;
mod notice;
mod outbox;
mod receiver;
mod sender;

pub use alerts::raise_alerts;
pub use sender::Sender;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(destinations::create_destination)
        .service(destinations::list_destinations)
        .service(destinations::get_destination)
        .service(destinations::set_destination_route)
        .service(destinations::set_destination_receiver)
        .service(destinations::delete_destination)
        .service(outbox::test_destination)
        .service(outbox::list_deliveries)
        .service(outbox::retry_delivery);
}
