fn main() -> std::process::ExitCode {
    unstick::run("unstick")
}
