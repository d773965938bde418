use std::fmt::{self, Display};

use super::printable;

/// A failed validation. It is advice, and does not stop a simulation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    /// The parameters concerned.
    pub subjects: Vec<String>,
    /// What is wrong.
    pub message: String,
}

impl Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.subjects.is_empty() {
            write!(f, "`{}`: ", printable(&self.subjects.join("`, `")))?;
        }
        f.write_str(&printable(&self.message))
    }
}
