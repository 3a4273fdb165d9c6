//! A sample of `cargo lab fuzz`. What that has found is in each parser's own tests.

#[test]
fn damaged_input_is_read_or_refused() {
    unstick_lab::fuzz::run(300, 1).unwrap();
}
