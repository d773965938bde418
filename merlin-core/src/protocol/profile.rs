use std::any::Any;
use std::mem;

use crate::time::Duration;
use crate::value::{AnyValue, DecodeError, Encoder, Schema, Shape, Value, ValueMapper};

/// A resource as results list it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResourceType {
    /// Its name, subsystem included.
    pub name: String,
    /// What its segments hold.
    pub schema: Schema,
    /// How it moves within a segment.
    pub kind: ProfileKind,
}

/// Aerie's two kinds of profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProfileKind {
    /// Each segment holds a value.
    Discrete,
    /// Each segment holds a [`Linear`].
    Real,
}

/// A segment of a real profile.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Linear {
    /// The value where the segment starts.
    pub initial: f64,
    /// The change per second.
    pub rate: f64,
}

impl Linear {
    /// The value this long into the segment.
    pub fn after(self, elapsed: Duration) -> f64 {
        self.initial + self.rate * elapsed.as_secs_f64()
    }
}

impl ValueMapper for Linear {
    fn schema() -> Schema {
        Shape::Struct(["initial", "rate"].map(|name| (name.into(), Shape::Real.into())).into())
            .into()
    }

    #[inline]
    fn encode(&self, out: &mut dyn Encoder) {
        out.begin_struct();
        out.field("initial");
        out.real(self.initial);
        out.field("rate");
        out.real(self.rate);
        out.end_struct();
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        let field = |name| f64::decode(value.get(name).unwrap_or(&Value::Null));
        Ok(Self { initial: field("initial")?, rate: field("rate")? })
    }
}

/// Turns a node's values into the segments of a profile, each given as its start and its content.
pub(crate) trait Sampler: Clone + 'static {
    /// What the node holds.
    type Input: 'static;
    /// What a segment holds.
    type Sample: ValueMapper;
    /// [`ProfileKind::Real`] if and only if `Sample` is [`Linear`].
    const KIND: ProfileKind;

    /// Sees the value at the end of an instant in which it may have changed, the first included.
    /// Segments may be held back, but must come out in order with no two at one instant.
    fn sample(
        &mut self,
        now: Duration,
        input: &Self::Input,
        segments: &mut Vec<(Duration, Self::Sample)>,
    );

    /// Gives whatever was held back, as the profile ends.
    fn close(&mut self, end: Duration, segments: &mut Vec<(Duration, Self::Sample)>) {
        let _ = (end, segments);
    }
}

/// Starts a segment whenever a discrete value differs from the last.
#[derive(Clone)]
pub(crate) struct Steps<T>(Option<T>);

impl<T> Default for Steps<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: ValueMapper + PartialEq> Sampler for Steps<T> {
    type Input = T;
    type Sample = T;
    const KIND: ProfileKind = ProfileKind::Discrete;

    #[inline]
    fn sample(&mut self, now: Duration, input: &T, segments: &mut Vec<(Duration, T)>) {
        match &mut self.0 {
            Some(last) if last == input => return,
            Some(last) => last.clone_from(input),
            None => self.0 = Some(input.clone()),
        }
        segments.push((now, input.clone()));
    }
}

/// Makes one resource's profile, and holds the segments made so far.
pub trait Recorder {
    /// Sees the value at the end of an instant in which it may have changed, the first included.
    /// Gives the [weight](weigh) of the new segments.
    fn sample(&mut self, now: Duration, value: &dyn AnyValue) -> Result<usize, NotFinite>;

    /// Ends the profile, adding any segments that were held back.
    fn close(&mut self, end: Duration) -> Result<usize, NotFinite>;

    /// Hands over the segments made since the last call.
    fn take(&mut self) -> Box<dyn Segments>;

    /// A recorder that would go on from here, holding no segments.
    fn fork(&self) -> Box<dyn Recorder>;
}

/// Consecutive segments of one profile. It downcasts through [`Any`] to `Vec<(Duration, T)>`.
#[expect(clippy::len_without_is_empty, reason = "drivers only index")]
pub trait Segments: Any + Send {
    /// How many there are.
    fn len(&self) -> usize;

    /// Where one starts, and what it holds.
    fn segment(&self, index: usize) -> (Duration, &dyn AnyValue);

    /// Keeps only the first `len`.
    fn truncate(&mut self, len: usize);

    /// Adds later segments of the same profile.
    fn append(&mut self, later: Box<dyn Segments>);
}

impl<T: ValueMapper> Segments for Vec<(Duration, T)> {
    fn len(&self) -> usize {
        self.len()
    }

    fn segment(&self, index: usize) -> (Duration, &dyn AnyValue) {
        (self[index].0, &self[index].1)
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }

    fn append(&mut self, later: Box<dyn Segments>) {
        let later: Box<dyn Any> = later;
        self.append(&mut later.downcast().expect("a profile holds one type"));
    }
}

pub(crate) struct Track<S: Sampler> {
    sampler: S,
    segments: Vec<(Duration, S::Sample)>,
}

impl<S: Sampler> Track<S> {
    pub(crate) fn boxed(sampler: S) -> Box<dyn Recorder> {
        Box::new(Self { sampler, segments: Vec::new() })
    }

    /// Drops the new segments if any is unfit, so that partial results can still be written.
    #[inline]
    fn check_from(&mut self, first: usize) -> Result<usize, NotFinite> {
        let mut weight = 0;
        for index in first..self.segments.len() {
            weight +=
                weigh(&self.segments[index].1).inspect_err(|_| self.segments.truncate(first))?;
        }
        Ok(weight)
    }
}

impl<S: Sampler> Recorder for Track<S> {
    fn sample(&mut self, now: Duration, value: &dyn AnyValue) -> Result<usize, NotFinite> {
        let input = (value as &dyn Any).downcast_ref().expect("a recorder is given its own node");
        let first = self.segments.len();
        self.sampler.sample(now, input, &mut self.segments);
        self.check_from(first)
    }

    fn close(&mut self, end: Duration) -> Result<usize, NotFinite> {
        let first = self.segments.len();
        self.sampler.close(end, &mut self.segments);
        self.check_from(first)
    }

    fn take(&mut self) -> Box<dyn Segments> {
        Box::new(mem::take(&mut self.segments))
    }

    fn fork(&self) -> Box<dyn Recorder> {
        Self::boxed(self.sampler.clone())
    }
}

/// A NaN or an infinity, which no results file can hold.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0} is not a finite number")]
pub struct NotFinite(pub f64);

/// Checks that a value can be recorded, and gives its rough size in words, at least 1.
#[inline]
pub fn weigh<T: AnyValue + ?Sized>(value: &T) -> Result<usize, NotFinite> {
    let mut scale = Scale { words: 0, unfit: None };
    value.encode_any(&mut scale);
    scale.unfit.map_or(Ok(scale.words), Err)
}

struct Scale {
    words: usize,
    unfit: Option<NotFinite>,
}

macro_rules! weights {
    ($($method:ident($($argument:ty)?) = $words:literal;)*) => {$(
        #[inline]
        fn $method(&mut self $(, _: $argument)?) {
            self.words += $words;
        }
    )*};
}

impl Encoder for Scale {
    weights! {
        null() = 1;
        bool(bool) = 1;
        int(i128) = 1;
        begin_list() = 1;
        end_list() = 0;
        begin_struct() = 1;
        field(&str) = 0;
        end_struct() = 0;
    }

    #[inline]
    fn real(&mut self, value: f64) {
        self.words += 1;
        if !value.is_finite() {
            self.unfit = Some(NotFinite(value));
        }
    }

    #[inline]
    fn string(&mut self, value: &str) {
        self.words += 1 + value.len() / size_of::<usize>();
    }
}
