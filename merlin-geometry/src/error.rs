//! Why a question has no answer.

use std::fmt::{self, Display};

use merlin_core::data::DataError;

pub(crate) type Result<T> = std::result::Result<T, GeometryError>;

/// A kernel that cannot be read, or a question that the kernels cannot answer.
#[derive(Clone, PartialEq)]
pub struct GeometryError(Box<Details>);

#[derive(Clone, PartialEq)]
struct Details {
    message: String,
    lasts: f64,
}

impl GeometryError {
    #[cold]
    pub(crate) fn new(message: impl Display) -> Self {
        let mut printable = String::new();
        for character in message.to_string().chars() {
            if character.is_control() {
                printable.extend(character.escape_debug());
            } else {
                printable.push(character);
            }
        }
        Self(Box::new(Details { message: printable, lasts: f64::INFINITY }))
    }

    /// Says that the same question may have an answer this many seconds later.
    pub(crate) fn lasting(mut self, seconds: f64) -> Self {
        self.0.lasts = seconds;
        self
    }

    pub(crate) fn lasts(&self) -> f64 {
        self.0.lasts
    }

    /// Stops a run. It is no mistake in the code, so it gets no source line or backtrace.
    #[cold]
    pub(crate) fn halt(&self) -> ! {
        std::panic::resume_unwind(Box::new(self.to_string()))
    }
}

impl From<DataError> for GeometryError {
    fn from(error: DataError) -> Self {
        Self::new(error)
    }
}

impl Display for GeometryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

/// It is as readable as `Display`, since that is what `unwrap` shows.
impl fmt::Debug for GeometryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for GeometryError {}

/// Returns an error, with a message as for `format!`.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::error::GeometryError::new(format_args!($($message)*)))
    };
}

pub(crate) use fail;
