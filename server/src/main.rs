use std::process::ExitCode;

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
