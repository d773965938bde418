//! Typed names for the actors and ports of a network.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::client::ports::{HasInput, HasOutput};
use crate::ring::AnySample;
use crate::{Signal, Update};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ActorId {
    pub network: u64,
    pub index: usize,
}

impl ActorId {
    #[track_caller]
    pub(crate) fn within(self, network: u64) -> usize {
        assert!(self.network == network, "this actor belongs to another network");
        self.index
    }
}

/// An actor of a network: a client of type `C` that reads and updates every `IN` base steps and
/// writes every `OUT`.
pub struct Actor<C, const IN: u64 = 1, const OUT: u64 = IN> {
    pub(crate) id: ActorId,
    pub(crate) client: PhantomData<fn() -> C>,
}

impl<C, const IN: u64, const OUT: u64> Clone for Actor<C, IN, OUT> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, const IN: u64, const OUT: u64> Copy for Actor<C, IN, OUT> {}

impl<C, const IN: u64, const OUT: u64> fmt::Debug for Actor<C, IN, OUT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Actor({})", self.id.index)
    }
}

impl<C: Update, const IN: u64, const OUT: u64> Actor<C, IN, OUT> {
    /// The port at which the actor reads a signal.
    pub fn input<U: Signal, Position>(self, _signal: U) -> Input<U, IN>
    where
        C::Inputs: HasInput<U, Position>,
    {
        self.port()
    }

    /// The port at which the actor writes a signal.
    pub fn output<U: Signal, Position>(self, _signal: U) -> Output<U, OUT>
    where
        C::Outputs: HasOutput<U, Position>,
    {
        Output::plain(self.id, C::Outputs::PORT)
    }
}

/// A port that reads the signal `U` every `PERIOD` base steps.
#[derive(Clone, Copy, Debug)]
pub struct Input<U, const PERIOD: u64 = 1> {
    pub(crate) actor: ActorId,
    pub(crate) port: usize,
    signal: PhantomData<U>,
}

/// What a link carries before its producer has updated.
#[derive(Clone, Debug)]
pub(crate) enum Bootstrap {
    None,
    FromClient,
    With(AnySample),
}

/// A port that writes the signal `U` every `PERIOD` base steps. Clone it to fan out.
#[derive(Clone, Debug)]
pub struct Output<U, const PERIOD: u64 = 1> {
    pub(crate) actor: ActorId,
    pub(crate) port: usize,
    pub(crate) bootstrap: Bootstrap,
    signal: PhantomData<U>,
}

impl<U: Signal, const PERIOD: u64> Output<U, PERIOD> {
    pub(crate) fn plain(actor: ActorId, port: usize) -> Self {
        Self { actor, port, bootstrap: Bootstrap::None, signal: PhantomData }
    }

    pub(crate) fn cast<V, const NEW: u64>(self) -> Output<V, NEW> {
        let Self { actor, port, bootstrap, .. } = self;
        Output { actor, port, bootstrap, signal: PhantomData }
    }

    /// Delays the signal by one of its producer's input periods, and starts it with the client's
    /// initial output. Every loop needs one such link. Other links from the port are unaffected.
    ///
    /// With indices from 0, output `n` is written just after this input:
    ///
    /// | Actor | Plain link | Bootstrapped link |
    /// |---|---|---|
    /// | Equal periods | `n` | `n - 1`; output 0 is the initial sample |
    /// | Decimating, one output per `m` inputs | `n·m` | `n·m - 1`; output 0 is the initial sample |
    /// | Upsampling, `m` outputs per input | `⌊n/m⌋` | `⌊n/m⌋ - 1`; the first `m` outputs are the initial sample |
    #[must_use]
    pub fn bootstrap(self) -> Self {
        Self { bootstrap: Bootstrap::FromClient, ..self }
    }

    /// As [`Output::bootstrap`], but starts with the given sample.
    #[must_use]
    pub fn bootstrap_with(self, initial: U::Data) -> Self {
        Self { bootstrap: Bootstrap::With(Arc::new(initial)), ..self }
    }

    /// The same samples as another signal, at no cost.
    pub fn alias<V: Signal<Data = U::Data>>(self, _signal: V) -> Output<V, PERIOD> {
        self.cast()
    }
}

/// Where a link with this signal and period can end: an [`Input`], or an [`Actor`] that has one.
#[diagnostic::on_unimplemented(message = "`{Self}` does not read `{U}`")]
pub trait Consumer<U, const PERIOD: u64, Position> {
    /// The port.
    fn port(self) -> Input<U, PERIOD>;
}

impl<U, const PERIOD: u64, const IN: u64> Consumer<U, PERIOD, ()> for Input<U, IN>
where
    (): SamePeriod<PERIOD, IN>,
{
    fn port(self) -> Input<U, PERIOD> {
        Input { actor: self.actor, port: self.port, signal: PhantomData }
    }
}

impl<C, U, Position, const PERIOD: u64, const IN: u64, const OUT: u64> Consumer<U, PERIOD, Position>
    for Actor<C, IN, OUT>
where
    C: Update<Inputs: HasInput<U, Position>>,
    (): SamePeriod<PERIOD, IN>,
{
    fn port(self) -> Input<U, PERIOD> {
        Input { actor: self.id, port: C::Inputs::PORT, signal: PhantomData }
    }
}

/// Holds if a link's two ends have the same period.
#[diagnostic::on_unimplemented(
    message = "the periods at the ends of this link differ: `{WRITTEN}` at the output and `{READ}` at the input",
    label = "this input has a period of {READ}",
    note = "`Network::resample` changes a signal's period"
)]
pub trait SamePeriod<const WRITTEN: u64, const READ: u64> {}

impl<const PERIOD: u64> SamePeriod<PERIOD, PERIOD> for () {}
