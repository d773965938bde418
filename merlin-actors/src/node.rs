//! One actor's loop, compiled for its client and periods.

use std::any::Any;

use crate::client::ports::{Inputs, Outputs};
use crate::client::{Clock, Periods};
use crate::layout::{Progress, Wiring};
use crate::ring::{AnyRing, AnySample, Around, Downstream, Upstream};
use crate::{ClientError, Step, Update};

/// An order to do an actor's work for the steps before `until`, whose inputs are all there.
pub(crate) struct Job<'a> {
    pub wiring: &'a Wiring,
    pub progress: &'a mut Progress,
    pub clock: &'a Clock,
    pub until: u64,
}

/// A client and its periods, with their types erased.
pub(crate) trait Node: Send {
    fn run(&mut self, job: Job, rings: &mut [Box<dyn AnyRing>]) -> Result<(), ClientError>;
    fn run_shared(&mut self, job: Job, rings: &[Box<dyn AnyRing>]) -> Result<(), ClientError>;
    fn remaining(&self) -> Option<u64>;
    fn initial(&self, port: usize) -> Option<AnySample>;
    fn client(&self) -> &dyn Any;
    fn client_mut(&mut self) -> &mut dyn Any;
    /// A node like this one around another client of the same type.
    fn with_client(&self, client: Box<dyn Any>) -> Box<dyn Node>;
}

// A cache line pair of its own, so that actors on different threads do not contend for one.
#[repr(align(128))]
pub(crate) struct Runner<C, const IN: u64, const OUT: u64>(pub C);

impl<C: Update, const IN: u64, const OUT: u64> Runner<C, IN, OUT> {
    #[inline(always)]
    fn work<'a>(
        &mut self,
        Job { wiring, progress, clock, until }: Job<'a>,
        upstream: impl Upstream<'a>,
        downstream: impl Downstream<'a>,
    ) -> Result<(), ClientError> {
        let client = &mut self.0;
        let periods = Periods { input: IN, output: OUT };
        let read = C::Inputs::reader(upstream, &wiring.taps);
        let mut write = C::Outputs::writer(downstream);

        let mut number = progress.next;
        while number < until {
            let step = Step { number, periods, clock: *clock };
            if IN <= OUT || number.is_multiple_of(IN) {
                read(client, number / IN);
                client.update(step)?;
            } else {
                client.interpolate(step);
            }
            // A decimator's ring alternates the samples of plain links, taken as a period starts,
            // with those of bootstrapped links, taken as it ends.
            if !periods.decimates() {
                write(client, number / OUT);
            } else if number.is_multiple_of(OUT) {
                write(client, number / OUT * 2);
            } else if wiring.bootstraps && number % OUT == OUT - periods.shorter() {
                write(client, number / OUT * 2 + 1);
            }
            number += periods.shorter();
            // Kept up to date so that a panic can be placed.
            progress.next = number;
        }

        let promised = progress.end;
        progress.supply(periods);
        progress.promise(client.remaining(), IN, !wiring.taps.is_empty());
        if progress.end < promised {
            return Err(BROKEN_PROMISE.into());
        }
        Ok(())
    }
}

const BROKEN_PROMISE: &str = "`remaining` promised more updates than it now allows; a client that \
                              may end at any time must answer `Some(1)` until it does";

impl<C: Update, const IN: u64, const OUT: u64> Node for Runner<C, IN, OUT> {
    fn run(&mut self, job: Job, rings: &mut [Box<dyn AnyRing>]) -> Result<(), ClientError> {
        let own = &job.wiring.rings;
        let (rings, after) = rings.split_at_mut(own.end);
        let (before, rings) = rings.split_at_mut(own.start);
        self.work(job, Around { before, after, first_after: own.end }, rings.iter_mut())
    }

    fn run_shared(&mut self, job: Job, rings: &[Box<dyn AnyRing>]) -> Result<(), ClientError> {
        let own = rings[job.wiring.rings.clone()].iter();
        self.work(job, rings, own)
    }

    fn remaining(&self) -> Option<u64> {
        self.0.remaining()
    }

    fn initial(&self, port: usize) -> Option<AnySample> {
        C::Outputs::initial(&self.0, port)
    }

    fn client(&self) -> &dyn Any {
        &self.0
    }

    fn client_mut(&mut self) -> &mut dyn Any {
        &mut self.0
    }

    fn with_client(&self, client: Box<dyn Any>) -> Box<dyn Node> {
        Box::new(Self(*client.downcast().expect("the client is a copy of this node's")))
    }
}
