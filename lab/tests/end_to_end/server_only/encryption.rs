//! Destinations' secrets in the database, with no key, with one, through its rotation and after its loss.

use reqwest::Method;
use serde_json::{Value, json};
use unstick_core::api::{Destination, Overview, Topic};
use unstick_lab::product::Server;
use unstick_lab::wait::until_true;
use unstick_process::child::Signal;

use crate::support::{Inbox, everything_stored};

const FIRST: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const SECOND: &str = "AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI=";

async fn restart(server: &mut Server, keys: &str) {
    server.process.end_with(Signal::SIGTERM);
    server.start_again(&[("UNSTICK_ENCRYPTION_KEYS", keys)]).await.unwrap();
}

async fn warnings(server: &Server) -> String {
    server.admin.get::<Overview>("overview").await.unwrap().server_warnings.join("\n")
}

#[tokio::test]
async fn a_key_encrypts_what_was_plain_and_can_be_rotated_and_its_loss_loses_no_notice() {
    let (mut server, mut inbox) = (Server::start(&[]).await.unwrap(), Inbox::open());
    let (admin, new) = (server.admin.clone(), inbox.destination("hook", json!({})));
    assert_eq!(warnings(&server).await, "");
    let path = format!("destinations/{}", admin.post::<Destination>("destinations", &new).await.unwrap().id);
    let send_test = async || admin.post::<Value>(&format!("{path}/tests"), &json!({})).await.unwrap();
    let stored = async || admin.get::<Destination>(&path).await.unwrap();
    assert!(warnings(&server).await.contains("set UNSTICK_ENCRYPTION_KEYS") && !stored().await.encrypted);
    assert!(everything_stored(&server).await.contains("MARKER"));
    let exported = admin.get::<Value>("config").await.unwrap();

    for keys in [FIRST, &format!("{SECOND},{FIRST}"), SECOND] {
        restart(&mut server, keys).await;
        send_test().await;
        assert_eq!(inbox.next().await.topic, Topic::Test);
        assert!(!everything_stored(&server).await.contains("MARKER") && stored().await.encrypted);
        assert_eq!((&*warnings(&server).await, &admin.get::<Value>("config").await.unwrap()), ("", &exported));
        until_true("nothing waits", async || Ok(stored().await.waiting == 0)).await.unwrap();
    }

    restart(&mut server, FIRST).await;
    assert!(warnings(&server).await.starts_with("nothing is delivered to hook"));
    send_test().await;
    let says_why =
        async || Ok(stored().await.last_error.is_some_and(|error| error.contains("UNSTICK_ENCRYPTION_KEYS lacks")));
    until_true("the destination says why", says_why).await.unwrap();
    admin.send::<Destination>(Method::PUT, &format!("{path}/receiver"), &new["receiver"]).await.unwrap();
    assert_eq!(inbox.next().await.topic, Topic::Test);
    assert!(!everything_stored(&server).await.contains("MARKER"));
    assert!([FIRST, SECOND, "MARKER"].iter().all(|secret| !server.process.log().contains(secret)));
}
