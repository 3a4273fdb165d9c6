use std::process::ExitCode;

/// The system's allocator is slow with thousands of connections that come and go.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[actix_web::main]
async fn main() -> ExitCode {
    match unstick_server::run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("unstick-server: {error:#}");
            ExitCode::from(2)
        }
    }
}
