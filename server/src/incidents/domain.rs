pub mod advice;
pub mod changes;
pub mod life;
pub mod observation;
pub mod room;
