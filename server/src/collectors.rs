//! The server's side of a collector's session.

mod exposure;
pub mod sessions;
pub mod signals;

use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(sessions::open_session)
        .service(sessions::close_session)
        .service(sessions::send_heartbeat)
        .service(signals::stream_signals);
}
