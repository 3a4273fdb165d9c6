//! TLS that must be refused, and a renewed certificate.

use reqwest::Certificate;
use tokio::process::Command;
use unstick_lab::pki::Pki;
use unstick_lab::postgres::{PASSWORD, Postgres};
use unstick_lab::process::{Process, Scratch, free_port, run};
use unstick_lab::product::Programs;
use unstick_lab::wait::until_true;
use unstick_process::child::Signal;

use crate::support::until_logged;

#[tokio::test]
async fn an_unknown_authority_is_refused_and_a_renewed_certificate_needs_no_restart() {
    let (postgres, folder, programs) =
        (Postgres::start().await.unwrap(), Scratch::new("tls").unwrap(), Programs::get().await.unwrap());
    let (first, second, address) =
        (Pki::generate().unwrap(), Pki::generate().unwrap(), format!("127.0.0.1:{}", free_port()));
    postgres.require_tls(&first).await.unwrap();
    let mut server = programs.command("unstick-server");
    server.env("UNSTICK_LISTEN", &address).env("UNSTICK_ADMIN_TOKEN", "admin");
    server.env("UNSTICK_TLS_CERT", folder.write("cert", &first.certificate).unwrap());
    let trusting = |pki: &Pki| {
        format!(
            "{}?sslmode=verify-full&sslrootcert={}",
            postgres.url,
            folder.write("ca", &pki.authority).unwrap().display()
        )
    };
    for (key, words) in [(&second.key, "does not go with"), (&first.key, "certificate")] {
        server.env("UNSTICK_TLS_KEY", folder.write("key", key).unwrap()).env("DATABASE_URL", trusting(&second));
        let error = run(&mut server).await.unwrap_err().to_string();
        assert!(error.contains(words) && !error.contains(PASSWORD), "{error}");
    }
    let process =
        Process::spawn(server.env("DATABASE_URL", trusting(&first)), &folder.path("log"), Signal::SIGTERM).unwrap();
    until_logged(&process, "listening on https").await;

    let url = format!("https://{address}");
    let mut cli = programs.command("unstick");
    cli.arg("whoami").env("UNSTICK_SERVER_URL", &url).env("UNSTICK_TOKEN", "admin");
    assert!(run(&mut cli).await.unwrap_err().to_string().contains("certificate"));
    assert!(run(cli.env("SSL_CERT_FILE", folder.path("ca"))).await.unwrap().contains("admin"));

    let is_served = async |pki: &Pki| {
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([Certificate::from_pem(pki.authority.as_bytes())?]);
        anyhow::Ok(client.build()?.get(format!("{url}/healthz")).send().await.is_ok())
    };
    folder.write("cert", &second.certificate).unwrap();
    until_logged(&process, "cannot renew the certificate").await;
    assert!(is_served(&first).await.unwrap());
    folder.write("key", &second.key).unwrap();
    until_true("the new one is served", async || is_served(&second).await).await.unwrap();
}

#[tokio::test]
async fn a_self_signed_certificate_that_is_a_ca_is_explained_and_the_manuals_works() {
    let (folder, programs) = (Scratch::new("tls").unwrap(), Programs::get().await.unwrap());
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/install.md")).unwrap();
    let recipe = manual.split("```").find(|block| block.contains("openssl req")).unwrap().trim_start_matches("sh");
    let make = async |recipe: &str| {
        let recipe = recipe.replace("DNS:unstick.example.com", "IP:127.0.0.1");
        run(Command::new("sh").args(["-c", &recipe]).current_dir(folder.path(""))).await.unwrap()
    };
    make(&recipe.replace("CA:FALSE", "CA:TRUE")).await;
    let (postgres, address) = (Postgres::start().await.unwrap(), format!("127.0.0.1:{}", free_port()));
    let mut server = programs.command("unstick-server");
    server
        .env("UNSTICK_LISTEN", &address)
        .env("UNSTICK_ADMIN_TOKEN", "admin")
        .env("DATABASE_URL", postgres.url.as_str());
    server.env("UNSTICK_TLS_CERT", folder.path("tls.crt")).env("UNSTICK_TLS_KEY", folder.path("tls.key"));
    let process = Process::spawn(&mut server, &folder.path("log"), Signal::SIGTERM).unwrap();
    until_logged(&process, "listening on https").await;

    let mut cli = programs.command("unstick");
    cli.arg("whoami").env("UNSTICK_SERVER_URL", format!("https://{address}")).env("UNSTICK_TOKEN", "admin");
    let refusal = run(cli.env("SSL_CERT_FILE", folder.path("tls.crt"))).await.unwrap_err().to_string();
    assert!(refusal.contains("CA:FALSE"), "{refusal}");
    make(recipe).await;
    until_true("the new one is taken", async || Ok(run(&mut cli).await?.contains("admin"))).await.unwrap();
    assert_eq!(process.log().matches("CA:FALSE").count(), 1);
}
