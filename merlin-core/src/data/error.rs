//! What is wrong with data, and where.

use std::fmt::{self, Display};

use crate::activity::Failure;
use crate::protocol::explained;
use crate::sheet::SheetError;
use crate::value::printable;

/// All that is wrong with a file. It shows each problem as `FILE:LINE: MESSAGE`.
#[derive(Clone, PartialEq, Eq)]
pub struct DataError {
    file: String,
    problems: Vec<(Option<usize>, String)>,
}

impl DataError {
    /// A problem on a line, counted from 1. [`load`](crate::Builder::load) adds the file.
    pub fn at_line(line: usize, message: impl Display) -> Self {
        Self { file: String::new(), problems: vec![(Some(line), message.to_string())] }
    }

    pub(super) fn new(message: impl Display) -> Self {
        Self { file: String::new(), problems: vec![(None, message.to_string())] }
    }

    pub(super) fn in_file(self, file: impl Display) -> Self {
        Self { file: file.to_string(), ..self }
    }

    /// Stops a run or a rule. It is no mistake in the code, so it gets no source line or backtrace.
    #[cold]
    pub(super) fn halt(self) -> ! {
        std::panic::resume_unwind(Box::new(self.to_string()))
    }

    /// Keeps the lines that the error of a user's parser knows.
    pub(super) fn from_failure(failure: Failure) -> Self {
        let own = failure.downcast_ref::<Self>().cloned();
        own.or_else(|| failure.downcast_ref::<SheetError>().cloned().map(Self::from))
            .unwrap_or_else(|| Self::new(explained(&*failure)))
    }
}

impl From<SheetError> for DataError {
    fn from(error: SheetError) -> Self {
        Self::at_line(error.line, error.message)
    }
}

impl Display for DataError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, count) = (printable(&self.file), self.problems.len());
        if count > 1 {
            write!(formatter, "{file} has {count} problems:")?;
        }
        for (line, message) in &self.problems {
            write!(formatter, "{}{file}", if count > 1 { "\n  " } else { "" })?;
            line.iter().try_for_each(|line| write!(formatter, ":{line}"))?;
            write!(formatter, ": {}", printable(message))?;
        }
        Ok(())
    }
}

/// It is as readable as `Display`, since that is what `unwrap` shows.
impl fmt::Debug for DataError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for DataError {}

/// Gathers problems, so that one reading lists them all.
#[derive(Default)]
pub(super) struct Problems(Vec<(Option<usize>, String)>);

impl Problems {
    pub(super) fn add(&mut self, line: usize, message: impl Display) {
        self.0.push((Some(line), message.to_string()));
    }

    pub(super) fn has_any(&self) -> bool {
        !self.0.is_empty()
    }

    /// The value, unless there is an error to take note of.
    pub(super) fn check<T>(&mut self, outcome: Result<T, impl Into<DataError>>) -> Option<T> {
        outcome.map_err(|error| self.0.extend(error.into().problems)).ok()
    }

    pub(super) fn unless_any<T>(self, value: T) -> Result<T, DataError> {
        if self.0.is_empty() {
            return Ok(value);
        }
        Err(DataError { file: String::new(), problems: self.0 })
    }
}
