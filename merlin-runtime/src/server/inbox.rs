//! Where requests wait for the desk, and from where they can be canceled.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::message::{self, Answer, Failure, Kind, Message, Outcome, Request, VERSION};
use crate::{Error, Progress, RunOptions};

/// Short enough that nothing between a page and its server gives up on the request.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// The methods after which a picture that was asked for earlier is of no use.
const EDITING: [&str; 6] = ["edit", "undo", "redo", "revert", "resolve", "accept"];

/// How the messages for a request get back to whoever made it.
pub(super) trait Client: Send + Sync {
    fn send(&self, answer: Message);

    fn tell_progress(&self, _: Message) {}
}

#[derive(Default)]
pub(super) struct Inbox {
    state: Mutex<State>,
    has_call: Condvar,
    has_revision: Condvar,
    /// A re-simulation keeps one flag for good, so this one stands for that of the call at the desk.
    desk_flag: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Call>,
    open: Vec<Weak<Ticket>>,
    /// With none, the desk is at most running ahead, which any call interrupts.
    at_desk: Option<Arc<Ticket>>,
    revision: u64,
}

struct Ticket {
    id: Option<Box<RawValue>>,
    cancel: Arc<AtomicBool>,
    yields_to_edits: bool,
    client: Weak<dyn Client>,
    /// When the client last heard of any progress.
    told: Mutex<Instant>,
}

impl Ticket {
    fn report(&self, progress: Progress) {
        let share = match progress {
            Progress::Time { share, .. } => share,
            Progress::Runs { done, total } => done as f64 / total as f64,
            _ => return,
        };
        if let Ok(mut told) = self.told.try_lock()
            && told.elapsed() >= BETWEEN_REPORTS
            && let Some(client) = self.client.upgrade()
        {
            *told = Instant::now();
            client.tell_progress(Message::progress(self.id.as_deref(), share));
        }
    }
}

/// A request that is owed an answer. Even dropping it gives one.
pub(super) struct Call {
    pub(super) method: String,
    params: Option<Box<RawValue>>,
    ticket: Arc<Ticket>,
    client: Option<Arc<dyn Client>>,
}

impl Inbox {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn desk_flag(&self) -> Arc<AtomicBool> {
        self.desk_flag.clone()
    }

    /// A re-simulation outlasts its calls, so its progress is that of whichever is at the desk.
    pub(super) fn report_from_desk(&self, progress: Progress) {
        let at_desk = self.state().at_desk.clone();
        if let Some(ticket) = at_desk {
            ticket.report(progress);
        }
    }

    /// Takes the text of a request. Only `wait` keeps the caller waiting.
    pub(super) fn submit(&self, text: &[u8], client: Arc<dyn Client>) {
        let Request { version, id, method, params } = match serde_json::from_slice(text) {
            Ok(request) => request,
            Err(error) => return client.send(Message::answer(None, Err(Failure::request(error)))),
        };
        let method = method.unwrap_or_default();
        let yields_to_edits = method == "picture" && !is_of_saved_plan(params.as_deref());
        let ticket = Arc::new(Ticket {
            id,
            cancel: Arc::default(),
            yields_to_edits,
            client: Arc::downgrade(&client),
            told: Mutex::new(Instant::now()),
        });
        let call = Call { method, params, ticket, client: Some(client) };
        let version = version.as_deref().map_or("none", RawValue::get);
        let outcome = match &*call.method {
            _ if version != VERSION.to_string() => Err(Failure::new(
                Kind::Version,
                format_args!(
                    "this program speaks version {VERSION} of the protocol, not {version:.20}"
                ),
            )),
            "cancel" => self.cancel(&call),
            "wait" => self.wait(&call),
            _ => return self.enqueue(call),
        };
        call.finish(outcome);
    }

    fn enqueue(&self, call: Call) {
        let mut state = self.state();
        if EDITING.contains(&&*call.method) {
            self.cancel_where(&state, |ticket| ticket.yields_to_edits);
        }
        if state.at_desk.is_none() {
            self.desk_flag.store(true, Ordering::Relaxed);
        }
        state.open.retain(|ticket| ticket.strong_count() > 0);
        state.open.push(Arc::downgrade(&call.ticket));
        state.queue.push_back(call);
        self.has_call.notify_one();
    }

    fn cancel(&self, call: &Call) -> Outcome {
        #[derive(Deserialize)]
        struct Params {
            id: Box<RawValue>,
        }

        let Params { id } = call.params()?;
        self.cancel_where(&self.state(), |it| {
            it.id.as_deref().map(RawValue::get) == Some(id.get())
        });
        Ok(Answer::default())
    }

    /// Stops whatever is going on, or waiting to.
    pub(super) fn cancel_all(&self) {
        self.cancel_where(&self.state(), |_| true);
        self.desk_flag.store(true, Ordering::Relaxed);
    }

    fn cancel_where(&self, state: &State, is_meant: impl Fn(&Ticket) -> bool) {
        for ticket in state.open.iter().filter_map(Weak::upgrade).filter(|it| is_meant(it)) {
            ticket.cancel.store(true, Ordering::Relaxed);
            if state.at_desk.as_ref().is_some_and(|it| Arc::ptr_eq(it, &ticket)) {
                self.desk_flag.store(true, Ordering::Relaxed);
            }
        }
    }

    fn wait(&self, call: &Call) -> Outcome {
        #[derive(Deserialize)]
        struct Params {
            revision: u64,
        }

        let Params { revision } = call.params()?;
        if self.state().revision == 0 {
            return Err(Failure::request("only the editor has changes to wait for"));
        }
        let waited = (self.has_revision)
            .wait_timeout_while(self.state(), LONGEST_WAIT, |state| state.revision == revision);
        Ok(Answer::default()
            .with("revision", waited.unwrap_or_else(PoisonError::into_inner).0.revision))
    }

    /// Tells those who wait of the editor's latest revision, which is never 0.
    pub(super) fn announce(&self, revision: u64) {
        if std::mem::replace(&mut self.state().revision, revision) != revision {
            self.has_revision.notify_all();
        }
    }

    /// The next call for the desk, unless none comes in this time.
    pub(super) fn next(&self, patience: Duration) -> Option<Call> {
        let mut state = self.state();
        state.at_desk = None;
        let waited = self.has_call.wait_timeout_while(state, patience, |it| it.queue.is_empty());
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let call = state.queue.pop_front();
        state.at_desk = call.as_ref().map(|call| call.ticket.clone());
        let is_canceled = call.as_ref().is_some_and(|call| call.unless_canceled().is_err());
        self.desk_flag.store(is_canceled, Ordering::Relaxed);
        call
    }

    /// Whether every request has been answered.
    pub(super) fn is_idle(&self) -> bool {
        self.state().open.iter().all(|ticket| ticket.strong_count() == 0)
    }
}

fn is_of_saved_plan(params: Option<&RawValue>) -> bool {
    #[derive(Deserialize)]
    struct Params {
        of: String,
    }

    message::parse(params).is_ok_and(|Params { of }| of == "saved")
}

impl Call {
    pub(super) fn params<'a, T: Deserialize<'a>>(&'a self) -> Outcome<T> {
        message::parse(self.params.as_deref())
    }

    pub(super) fn unless_canceled(&self) -> Outcome<()> {
        if self.ticket.cancel.load(Ordering::Relaxed) {
            Err(Error::Canceled.into())
        } else {
            Ok(())
        }
    }

    /// The options for work that this call cancels, and whose progress it reports.
    pub(super) fn following(&self, options: &RunOptions) -> RunOptions {
        let ticket = Arc::downgrade(&self.ticket);
        let mut options = options.clone();
        options.cancel = self.ticket.cancel.clone();
        options.progress = Some(Arc::new(move |progress| {
            if let Some(ticket) = ticket.upgrade() {
                ticket.report(progress);
            }
        }));
        options
    }

    pub(super) fn finish(mut self, outcome: Outcome) {
        self.send(outcome);
    }

    fn send(&mut self, outcome: Outcome) {
        if let Some(client) = self.client.take() {
            client.send(Message::answer(self.ticket.id.as_deref(), outcome));
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.client.is_some() {
            self.send(Err(Failure::internal("the request could not be taken up")));
        }
    }
}
