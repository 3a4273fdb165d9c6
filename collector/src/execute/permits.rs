//! Asks the server for permission to write. Targets that become ready while one request is under way share the next.

use std::cell::RefCell;
use std::rc::Rc;

use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::{Mutex, oneshot};
use unstick_core::protocol::WriteIntent;
use uuid::Uuid;

use crate::link::{Error, Link, with_retries};

pub struct Permits<'a> {
    link: &'a Link,
    session: Uuid,
    waiting: RefCell<Vec<(Rc<WriteIntent>, oneshot::Sender<bool>)>>,
    /// Waiters get it in order, so one that has its answer never waits for a later request.
    turn: Mutex<()>,
}

impl<'a> Permits<'a> {
    pub fn new(link: &'a Link, session: Uuid) -> Self {
        Self { link, session, waiting: RefCell::default(), turn: Mutex::default() }
    }

    pub async fn is_granted(&self, intent: WriteIntent) -> Result<bool, Error> {
        let (intent, (answer, mut answered)) = (Rc::new(intent), oneshot::channel());
        self.waiting.borrow_mut().push((intent.clone(), answer));
        let turn = self.turn.lock().await;
        let mut outcome = answered.try_recv();
        if outcome == Err(TryRecvError::Empty) {
            self.ask_for_all().await?;
            outcome = answered.try_recv();
        }
        drop(turn);
        match outcome {
            Ok(is_granted) => Ok(is_granted),
            Err(_) => self.ask_alone(&intent).await,
        }
    }

    /// Any error leaves each to ask alone: the server may be older, or a proxy may refuse this path or size.
    async fn ask_for_all(&self) -> Result<(), Error> {
        let (intents, answers): (Vec<_>, Vec<_>) = self.waiting.take().into_iter().unzip();
        let granted = match &*Vec::from_iter(intents.iter().map(Rc::as_ref)) {
            [only] => vec![self.ask_alone(only).await?],
            all => {
                let permits =
                    self.link.begin_writes(self.session, all).await.ok().filter(|permits| permits.len() == all.len());
                permits.iter().flatten().map(|permit| permit.granted).collect()
            }
        };
        answers.into_iter().zip(granted).for_each(|(answer, is_granted)| answer.send(is_granted).unwrap_or_default());
        Ok(())
    }

    async fn ask_alone(&self, intent: &WriteIntent) -> Result<bool, Error> {
        Ok(with_retries(|| self.link.begin_write(self.session, intent)).await?.granted)
    }
}
