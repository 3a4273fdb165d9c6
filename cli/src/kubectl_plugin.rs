fn main() -> std::process::ExitCode {
    unstick::run("kubectl unstick")
}
