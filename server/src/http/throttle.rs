//! Each token's share of this replica, so that one which floods it cannot take every database connection.

use std::collections::HashMap;
use std::convert::Infallible;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use actix_web::http::StatusCode;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::problem::HttpError;

const AT_ONCE: usize = 4;
const MAX_WAITING: usize = 64;
/// All tokens that have not lately been found to be valid share these.
const UNKNOWN_AT_ONCE: usize = 8;
const MAX_UNKNOWN_WAITING: usize = 1024;
const REMEMBERED_FOR: Duration = Duration::from_secs(3600);
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).unwrap();

/// By a token's hash, so that a refusal costs no look-up, or by a cluster's id.
pub struct Throttle {
    per_second: NonZeroU32,
    rates: DefaultKeyedRateLimiter<Vec<u8>>,
    turns: Mutex<HashMap<Vec<u8>, Arc<Semaphore>>>,
    last_valid: Mutex<HashMap<Vec<u8>, Instant>>,
    unknown: Arc<Semaphore>,
}

impl Throttle {
    pub fn new(per_second: NonZeroU32) -> Self {
        let quota = Quota::per_second(per_second).allow_burst(per_second.saturating_mul(BURST_SECONDS));
        let unknown = Arc::new(Semaphore::new(UNKNOWN_AT_ONCE));
        Self {
            per_second,
            rates: RateLimiter::keyed(quota),
            turns: Mutex::default(),
            last_valid: Mutex::default(),
            unknown,
        }
    }

    pub async fn admit(&self, caller: Vec<u8>) -> std::result::Result<OwnedSemaphorePermit, HttpError> {
        let refuse =
            |limit| HttpError::new(StatusCode::TOO_MANY_REQUESTS, format!("this token is over the limit of {limit}"));
        self.rates.check_key(&caller).map_err(|_| refuse(format!("{} requests a second", self.per_second)))?;
        let turns = self.turns().entry(caller).or_insert_with(|| Arc::new(Semaphore::new(AT_ONCE))).clone();
        // The map holds one reference, and each request that runs or waits holds another.
        if Arc::strong_count(&turns) > 1 + AT_ONCE + MAX_WAITING {
            return Err(refuse(format!("{MAX_WAITING} waiting requests")));
        }
        Ok(turns.acquire_owned().await.expect("it is never closed"))
    }

    /// A flood of made-up tokens then slows the first use of a token, and no other.
    pub async fn look_up<T>(
        &self,
        hash: Vec<u8>,
        look_up: impl Future<Output = crate::error::Result<T>>,
    ) -> actix_web::Result<T> {
        let is_known = self.last_valid().contains_key(&hash);
        if !is_known && Arc::strong_count(&self.unknown) > UNKNOWN_AT_ONCE + MAX_UNKNOWN_WAITING {
            let limit =
                format!("the server is at its limit of {MAX_UNKNOWN_WAITING} unknown tokens that wait for a look-up");
            return Err(HttpError::new(StatusCode::TOO_MANY_REQUESTS, limit).into());
        }
        let _turn = if is_known { None } else { Some(self.unknown.clone().acquire_owned().await) };
        let found = look_up.await?;
        self.last_valid().insert(hash, Instant::now());
        Ok(found)
    }

    pub async fn forget_idle_tokens(&self) -> Infallible {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            self.rates.retain_recent();
            self.last_valid().retain(|_, seen| seen.elapsed() < REMEMBERED_FOR);
            self.turns().retain(|_, turns| Arc::strong_count(turns) > 1);
        }
    }

    fn last_valid(&self) -> MutexGuard<'_, HashMap<Vec<u8>, Instant>> {
        self.last_valid.lock().expect("no holder panics")
    }

    fn turns(&self) -> MutexGuard<'_, HashMap<Vec<u8>, Arc<Semaphore>>> {
        self.turns.lock().expect("no holder panics")
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_flood_of_unknown_tokens_is_refused_and_holds_up_no_token_that_is_in_use() {
        let throttle = Throttle::new(NonZeroU32::MIN);
        let at_once = |token: &[u8]| throttle.look_up(token.to_vec(), ready(Ok(()))).now_or_never();
        assert!(matches!(at_once(b"in use"), Some(Ok(()))));

        let made_up = |number: usize| throttle.look_up::<()>(number.to_be_bytes().to_vec(), pending()).boxed_local();
        let mut flood = Vec::from_iter((0..UNKNOWN_AT_ONCE + MAX_UNKNOWN_WAITING).map(made_up));
        assert!(flood.iter_mut().all(|request| request.now_or_never().is_none()));
        assert!(at_once(b"new").unwrap().unwrap_err().to_string().contains("limit of 1024 unknown tokens"));
        assert!(matches!(at_once(b"in use"), Some(Ok(()))));

        drop(flood);
        assert!(matches!(at_once(b"new"), Some(Ok(()))));
    }
}
