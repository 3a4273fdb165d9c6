//! Small requests that arrive close together share their statements, which cost Postgres more than their rows do.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until};

use crate::error::{ErrorKind, Result};

/// One for each request. `None` where it was passed over, and must be done alone.
pub type Outcomes<Out> = Vec<Option<Result<Out>>>;
type Member<In, Out> = (Arc<In>, oneshot::Sender<Result<Out>>);

/// Those that wait, and the last start.
type State<In, Out> = (Vec<Member<In, Out>>, Option<Instant>);

pub struct Groups<In, Out> {
    /// The least time between two starts. A request that follows a longer pause does not wait.
    pace: Duration,
    most: usize,
    state: Mutex<State<In, Out>>,
}

impl<In: 'static, Out: 'static> Groups<In, Out> {
    pub const fn new(pace_milliseconds: u64, most: usize) -> Self {
        Self { pace: Duration::from_millis(pace_milliseconds), most, state: Mutex::new((Vec::new(), None)) }
    }

    /// The `work` of a group's first member is done for all. `None` also if the group has failed, so that one bad
    /// request fails no other.
    pub async fn join(
        &'static self,
        request: Arc<In>,
        work: impl AsyncFn(&[Arc<In>]) -> Result<Outcomes<Out>> + 'static,
    ) -> Option<Result<Out>> {
        let (answer, answered) = oneshot::channel();
        let start = {
            let (waiting, last_start) = &mut *self.state.lock().expect("no holder panics");
            waiting.push((request, answer));
            let start = last_start.map(|last| last + self.pace).filter(|start| *start > Instant::now());
            (waiting.len() == 1).then(|| *last_start.insert(start.unwrap_or_else(Instant::now)))
        };
        if let Some(start) = start {
            // Apart from this request, whose caller may hang up.
            tokio::task::spawn_local(self.run(start, work));
        }
        answered.await.ok()
    }

    async fn run(&self, start: Instant, work: impl AsyncFn(&[Arc<In>]) -> Result<Outcomes<Out>>) {
        if start > Instant::now() {
            sleep_until(start).await;
        }
        let mut waiting = std::mem::take(&mut self.state.lock().expect("no holder panics").0).into_iter();
        let groups = std::iter::from_fn(|| Some(Vec::from_iter(waiting.by_ref().take(self.most))));
        let answer = async |group: Vec<Member<In, Out>>| {
            let (requests, answers): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let outcomes = match work(&requests).await {
                Ok(outcomes) => outcomes,
                Err(error) if error.kind == ErrorKind::Unavailable => {
                    Vec::from_iter(requests.iter().map(|_| Some(Err(error.clone()))))
                }
                Err(_) => return,
            };
            for (answer, outcome) in answers.into_iter().zip(outcomes) {
                drop(outcome.map(|outcome| answer.send(outcome)));
            }
        };
        futures::future::join_all(groups.take_while(|group| !group.is_empty()).map(answer)).await;
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;
    use crate::error::Error;

    #[tokio::test]
    async fn each_request_gets_its_own_outcome_and_a_failed_group_leaves_its_members_to_go_alone() {
        static GROUPS: Groups<u32, (u32, usize)> = Groups::new(1, 3);
        let work = async |group: &[Arc<u32>]| match *group[0] {
            3 => Err(Error::invalid("one of them is wrong")),
            6 => Err(Error::new(ErrorKind::Unavailable, "away")),
            _ => Ok(Vec::from_iter(group.iter().map(|number| (**number != 1).then(|| Ok((**number, group.len())))))),
        };
        let all = join_all((0..7).map(|number| GROUPS.join(Arc::new(number), work)));
        let outcomes = tokio::task::LocalSet::new().run_until(all).await.into_iter();
        assert_eq!(
            Vec::from_iter(outcomes.map(|outcome| outcome.map(|outcome| outcome.map_err(|error| error.detail)))),
            [Some(Ok((0, 3))), None, Some(Ok((2, 3))), None, None, None, Some(Err("away".to_owned()))]
        );
    }
}
