//! Takes a run's results to a sink on a second thread.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{Scope, ScopedJoinHandle};
use std::{io, mem, panic};

use merlin_engine::stream::{Chunk, Record};

use crate::Results;
use crate::output::{Parcel, Sink};

/// How many parcels may wait for a slow sink before the engine does.
const PARCELS_IN_FLIGHT: usize = 8;

pub(super) struct Courier<'a> {
    parcel: Parcel,
    to_sink: SyncSender<Parcel>,
    /// Parcels come back, because freeing what another thread allocated is slow.
    delivered: Receiver<Parcel>,
    writer: ScopedJoinHandle<'a, io::Result<()>>,
    /// These get all that the sink does.
    keep: Option<&'a mut Results>,
}

impl<'a> Courier<'a> {
    pub(super) fn start(
        scope: &'a Scope<'a, '_>,
        sink: &'a mut dyn Sink,
        keep: Option<&'a mut Results>,
    ) -> Self {
        let (to_sink, parcels) = mpsc::sync_channel::<Parcel>(PARCELS_IN_FLIGHT);
        let (to_engine, delivered) = mpsc::channel();
        let parcel = Parcel::new(sink.reads_values());
        let writer = scope.spawn(move || {
            for mut parcel in parcels {
                parcel.deliver(sink)?;
                _ = to_engine.send(parcel);
            }
            Ok(())
        });
        Self { parcel, to_sink, delivered, writer, keep }
    }

    pub(super) fn pack(&mut self, records: impl Iterator<Item = Record>) {
        let packed = records.inspect(|record| self.parcel.pack(record));
        match &mut self.keep {
            Some(results) => results.absorb_records(packed),
            None => packed.for_each(drop),
        }
    }

    /// It breaks if the sink has stopped with an error, which [`finish`](Self::finish) then gives.
    pub(super) fn send_if_full(&mut self, chunks: Vec<Chunk>) -> ControlFlow<()> {
        self.parcel.chunks = chunks;
        if !self.parcel.is_full() {
            return ControlFlow::Continue(());
        }
        let mut next = self.delivered.try_recv().unwrap_or_else(|_| self.parcel.another());
        let chunks = mem::take(&mut next.chunks);
        if let Some(results) = &mut self.keep {
            results.absorb_chunks(chunks);
        }
        match self.to_sink.send(mem::replace(&mut self.parcel, next)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }

    /// Sends the rest, and waits until the sink has taken it.
    pub(super) fn finish(mut self, chunks: Vec<Chunk>) -> io::Result<()> {
        self.parcel.chunks = chunks;
        _ = self.to_sink.send(self.parcel);
        drop(self.to_sink);
        for parcel in self.delivered {
            if let Some(results) = &mut self.keep {
                results.absorb_chunks(parcel.chunks);
            }
        }
        self.writer.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    }
}
