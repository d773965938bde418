//! Serves the protocol of `docs/protocol.md`, to the editor's page and to Python.
//!
//! A transport hands its requests to the [`Inbox`]. One thread, the *desk*, takes them in turn, since
//! a re-simulation cannot leave the thread that made it. Long work on a copy of a plan goes to a
//! thread of its own, so that it never holds up an edit.

#![cfg_attr(not(feature = "editor"), allow(dead_code, unused_imports))]

mod delta;
mod describe;
mod draft;
mod edits;
mod export;
mod fence;
mod file;
mod forms;
mod goals;
mod history;
#[cfg(feature = "editor")]
pub(crate) mod http;
mod inbox;
mod message;
mod methods;
mod origins;
mod picture;
mod plans;
mod results;
mod session;
pub(crate) mod stdio;
mod sweep;
mod tables;
mod timing;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::{RunOptions, Simulator};
use inbox::{Call, Inbox};
use message::{Failure, Outcome};
use methods::Reply;
use results::Run;
use session::Session;

/// How often the editor's files are looked at, and how long a pause must be for the desk to run ahead.
const TICK: Duration = Duration::from_millis(200);

/// As much as a main thread usually has, so that a model that runs on the command line runs here.
const STACK_BYTES: usize = 8 << 20;

/// The session of the `edit` command, which requests mean if they name none.
const EDITOR: u64 = 0;

pub(crate) struct Server {
    simulator: Simulator,
    inbox: Arc<Inbox>,
    sessions: BTreeMap<u64, Session>,
    runs: BTreeMap<u64, Run>,
    last_number: u64,
}

impl Server {
    pub(crate) fn new(simulator: &Simulator) -> Self {
        Self {
            simulator: simulator.clone(),
            inbox: Arc::default(),
            sessions: BTreeMap::new(),
            runs: BTreeMap::new(),
            last_number: EDITOR,
        }
    }

    /// A server for one plan file, which takes only the methods that a page may call.
    pub(crate) fn editing(
        simulator: &Simulator,
        path: &Path,
        goals: Option<PathBuf>,
        options: RunOptions,
    ) -> Outcome<Self> {
        let mut server = Self::new(simulator);
        let mut session = Session::of_file(simulator, path, server.on_desk(options))?;
        session.proposer.path = goals;
        server.inbox.announce(session.revision());
        server.sessions.insert(EDITOR, session);
        Ok(server)
    }

    /// What the editor's user should know from the start.
    pub(crate) fn notice(&self) -> Option<&str> {
        self.sessions.get(&EDITOR)?.notice()
    }

    /// The options for a re-simulation, which stops when the call at the desk is canceled.
    fn on_desk(&self, mut options: RunOptions) -> RunOptions {
        (options.cancel, options.events) = (self.inbox.desk_flag(), false);
        options
    }

    /// Answers requests until the flag is set, which also stops whatever is running.
    pub(crate) fn run(mut self, must_end: Arc<AtomicBool>) -> io::Result<()> {
        let (inbox, flag) = (self.inbox.clone(), must_end.clone());
        thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(TICK);
                if flag.load(Ordering::Relaxed) {
                    inbox.cancel_all();
                }
            }
        })?;
        let mut looked = Instant::now();
        while !must_end.load(Ordering::Relaxed) {
            let call = self.inbox.next(TICK);
            if let Some(editor) = self.sessions.get_mut(&EDITOR) {
                if looked.elapsed() >= TICK {
                    looked = Instant::now();
                    editor.follow_files();
                    self.inbox.announce(editor.revision());
                }
                if call.is_none() {
                    editor.run_ahead();
                }
            }
            if let Some(call) = call {
                self.answer(call);
            }
        }
        Ok(())
    }

    fn answer(&mut self, call: Call) {
        let reply = guarded(&call, || self.dispatch(&call));
        if let Some(editor) = self.sessions.get(&EDITOR) {
            self.inbox.announce(editor.revision());
        }
        match reply {
            Ok(Reply::Now(answer)) => call.finish(Ok(answer)),
            Err(failure) => call.finish(Err(failure)),
            Ok(Reply::Later(job)) => {
                // If no thread can be had, dropping the call tells its client so.
                _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                    let outcome = guarded(&call, job);
                    call.finish(outcome);
                });
            }
        }
    }
}

/// A panic must cost no more than the one request.
fn guarded<T>(call: &Call, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    call.unless_canceled()?;
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = merlin_core::protocol::panic_message(&*panic).unwrap_or("no message");
        Err(Failure::internal(format_args!("`{}` panicked: {text}", call.method)))
    })
}
