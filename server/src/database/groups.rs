//! Small requests that arrive close together share their statements, which cost Postgres more than their rows do.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until, timeout};

use crate::error::{ErrorKind, Result};

type Member<In, Out> = (Arc<In>, oneshot::Sender<Result<Out>>);

/// Those that wait, and the last start.
type State<In, Out> = (Vec<Member<In, Out>>, Option<Instant>);

/// The longest that a group keeps the turn, since it may hang on a lock or a dead connection.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Groups<In, Out> {
    /// The least time between two starts. None follows a request that came alone, so a quiet server does not wait.
    pace: Duration,
    most: usize,
    state: Mutex<State<In, Out>>,
    /// When Postgres is slow, groups grow instead of piling up, and leave connections and cores for other requests.
    turn: tokio::sync::Mutex<()>,
}

impl<In: 'static, Out: 'static> Groups<In, Out> {
    pub const fn new(pace_milliseconds: u64, most: usize) -> Self {
        Self {
            pace: Duration::from_millis(pace_milliseconds),
            most,
            state: Mutex::new((Vec::new(), None)),
            turn: tokio::sync::Mutex::const_new(()),
        }
    }

    /// The `work` of a group's first member is done for all, and gives an outcome for each. If it fails, each is done
    /// again alone, so that one bad request fails no other.
    pub async fn join(
        &'static self,
        request: Arc<In>,
        work: impl AsyncFn(&[Arc<In>]) -> Result<Vec<Result<Out>>> + Clone + 'static,
    ) -> Result<Out> {
        let (answer, answered) = oneshot::channel();
        let start = {
            let (waiting, last_start) = &mut *self.state.lock().expect("no holder panics");
            waiting.push((request.clone(), answer));
            let start = last_start.map(|last| last + self.pace).filter(|start| *start > Instant::now());
            (waiting.len() == 1).then(|| *last_start.insert(start.unwrap_or_else(Instant::now)))
        };
        if let Some(start) = start {
            // Apart from this request, whose caller may hang up.
            tokio::task::spawn_local(self.run(start, work.clone()));
        }
        match answered.await {
            Ok(outcome) => outcome,
            Err(_) => work(&[request]).await?.remove(0),
        }
    }

    fn take_waiting(&self) -> Vec<Member<In, Out>> {
        let (waiting, last_start) = &mut *self.state.lock().expect("no holder panics");
        last_start.take_if(|_| waiting.len() == 1);
        std::mem::take(waiting)
    }

    async fn run(&self, start: Instant, work: impl AsyncFn(&[Arc<In>]) -> Result<Vec<Result<Out>>>) {
        if start > Instant::now() {
            sleep_until(start).await;
        }
        let turn = self.turn.lock().await;
        let mut waiting = self.take_waiting().into_iter();
        let groups = std::iter::from_fn(|| Some(Vec::from_iter(waiting.by_ref().take(self.most))));
        let answer = async |group: Vec<Member<In, Out>>| {
            let (requests, answers): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let outcomes = match work(&requests).await {
                Ok(outcomes) => outcomes,
                Err(error) if error.kind == ErrorKind::Unavailable => {
                    Vec::from_iter(requests.iter().map(|_| Err(error.clone())))
                }
                Err(_) => return,
            };
            for (answer, outcome) in answers.into_iter().zip(outcomes) {
                drop(answer.send(outcome));
            }
        };
        let mut all = pin!(futures::future::join_all(groups.take_while(|group| !group.is_empty()).map(answer)));
        if timeout(PATIENCE, &mut all).await.is_err() {
            drop(turn);
            all.await;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use tokio::time::sleep;

    use super::*;
    use crate::error::Error;

    #[tokio::test]
    async fn each_request_gets_its_own_outcome_and_a_failed_group_leaves_its_members_to_go_alone() {
        static GROUPS: Groups<u32, String> = Groups::new(1, 3);
        let work = async |group: &[Arc<u32>]| match *group[0] {
            3 => Err(Error::invalid("it is wrong")),
            6 => Err(Error::new(ErrorKind::Unavailable, "away")),
            _ => Ok(Vec::from_iter(group.iter().map(|number| Ok(format!("{number} of {}", group.len()))))),
        };
        let all = join_all((0..7).map(|number| GROUPS.join(Arc::new(number), work)));
        let outcomes = tokio::task::LocalSet::new().run_until(all).await.into_iter();
        assert_eq!(
            Vec::from_iter(outcomes.map(|outcome| outcome.unwrap_or_else(|error| error.detail))),
            ["0 of 3", "1 of 3", "2 of 3", "it is wrong", "4 of 1", "5 of 1", "away"]
        );
    }

    #[tokio::test]
    async fn requests_gather_behind_a_group_that_hangs_and_then_pass_it() {
        static GROUPS: Groups<u64, usize> = Groups::new(1, 9);
        let work = async |group: &[Arc<u64>]| match *group[0] {
            0 => std::future::pending().await,
            _ => Ok(Vec::from_iter(group.iter().map(|_| Ok(group.len())))),
        };
        let later = async {
            let mut requests = Vec::new();
            for number in 0..3 {
                requests.push(tokio::task::spawn_local(GROUPS.join(Arc::new(number), work)));
                sleep(Duration::from_millis(5)).await;
            }
            join_all(requests.split_off(1)).await.into_iter().map(|outcome| outcome.unwrap().ok())
        };
        let tasks = tokio::task::LocalSet::new();
        assert_eq!(Vec::from_iter(tasks.run_until(later).await), [Some(2); 2]);
        assert!(GROUPS.turn.try_lock().is_ok());
    }
}
