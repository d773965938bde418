//! Catches a panic in a model's code with its place, and without printing it.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use merlin_core::protocol::panic_message;

use crate::fault::SourceLocation;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static SOURCE: Cell<Option<SourceLocation>> = const { Cell::new(None) };
}

/// A panic that was caught.
pub struct Panic {
    pub(crate) payload: Box<dyn Any + Send>,
    pub(crate) source: Option<SourceLocation>,
}

impl Panic {
    /// What it said.
    pub fn message(&self) -> String {
        panic_message(&*self.payload).unwrap_or("the model panicked").into()
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message())?;
        self.source.iter().try_for_each(|source| write!(formatter, " (at {source})"))
    }
}

/// Runs model code. Whatever it left half done is only ever read to describe the failure.
pub fn catch<T>(run: impl FnOnce() -> T) -> Result<T, Panic> {
    // Only a hook learns the place. Panics outside a simulation go to the hook that was there, and
    // so do those that will abort, or whose backtrace the user asked for.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let outer = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            SOURCE.set(info.location().map(Into::into));
            if !CATCHING.get()
                || cfg!(panic = "abort")
                || std::env::var_os("RUST_BACKTRACE").is_some_and(|on| on != "0")
            {
                outer(info);
            }
        }));
    });

    let was = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    CATCHING.set(was);
    result.map_err(|payload| Panic { payload, source: SOURCE.take() })
}
