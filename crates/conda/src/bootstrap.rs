//! Fetches micromamba from its makers, for a machine that has no conda installer.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

/// A fixed one, since it runs with the server's rights. `platform` has the digests that go with it.
const RELEASE: &str = "https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0";

pub async fn micromamba(root: &Path) -> Result<PathBuf> {
    let path = root.join("micromamba");
    if !path.exists() {
        let (platform, sha256) = platform()?;
        let url = format!("{RELEASE}/micromamba-{platform}");
        tracing::info!("no micromamba or conda on PATH: fetching {url}");
        fetch_program(&url, sha256, &path)
            .await
            .context("cannot fetch micromamba; install it or conda, and put it on PATH")?;
    }
    Ok(path)
}

/// With the SHA-256 of its program.
fn platform() -> Result<(&'static str, &'static str)> {
    use std::env::consts::{ARCH, OS};
    Ok(match (OS, ARCH) {
        ("linux", "x86_64") => ("linux-64", "9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b"),
        ("linux", "aarch64") => ("linux-aarch64", "0289350c2c89f7410554041e25b444cce30df326b227e70ead3e4a1e0b316286"),
        ("macos", "x86_64") => ("osx-64", "d61b4b752be3464e7162688f568327888cd826c5ec14462e44f42816660e77fd"),
        ("macos", "aarch64") => ("osx-arm64", "aa23d0e01d6f492f43aa86720c0f4c8db91978b81f8af46a852f6c4fcf6737d5"),
        _ => bail!("micromamba has no release for {OS} on {ARCH}"),
    })
}

async fn fetch_program(url: &str, sha256: &str, path: &Path) -> Result<()> {
    let client = reqwest::Client::builder().timeout(Duration::from_secs(300)).build()?;
    let program = client.get(url).send().await?.error_for_status()?.bytes().await?;
    ensure!(hex::encode(Sha256::digest(&program)) == sha256, "{url} does not match its digest");
    let partial = path.with_extension("partial");
    fs::write(&partial, program)?;
    fs::set_permissions(&partial, fs::Permissions::from_mode(0o755))?;
    Ok(fs::rename(partial, path)?)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const PROGRAM: &str = "#!/bin/sh\nexit 7\n";

    /// Stands in for the release page, which cannot be made to serve a damaged file.
    fn serve() -> String {
        unstick_process::install_tls_provider();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/micromamba", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().take(1).flatten() {
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).for_each(drop);
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{PROGRAM}",
                    PROGRAM.len()
                )
                .unwrap();
            }
        });
        url
    }

    #[tokio::test]
    async fn a_fetched_program_can_be_run() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("micromamba");
        fetch_program(&serve(), &hex::encode(Sha256::digest(PROGRAM)), &path).await.unwrap();
        assert_eq!(std::process::Command::new(path).status().unwrap().code(), Some(7));
    }

    #[tokio::test]
    async fn a_download_that_fails_its_digest_is_not_kept() {
        let folder = tempfile::tempdir().unwrap();
        let error =
            fetch_program(&serve(), platform().unwrap().1, &folder.path().join("micromamba")).await.unwrap_err();
        assert!(error.to_string().contains("does not match its digest"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
