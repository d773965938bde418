//! Which handler each method has, and what it works on.

use std::sync::Arc;

use serde::Deserialize;

use super::forms::{OptionsForm, PlanForm};
use super::history::Direction;
use super::inbox::Call;
use super::message::{Answer, Failure, Outcome};
use super::results::{self, Run};
use super::session::{Session, Snapshot};
use super::{EDITOR, Server, describe, export, goals, picture, plans, sweep, tables};
use crate::Results;
use crate::plan::Plan;

pub(super) enum Reply {
    Now(Answer),
    /// Work for another thread.
    Later(Box<dyn FnOnce() -> Outcome + Send>),
}

impl Reply {
    pub(super) fn later(work: impl FnOnce() -> Outcome + Send + 'static) -> Self {
        Self::Later(Box::new(work))
    }
}

/// What a request is about: a session, a run, or a plan that comes with it.
#[derive(Deserialize)]
struct Subject {
    session: Option<u64>,
    run: Option<u64>,
    plan: Option<PlanForm>,
    options: Option<OptionsForm>,
}

fn unknown(kind: &str, number: u64) -> Failure {
    Failure::request(format_args!("there is no {kind} {number}; it may have been closed"))
}

impl Server {
    pub(super) fn dispatch(&mut self, call: &Call) -> Outcome<Reply> {
        let answer = match &*call.method {
            "plan" => self.session(call)?.show(call.params()?),
            "edit" => self.session(call)?.edit(call.params()?),
            "undo" => self.session(call)?.retrace(Direction::Undo),
            "redo" => self.session(call)?.retrace(Direction::Redo),
            "save" => self.session(call)?.save(),
            "resolve" => self.session(call)?.resolve(call.params()?),
            "revert" => self.session(call)?.revert(),
            "picture" => return self.session(call)?.picture(call),
            "schedule" if self.is_editor() => return self.session(call)?.propose(call),
            "accept" => self.session(call)?.accept(),
            "reject" => Ok(self.session(call)?.reject()),
            "describe" => {
                let has_goals =
                    self.sessions.get(&EDITOR).is_some_and(|it| it.proposer.path.is_some());
                Ok(describe::describe(&self.snapshot(call)?).with("goals", has_goals))
            }
            "time" => plans::time(&self.snapshot(call)?, call.params()?),
            "explain" => {
                let (snapshot, params) = (self.snapshot(call)?, call.params()?);
                return Ok(Reply::later(move || results::explain(&snapshot, params)));
            }
            "export" if self.is_editor() => {
                let name = self.session(call)?.file()?.name().to_owned();
                let (snapshot, params) = (self.snapshot(call)?, call.params()?);
                return Ok(Reply::later(move || export::download(&snapshot, None, &name, &params)));
            }
            _ if self.is_editor() => Err(no_method(call)),
            _ => self.dispatch_for_owner(call),
        };
        answer.map(Reply::Now)
    }

    /// These may name any file, and so are only for whoever started the program.
    fn dispatch_for_owner(&mut self, call: &Call) -> Outcome {
        match &*call.method {
            "hello" => Ok(Answer::default().with("model", self.simulator.model_type().name())),
            "suggest" => Ok(describe::suggest(call.params()?)),
            "duration" => Ok(plans::duration(call.params()?)),
            "arguments" => plans::arguments(&self.simulator, call.params()?),
            "read" => plans::read(&self.simulator, call.params()?),
            "data_files" => Ok(plans::data_files(&self.snapshot(call)?)),
            "write" => plans::write(&self.snapshot(call)?, call.params()?),
            "validate" => plans::validate(&self.snapshot(call)?),
            "open" => self.open(call),
            "simulate" => self.simulate(call),
            "close" => self.close(call),
            "value" => self.value(call),
            "check" => self.check(call),
            "table" => {
                let simulator = self.simulator.clone();
                tables::table(self.results(call)?, &simulator, call)
            }
            "diff" => results::diff(&self.runs, call.params()?),
            "export" => {
                let (snapshot, Subject { run, .. }) = (self.snapshot(call)?, call.params()?);
                let results = run.and_then(|run| self.runs.get(&run)).map(|run| &run.results);
                export::export(&snapshot, results, &call.params()?)
            }
            "schedule" => goals::schedule(&self.snapshot(call)?, call.params()?),
            "sweep" => sweep::sweep(&self.snapshot(call)?, call.params()?),
            _ => Err(no_method(call)),
        }
    }

    fn is_editor(&self) -> bool {
        self.sessions.contains_key(&EDITOR)
    }

    fn subject(&self, call: &Call) -> Outcome<Subject> {
        let subject: Subject = call.params()?;
        if self.is_editor() && (subject.plan.is_some() || subject.options.is_some()) {
            return Err(Failure::request(
                "the editor works only on the plan that it was started with",
            ));
        }
        Ok(subject)
    }

    fn session(&mut self, call: &Call) -> Outcome<&mut Session> {
        #[derive(Deserialize)]
        struct Params {
            session: Option<u64>,
        }

        let number = call.params::<Params>()?.session.unwrap_or(EDITOR);
        self.sessions.get_mut(&number).ok_or_else(|| unknown("session", number))
    }

    /// The plan that a request is about, with options that follow the request.
    fn snapshot(&mut self, call: &Call) -> Outcome<Snapshot> {
        let mut snapshot = match self.subject(call)? {
            Subject { run: Some(run), .. } => {
                self.runs.get(&run).ok_or_else(|| unknown("run", run))?.snapshot.clone()
            }
            Subject { session: None, plan, options, .. } if !self.is_editor() => Snapshot {
                simulator: self.simulator.clone(),
                plan: plan.map_or_else(Plan::default, Into::into).into(),
                options: options.unwrap_or_default().load()?,
            },
            _ => self.session(call)?.snapshot(),
        };
        snapshot.options = call.following(&snapshot.options);
        Ok(snapshot)
    }

    /// The results of a run, or the whole results of a session.
    fn results(&mut self, call: &Call) -> Outcome<&Results> {
        match self.subject(call)?.run {
            Some(run) => Ok(&self.runs.get(&run).ok_or_else(|| unknown("run", run))?.results),
            None => Ok(self.session(call)?.line.results()?),
        }
    }

    fn open(&mut self, call: &Call) -> Outcome {
        let Snapshot { simulator, plan, mut options } = self.snapshot(call)?;
        let inbox = self.inbox.clone();
        options.progress = Some(Arc::new(move |progress| inbox.report_from_desk(progress)));
        let plan = simulator.configured(Plan::clone(&plan), &options)?;
        let session = Session::new(&simulator, plan, self.on_desk(options))?;
        self.last_number += 1;
        let answer = session.status().with("session", self.last_number);
        self.sessions.insert(self.last_number, session);
        Ok(answer)
    }

    fn simulate(&mut self, call: &Call) -> Outcome {
        let snapshot = self.snapshot(call)?;
        let run = Run { results: picture::run(&snapshot)?, snapshot };
        self.last_number += 1;
        let answer = run.outline().with("run", self.last_number);
        self.runs.insert(self.last_number, run);
        Ok(answer)
    }

    fn close(&mut self, call: &Call) -> Outcome {
        let Subject { session, run, .. } = self.subject(call)?;
        session.and_then(|number| self.sessions.remove(&number));
        run.and_then(|number| self.runs.remove(&number));
        Ok(Answer::default())
    }

    fn value(&mut self, call: &Call) -> Outcome {
        match self.subject(call)?.run {
            Some(run) => {
                self.runs.get(&run).ok_or_else(|| unknown("run", run))?.value(call.params()?)
            }
            None => self.session(call)?.value(call.params()?),
        }
    }

    fn check(&mut self, call: &Call) -> Outcome {
        let results::CheckParams { rules, window } = call.params()?;
        let Some(window) = window else {
            return results::verdict(&self.results(call)?.check_rules(&rules)?);
        };
        let (session, rules) =
            (self.session(call)?, Vec::from_iter(rules.iter().map(String::as_str)));
        let window = session.window(&window)?;
        results::verdict(&session.line.check_during(window, &rules)?)
    }
}

fn no_method(call: &Call) -> Failure {
    Failure::request(format_args!("there is no method {:.60?} here", call.method))
}
