//! What takes a run's results as they are made.

use std::io;

use merlin_engine::stream::{self, Ending};

/// Some results whose records hold their values as JSON.
pub(crate) type Batch<'a> = stream::Batch<&'a [u8]>;

pub(crate) type Record<'a> = stream::Record<&'a [u8]>;

/// Takes a run's results, on a thread of its own.
pub(crate) trait Sink: Send {
    /// It is called at least once.
    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()>;

    /// Spans that have not ended by now are unfinished.
    fn finish(&mut self, ending: Ending) -> io::Result<()>;

    /// Whether it reads the values in records. If no sink does, they are left empty.
    fn reads_values(&self) -> bool {
        true
    }
}

/// Several sinks take the same results.
impl Sink for Vec<&mut dyn Sink> {
    fn write(&mut self, batch: &Batch<'_>) -> io::Result<()> {
        self.iter_mut().try_for_each(|sink| sink.write(batch))
    }

    fn finish(&mut self, ending: Ending) -> io::Result<()> {
        self.iter_mut().try_for_each(|sink| sink.finish(ending))
    }

    fn reads_values(&self) -> bool {
        self.iter().any(|sink| sink.reads_values())
    }
}
