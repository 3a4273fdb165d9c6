//! Wrong clocks for the programs under test.

use std::path::PathBuf;

use anyhow::Result;

use crate::control_plane;

/// The environment of a program whose wall clock is off by what the file says, such as `+3h`. Its monotonic clock
/// stays true, as under a wrong NTP server.
pub async fn set_by(file: PathBuf) -> Result<[(&'static str, PathBuf); 4]> {
    let programs = unstick_conda::install(&control_plane::cache()?, "libfaketime", &["libfaketime".to_owned()]).await?;
    Ok([
        ("LD_PRELOAD", programs.join("../lib/faketime/libfaketimeMT.so.1")),
        ("FAKETIME_TIMESTAMP_FILE", file),
        ("FAKETIME_CACHE_DURATION", "1".into()),
        ("DONT_FAKE_MONOTONIC", "1".into()),
    ])
}
