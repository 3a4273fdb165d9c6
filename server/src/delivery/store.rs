pub mod alerts;
pub mod conditions;
pub mod destinations;
pub mod leftovers;
pub mod outbox;
pub mod secrets;
pub mod sender;
