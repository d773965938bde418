//! What is wrong with a plan.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use merlin_core::value::printable;
use serde::Serialize;

use super::{FieldPath, Plan};

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The plan cannot be simulated.
    Error,
    /// An argument fails one of the model's validations. The plan runs, but does not pass a check.
    Warning,
}

/// One thing that is wrong with a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The id of the directive concerned, if any is.
    pub directive: Option<i64>,
    /// How much it matters.
    pub severity: Severity,
    /// The fields concerned, within that directive or else the plan. A validation may name several,
    /// and there is none if the file as a whole is at fault.
    pub fields: Vec<FieldPath>,
    /// The same fields as text, such as `arguments.low, arguments.high`.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// The cell concerned, such as `F7`, if it was found in reading a CSV plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
}

impl Problem {
    /// An error in one field.
    pub fn new(
        directive: Option<i64>,
        field: impl Into<FieldPath>,
        message: impl fmt::Display,
    ) -> Self {
        let fields = Some(field.into()).filter(|field| !field.0.is_empty());
        Self {
            severity: Severity::Error,
            ..Self::warning(directive, Vec::from_iter(fields), message)
        }
    }

    pub(crate) fn warning(
        directive: Option<i64>,
        fields: Vec<FieldPath>,
        message: impl fmt::Display,
    ) -> Self {
        let path = fields.iter().map(FieldPath::to_string).collect::<Vec<_>>().join(", ");
        Self {
            directive,
            severity: Severity::Warning,
            fields,
            path,
            message: message.to_string(),
            cell: None,
        }
    }

    pub(super) fn in_cell(self, cell: String) -> Self {
        Self { cell: Some(cell), ..self }
    }

    /// Whether it keeps the plan from being simulated.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(cell) = &self.cell {
            write!(f, "cell {cell}: ")?;
        }
        if let Some(id) = self.directive {
            write!(f, "directive {id}: ")?;
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path.escape_debug())?;
        }
        f.write_str(&printable(&self.message))
    }
}

/// Everything that is wrong with a plan. If its file could not be read, the
/// [source](Error::source) is the [`io::Error`].
#[derive(Clone, Debug)]
pub struct PlanError {
    /// The errors, of which there is at least one.
    pub problems: Vec<Problem>,
    /// The validations that the rest of the plan fails.
    pub warnings: Vec<Problem>,
    /// The file, if the plan came from one.
    pub path: Option<PathBuf>,
    draft: Option<Box<Plan>>,
    cause: Option<Arc<io::Error>>,
}

impl PlanError {
    /// The refusal of a plan that has these problems.
    pub fn new(problems: Vec<Problem>) -> Self {
        let (problems, warnings) = problems.into_iter().partition(Problem::is_error);
        Self { problems, warnings, path: None, draft: None, cause: None }
    }

    pub(super) fn unreadable(path: &Path, cause: io::Error) -> Self {
        let problem = Problem::new(None, "", format_args!("cannot read it: {cause}"));
        Self { cause: Some(cause.into()), ..Self::from(problem).in_file(path) }
    }

    /// The same error, naming the file.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub(crate) fn with_draft(self, plan: Plan) -> Self {
        Self { draft: Some(Box::new(plan)), ..self }
    }

    /// As much of the plan as [`read_plan`](crate::Simulator::read_plan) could make of its file.
    /// The fields that have problems are blank.
    pub fn draft(&self) -> Option<&Plan> {
        self.draft.as_deref()
    }
}

impl From<Problem> for PlanError {
    fn from(problem: Problem) -> Self {
        Self::new(vec![problem])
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
