//! The protocol on standard input and output.

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::Server;
use super::inbox::{Client, Inbox};
use super::message::{Failure, Message};

/// The same as the limit on a plan's file.
const MOST_BYTES: u64 = 1 << 30;

/// How long the requests that are open at the end of the input get to finish, and then to stop.
const GRACE: Duration = Duration::from_secs(1);

struct Output(Mutex<Box<dyn Write + Send>>);

impl Client for Output {
    fn send(&self, answer: Message) {
        // Whoever no longer listens also closes the input, which ends the process.
        _ = answer.write(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn tell_progress(&self, progress: Message) {
        self.send(progress);
    }
}

/// Serves until the input ends. The process ends with it, even if the model is stuck.
pub(crate) fn serve(server: Server) -> io::Result<()> {
    let (output, inbox) = (Arc::new(Output(Mutex::new(take_output()?))), server.inbox.clone());
    thread::Builder::new().spawn(move || {
        let is_sound = read_requests(&inbox, &output);
        wait_until_idle(&inbox);
        inbox.cancel_all();
        wait_until_idle(&inbox);
        process::exit(i32::from(!is_sound));
    })?;
    server.run(Arc::default())
}

/// Says whether the input came to a proper end.
fn read_requests(inbox: &Inbox, output: &Arc<Output>) -> bool {
    let mut input = io::stdin().lock();
    let failure = loop {
        let mut line = Vec::new();
        match input.by_ref().take(MOST_BYTES + 1).read_until(b'\n', &mut line) {
            Ok(0) => return true,
            Ok(length) if length as u64 > MOST_BYTES => {
                break Failure::request("the request is larger than the limit of 1 GiB");
            }
            Ok(_) if line.trim_ascii().is_empty() => {}
            Ok(_) => inbox.submit(&line, output.clone()),
            Err(error) => break error.into(),
        }
    };
    output.send(Message::answer(None, Err(failure)));
    false
}

fn wait_until_idle(inbox: &Inbox) {
    let began = Instant::now();
    while !inbox.is_idle() && began.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(2));
    }
}

/// Keeps standard output for the answers, and sends whatever the model prints to standard error.
#[cfg(unix)]
fn take_output() -> io::Result<Box<dyn Write + Send>> {
    use std::os::fd::AsFd;

    let own = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(Box::new(std::fs::File::from(own)))
}

#[cfg(not(unix))]
fn take_output() -> io::Result<Box<dyn Write + Send>> {
    Ok(Box::new(io::stdout()))
}
