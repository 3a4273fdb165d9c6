fn main() {
    // The macros that embed these folders would not notice a new file.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=console");
}
