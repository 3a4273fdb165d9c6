//! One fault of each kind. `cargo lab chaos` is the long run.

#[tokio::test]
async fn a_short_run_loses_nothing_and_writes_nothing_wrong() {
    unstick_lab::chaos::run(17, 1).await.unwrap();
}
