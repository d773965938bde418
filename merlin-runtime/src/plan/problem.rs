//! Why a plan is refused.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// One thing that is wrong with a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The id of the directive concerned, if any is.
    pub directive: Option<i64>,
    /// The field concerned, such as `arguments.power`, within that directive or else the plan. It
    /// is empty if no single field is at fault.
    pub path: String,
    /// What is wrong.
    pub message: String,
}

impl Problem {
    pub(crate) fn new(
        directive: Option<i64>,
        path: impl Into<String>,
        message: impl fmt::Display,
    ) -> Self {
        Self { directive, path: path.into(), message: message.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(id) = self.directive {
            write!(f, "directive {id}: ")?;
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path.escape_debug())?;
        }
        f.write_str(&self.message)
    }
}

/// Everything that is wrong with a plan. If its file could not be read, the
/// [source](Error::source) is the [`io::Error`].
#[derive(Clone, Debug)]
pub struct PlanError {
    /// At least one problem.
    pub problems: Vec<Problem>,
    /// The file, if the plan came from one.
    pub path: Option<PathBuf>,
    cause: Option<Arc<io::Error>>,
}

impl PlanError {
    pub(crate) fn new(problems: Vec<Problem>) -> Self {
        Self { problems, path: None, cause: None }
    }

    pub(super) fn unreadable(path: &Path, cause: io::Error) -> Self {
        let problems = vec![Problem::new(None, "", format_args!("cannot read it: {cause}"))];
        Self { problems, path: Some(path.into()), cause: Some(cause.into()) }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) if path == "-" => f.write_str("standard input: ")?,
            Some(path) => write!(f, "{}: ", path.display())?,
            None => {}
        }
        if let [problem] = &self.problems[..] {
            return problem.fmt(f);
        }
        write!(f, "{} problems", self.problems.len())?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  {problem}"))
    }
}

impl Error for PlanError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&**self.cause.as_ref()?)
    }
}
