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
    /// Each segment follows a polynomial. Files hold it as one [`Linear`] or more.
    Real,
}

/// A straight segment of a real profile.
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

/// A [`Recorder`] of a node whose type is known.
pub(crate) trait Sampler: 'static {
    /// What the node holds.
    type Input: 'static;
    /// What a file's segment holds.
    type Sample: ValueMapper;
    /// [`ProfileKind::Real`] if and only if `Sample` is [`Linear`].
    const KIND: ProfileKind;

    fn sample(&mut self, now: Duration, input: &Self::Input) -> Result<usize, NotFinite>;

    fn close(&mut self, _end: Duration) -> Result<usize, NotFinite> {
        Ok(0)
    }

    fn take(&mut self) -> Box<dyn Segments>;

    fn fork(&self) -> Self;
}

/// Starts a segment whenever a discrete value differs from the last.
pub(crate) struct Steps<T> {
    last: Option<T>,
    segments: Vec<(Duration, T)>,
}

impl<T> Default for Steps<T> {
    fn default() -> Self {
        Self { last: None, segments: Vec::new() }
    }
}

impl<T: ValueMapper + PartialEq> Sampler for Steps<T> {
    type Input = T;
    type Sample = T;
    const KIND: ProfileKind = ProfileKind::Discrete;

    #[inline]
    fn sample(&mut self, now: Duration, input: &T) -> Result<usize, NotFinite> {
        match &mut self.last {
            Some(last) if last == input => return Ok(0),
            Some(last) => last.clone_from(input),
            None => self.last = Some(input.clone()),
        }
        let weight = weigh(input)?;
        self.segments.push((now, input.clone()));
        Ok(weight)
    }

    fn take(&mut self) -> Box<dyn Segments> {
        Box::new(mem::take(&mut self.segments))
    }

    fn fork(&self) -> Self {
        Self { last: self.last.clone(), segments: Vec::new() }
    }
}

/// Makes one resource's profile, and holds the segments made so far.
pub trait Recorder {
    /// Sees the value at the end of an instant in which it may have changed, the first included.
    /// Gives the [weight](weigh) of the new segment. An unfit value is not kept, so partial results
    /// can still be written.
    fn sample(&mut self, now: Duration, value: &dyn AnyValue) -> Result<usize, NotFinite>;

    /// Ends the profile, and checks that its last segment stayed fit until then. The weight is above
    /// zero if there is an [end](Segments::end) to take.
    fn close(&mut self, end: Duration) -> Result<usize, NotFinite>;

    /// Hands over the segments made since the last call.
    fn take(&mut self) -> Box<dyn Segments>;

    /// A recorder that would go on from here, holding no segments.
    fn fork(&self) -> Box<dyn Recorder>;

    /// What reads a value as a segment's type.
    fn decoder(&self) -> Decoder;
}

/// Reads a value as some type, whose identity it hides.
pub type Decoder = fn(&Value) -> Result<Box<dyn AnyValue>, DecodeError>;

/// Consecutive segments of one profile.
///
/// Those of a discrete resource downcast through [`Any`] to `Vec<(Duration, T)>`. Those of a real
/// one hold the very curves that tasks read. [`Chords`] turns them into lines for a file.
#[expect(clippy::len_without_is_empty, reason = "drivers only index")]
pub trait Segments: Any + Send {
    /// How many there are.
    fn len(&self) -> usize;

    /// Where one starts, and its value there. For a real resource, that is a [`Linear`] with the rate.
    fn segment(&self, index: usize) -> (Duration, &dyn AnyValue);

    /// Keeps only the first `len`.
    fn truncate(&mut self, len: usize);

    /// Adds later segments of the same profile.
    fn append(&mut self, later: Box<dyn Segments>);

    /// A copy of them all.
    fn copied(&self) -> Box<dyn Segments>;

    /// A copy of the last one alone.
    fn last_alone(&self) -> Box<dyn Segments>;

    /// One segment's content as a saved state keeps it. That of a real resource is a list of its
    /// polynomial's epoch in microseconds and its coefficients.
    fn saved(&self, index: usize) -> Value;

    /// A copy that begins with some [saved](Self::saved) segments, each given with its start.
    fn preceded_by(&self, saved: &[(Duration, Value)]) -> Result<Box<dyn Segments>, DecodeError>;

    /// Whether the resource holds a [`Duration`], which a real profile counts in seconds.
    fn holds_durations(&self) -> bool;

    /// Where the profile ends, if it has just ended on a curve. Such a batch may hold no segments.
    fn end(&self) -> Option<Duration> {
        None
    }

    /// For a real resource, what makes lines of these segments and those that follow.
    fn chords(&self) -> Option<Box<dyn Chords>> {
        None
    }
}

/// Turns a real profile into the lines that files hold, each given with its start.
///
/// A curve is cut at its extremes and wherever its tolerance asks. Each cut follows from the curve
/// before it, so the end of the results shortens the last line and changes no other.
pub trait Chords: Send {
    /// Takes the next segments. The lines of a curve come once it is known where the curve ends.
    fn feed(&mut self, segments: &dyn Segments, lines: &mut Vec<(Duration, Linear)>);

    /// Gives what was held back, as the profile ends.
    fn close(&mut self, end: Duration, lines: &mut Vec<(Duration, Linear)>);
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

    fn copied(&self) -> Box<dyn Segments> {
        Box::new(self.clone())
    }

    fn last_alone(&self) -> Box<dyn Segments> {
        Box::new(Vec::from_iter(self.last().cloned()))
    }

    fn saved(&self, index: usize) -> Value {
        Value::snapshot(&self[index].1)
    }

    fn preceded_by(&self, saved: &[(Duration, Value)]) -> Result<Box<dyn Segments>, DecodeError> {
        let earlier = saved.iter().map(|(start, value)| Ok((*start, T::decode(value)?)));
        let mut all = earlier.collect::<Result<Self, DecodeError>>()?;
        all.extend_from_slice(self);
        Ok(Box::new(all))
    }

    fn holds_durations(&self) -> bool {
        T::schema().shape == Shape::Duration
    }
}

/// Hides the types of a [`Sampler`].
pub(crate) struct Track<S>(S);

impl<S: Sampler> Track<S> {
    pub(crate) fn boxed(sampler: S) -> Box<dyn Recorder> {
        Box::new(Self(sampler))
    }
}

impl<S: Sampler> Recorder for Track<S> {
    fn sample(&mut self, now: Duration, value: &dyn AnyValue) -> Result<usize, NotFinite> {
        let input = (value as &dyn Any).downcast_ref().expect("a recorder is given its own node");
        self.0.sample(now, input)
    }

    fn close(&mut self, end: Duration) -> Result<usize, NotFinite> {
        self.0.close(end)
    }

    fn take(&mut self) -> Box<dyn Segments> {
        self.0.take()
    }

    fn fork(&self) -> Box<dyn Recorder> {
        Self::boxed(self.0.fork())
    }

    fn decoder(&self) -> Decoder {
        |value| Ok(Box::new(S::Sample::decode(value)?))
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
