use std::fmt::{self, Display};

use super::{Value, printable};

/// How many characters of an offending value a message shows.
const SHOWN: usize = 60;

/// Why a [`Value`] could not be read as some type: every [`DecodeProblem`] found in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    pub(super) problems: Vec<DecodeProblem>,
}

/// One thing wrong with a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DecodeProblem {
    /// Where it is, such as `target.modes[2]`. It is empty for the value as a whole.
    pub path: String,
    /// What is wrong there.
    pub kind: DecodeProblemKind,
}

/// The ways in which a value can be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeProblemKind {
    /// A required field is absent.
    Missing,
    /// The type has no such field.
    Unknown {
        /// The field that was probably meant.
        suggestion: Option<String>,
    },
    /// The value does not fit the type, for this reason.
    IllTyped(String),
}

impl DecodeError {
    /// The value as a whole is ill-typed, with this explanation.
    pub fn new(message: impl Into<String>) -> Self {
        let kind = DecodeProblemKind::IllTyped(message.into());
        Self { problems: vec![DecodeProblem { path: String::new(), kind }] }
    }

    /// The value is not what was `wanted`, such as "a number".
    #[cold]
    pub fn expected(wanted: impl Display, found: &Value) -> Self {
        let mut found = found.to_string();
        if let Some((end, _)) = found.char_indices().nth(SHOWN) {
            found.replace_range(end.., "...");
        }
        Self::new(format!("expected {wanted}, found {found}"))
    }

    /// The same problems, as seen from the struct that holds the value in field `name`.
    #[must_use]
    pub fn in_field(mut self, name: &str) -> Self {
        self.problems.iter_mut().for_each(|problem| prepend(name, &mut problem.path));
        self
    }

    /// The same problems, as seen from the list that holds the value at `index`.
    #[must_use]
    pub fn at_index(self, index: usize) -> Self {
        self.in_field(&format!("[{index}]"))
    }

    /// The problems, of which there is at least one.
    pub fn problems(&self) -> &[DecodeProblem] {
        &self.problems
    }

    /// `value` if there are no `problems`.
    pub(super) fn unless_any<T>(problems: Vec<DecodeProblem>, value: T) -> Result<T, Self> {
        if problems.is_empty() { Ok(value) } else { Err(Self { problems }) }
    }
}

/// Puts a field's name or a bracketed index in front of a path.
pub(super) fn prepend(step: &str, path: &mut String) {
    if !path.is_empty() && !path.starts_with('[') {
        path.insert(0, '.');
    }
    path.insert_str(0, step);
}

/// The one of `names` of which `typed` is most likely a misspelling, if any is close.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let typed = letters(typed);
    let close = names.into_iter().filter_map(|name| {
        let known = letters(name);
        // A plan's unknown field is refused if it is this close, so a looser rule would refuse more.
        let tolerance = if name.len() > 2 { (name.len() / 4).max(1) } else { 0 };
        // The lengths rule out a huge input before the quadratic comparison sees it.
        let comparable = known.len().abs_diff(typed.len()) <= tolerance;
        let distance = comparable.then(|| strsim::osa_distance(&known, &typed))?;
        (distance <= tolerance && distance < known.len()).then_some((distance, name))
    });
    close.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

impl Display for DecodeProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Unknown { suggestion: None } => f.write_str("unknown"),
            Self::Unknown { suggestion: Some(name) } => {
                write!(f, "unknown; did you mean `{}`?", printable(name))
            }
            Self::IllTyped(reason) => f.write_str(&printable(reason)),
        }
    }
}

impl Display for DecodeProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, kind) = (printable(&self.path), &self.kind);
        match kind {
            DecodeProblemKind::IllTyped(_) if self.path.is_empty() => kind.fmt(f),
            DecodeProblemKind::IllTyped(_) => write!(f, "`{path}`: {kind}"),
            _ => write!(f, "`{path}` is {kind}"),
        }
    }
}

/// One problem to a line.
impl Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.problems.iter().map(DecodeProblem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for DecodeError {}
