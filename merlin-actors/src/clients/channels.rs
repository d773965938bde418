use std::fmt::Debug;

use merlin_core::value::ValueMapper;

use crate::ClientError;

/// A payload that is a row of numbers.
#[diagnostic::on_unimplemented(
    message = "this stock client cannot compute with `{Self}`",
    note = "it takes `f64`, `[f64; N]` or `Vec<f64>`"
)]
pub trait Channels: ValueMapper + Debug + Default + Sync {
    /// The numbers.
    fn channels(&self) -> &[f64];

    /// The numbers. A payload that has none yet, and can grow, first gets `width` zeros.
    fn channels_mut(&mut self, width: usize) -> &mut [f64];
}

impl Channels for f64 {
    #[inline]
    fn channels(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline]
    fn channels_mut(&mut self, _: usize) -> &mut [f64] {
        std::slice::from_mut(self)
    }
}

impl<const N: usize> Channels for [f64; N]
where
    Self: Default,
{
    #[inline]
    fn channels(&self) -> &[f64] {
        self
    }

    #[inline]
    fn channels_mut(&mut self, _: usize) -> &mut [f64] {
        self
    }
}

impl Channels for Vec<f64> {
    #[inline]
    fn channels(&self) -> &[f64] {
        self
    }

    #[inline]
    fn channels_mut(&mut self, width: usize) -> &mut [f64] {
        if self.is_empty() {
            self.resize(width, 0.0);
        }
        self
    }
}

/// The sample, unless its width is still unknown.
pub(super) fn if_sized<T: Channels>(sample: &T) -> Option<&T> {
    (!sample.channels().is_empty()).then_some(sample)
}

#[inline]
pub(super) fn same_width(expected: usize, found: usize) -> Result<(), ClientError> {
    if expected == found { Ok(()) } else { Err(wrong_width(expected, found)) }
}

#[cold]
fn wrong_width(expected: usize, found: usize) -> ClientError {
    format!("expected a sample of width {expected}, found one of width {found}").into()
}

/// The channels of a client's state, which must be as many as those of `input`.
#[inline]
pub(super) fn like<'a>(
    state: &'a mut impl Channels,
    input: &impl Channels,
) -> Result<&'a mut [f64], ClientError> {
    let width = input.channels().len();
    let state = state.channels_mut(width);
    same_width(state.len(), width).map(|()| state)
}

/// Sets each channel of `state` to a function of itself and of that channel of `input`.
#[inline]
pub(super) fn combine(
    state: &mut impl Channels,
    input: &impl Channels,
    rule: impl Fn(f64, f64) -> f64,
) -> Result<(), ClientError> {
    for (state, &input) in like(state, input)?.iter_mut().zip(input.channels()) {
        *state = rule(*state, input);
    }
    Ok(())
}
