//! Running `#[validation]` methods.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Notices;
use crate::parameters::Notice;
use crate::protocol::panic_message;

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no parameters to validate",
    label = "put `#[activity_type]` or `#[configuration]` on this type"
)]
pub trait Subjects {
    /// A struct with a field for each parameter, which holds its name in plans.
    type Names;
    const NAMES: Self::Names;
}

#[diagnostic::on_unimplemented(
    message = "a validation with a message returns `bool`",
    label = "return whether the arguments are valid",
    note = "to compute the message, leave it out of the attribute and return `Result<(), String>`"
)]
pub trait Truth {
    fn or_say(self, message: &str) -> Option<String>;
}

#[diagnostic::do_not_recommend]
impl Truth for bool {
    fn or_say(self, message: &str) -> Option<String> {
        (!self).then(|| message.to_owned())
    }
}

#[diagnostic::on_unimplemented(
    message = "a validation without a message returns `Result<(), String>`",
    label = "the error is the message",
    note = "to return `bool`, give the message in the attribute: `#[validation(\"message\")]`"
)]
pub trait Complaint {
    fn complaint(self) -> Option<String>;
}

#[diagnostic::do_not_recommend]
impl<E: Display> Complaint for Result<(), E> {
    fn complaint(self) -> Option<String> {
        self.err().map(|error| error.to_string())
    }
}

/// Runs one validation. A panic becomes its notice, so that the others still run.
pub fn validate(
    method: &str,
    subjects: &[&str],
    complaint: &dyn Fn() -> Option<String>,
    notices: &mut Notices,
) {
    let complaint = catch_unwind(AssertUnwindSafe(complaint)).unwrap_or_else(|panic| {
        let text = panic_message(&*panic).unwrap_or_default();
        Some(format!("the validation `{method}` panicked: {text}"))
    });
    if let Some(message) = complaint {
        let subjects = subjects.iter().map(|&subject| subject.to_owned()).collect();
        notices.push(Notice { subjects, message });
    }
}
