//! Requests, answers and failures, as they travel.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::plan::{PlanError, Problem};
use crate::results::ValueError;
use crate::{Error, Fault};

pub(super) const VERSION: u32 = 1;

pub(crate) type Outcome<T = Answer> = Result<T, Failure>;

/// Every field may be missing, so that even a bad request gets an answer with its id.
#[derive(Deserialize)]
pub(super) struct Request {
    pub(super) version: Option<Box<RawValue>>,
    pub(super) id: Option<Box<RawValue>>,
    pub(super) method: Option<String>,
    pub(super) params: Option<Box<RawValue>>,
}

/// A JSON object that is being written, with the bytes that follow it.
///
/// Unlike `serde_json::Value`, it keeps the order of a plan's arguments.
#[derive(Debug, Default)]
pub(crate) struct Answer {
    members: Vec<u8>,
    attachments: Vec<Vec<u8>>,
}

impl Answer {
    pub(super) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.open_member(name);
        serde_json::to_writer(&mut self.members, &value).expect("plans and results are finite");
        self
    }

    /// Adds a member that `write` gives as JSON, on any number of lines.
    pub(super) fn with_json(
        mut self,
        name: &str,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut json = Vec::new();
        write(&mut json)?;
        self.open_member(name);
        self.members.extend(json.into_iter().filter(|byte| *byte != b'\n'));
        Ok(self)
    }

    fn with_object(mut self, name: &str, inner: &Self) -> Self {
        self.open_member(name);
        self.members.extend([b"{", &inner.members[..], b"}"].concat());
        self
    }

    fn open_member(&mut self, name: &str) {
        let comma = if self.members.is_empty() { "" } else { "," };
        self.members.extend(format!("{comma}\"{name}\":").bytes());
    }

    pub(super) fn attach(mut self, bytes: Vec<u8>) -> Self {
        self.attachments.push(bytes);
        self
    }

    /// Adds the attachment that `write` gives.
    pub(super) fn attach_with(
        self,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        Ok(self.attach(bytes))
    }
}

/// One line of JSON, and the attachments that follow it.
pub(super) struct Message(pub(super) Vec<Vec<u8>>);

impl Message {
    pub(super) fn answer(id: Option<&RawValue>, outcome: Outcome) -> Self {
        let head = Answer::default().with("version", VERSION).with("id", id);
        match outcome {
            Ok(answer) => {
                let lengths = Vec::from_iter(answer.attachments.iter().map(Vec::len));
                let head = head.with_object("result", &answer).with("attachments", lengths);
                Self::new(head, answer.attachments)
            }
            Err(failure) => Self::new(head.with("error", failure), Vec::new()),
        }
    }

    pub(super) fn progress(id: Option<&RawValue>, share: f64) -> Self {
        let head = Answer::default().with("version", VERSION).with("id", id);
        Self::new(head.with("progress", share), Vec::new())
    }

    fn new(head: Answer, mut parts: Vec<Vec<u8>>) -> Self {
        parts.insert(0, [b"{", &head.members[..], b"}\n"].concat());
        Self(parts)
    }

    pub(super) fn write(&self, mut out: impl Write) -> io::Result<()> {
        self.0.iter().try_for_each(|part| out.write_all(part))?;
        out.flush()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Version,
    Request,
    Plan,
    Model,
    State,
    Fault,
    Conflict,
    Canceled,
    Io,
    Internal,
}

/// Why a request has no result.
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    pub(super) kind: Kind,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Box<FaultForm>>,
}

impl Failure {
    pub(super) fn new(kind: Kind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), problems: Vec::new(), fault: None }
    }

    pub(super) fn request(message: impl Display) -> Self {
        Self::new(Kind::Request, message)
    }

    pub(super) fn internal(message: impl Display) -> Self {
        Self::new(Kind::Internal, message)
    }

    /// The refusal of one field of a directive, or else of the plan.
    pub(super) fn refusal(directive: Option<i64>, field: &str, message: impl Display) -> Self {
        PlanError::from(Problem::new(directive, field, message)).into()
    }
}

impl From<PlanError> for Failure {
    fn from(error: PlanError) -> Self {
        let failure = Self::new(Kind::Plan, &error);
        Self { problems: error.problems, ..failure }
    }
}

impl From<&Fault> for Failure {
    fn from(fault: &Fault) -> Self {
        Self { fault: Some(Box::new(fault.into())), ..Self::new(Kind::Fault, fault) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Plan(error) => return error.into(),
            Error::Fault(fault) => return (&*fault).into(),
            Error::Options(_) => Kind::Request,
            Error::Model(_) => Kind::Model,
            Error::State(_) | Error::NeedsState => Kind::State,
            Error::Canceled => Kind::Canceled,
            Error::Io(_) => Kind::Io,
            _ => Kind::Internal,
        };
        Self::new(kind, error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(Kind::Io, error)
    }
}

impl From<ValueError> for Failure {
    fn from(error: ValueError) -> Self {
        Self::request(error)
    }
}

#[derive(Debug, Serialize)]
pub(super) struct FaultForm {
    /// All of it in words, of which `message` is the cause alone.
    text: String,
    message: String,
    date: String,
    resource: Option<String>,
    directives: Vec<i64>,
    source: Option<String>,
}

impl From<&Fault> for FaultForm {
    fn from(fault: &Fault) -> Self {
        let of_culprits = fault.culprits.iter().flat_map(|culprit| &culprit.source);
        Self {
            text: fault.to_string(),
            message: fault.message.clone(),
            date: fault.date.to_string(),
            resource: fault.resource.clone(),
            directives: fault.culprits.iter().filter_map(|culprit| culprit.directive).collect(),
            source: fault.source.iter().chain(of_culprits).next().map(ToString::to_string),
        }
    }
}

/// Reads a request's parameters. A mistake is named with the path to it.
pub(super) fn parse<'a, T: Deserialize<'a>>(params: Option<&'a RawValue>) -> Outcome<T> {
    let mut json = serde_json::Deserializer::from_str(params.map_or("{}", RawValue::get));
    serde_path_to_error::deserialize(&mut json).map_err(|error| {
        // Whoever uses a client has never seen the text in which the column counts.
        let place = format!(" at line {} column {}", error.inner().line(), error.inner().column());
        Failure::request(error.to_string().trim_end_matches(&place))
    })
}
