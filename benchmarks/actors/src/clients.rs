//! The computations that both libraries run. A state is a struct, and `step` its update.

pub const WIDTH: usize = 256;

/// What a sink saw. Two runs did the same work if these are equal, to the bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub total: f64,
}

/// A rule that turns one number into another.
pub trait Rule: Send + Sync + 'static {
    fn next(&self, output: f64, input: f64) -> f64;
}

pub struct Gain(pub f64);

impl Rule for Gain {
    fn next(&self, _: f64, input: f64) -> f64 {
        self.0 * input
    }
}

pub struct Integral;

impl Rule for Integral {
    fn next(&self, output: f64, input: f64) -> f64 {
        output + 0.2 * input
    }
}

pub struct FirstOrder;

impl Rule for FirstOrder {
    fn next(&self, output: f64, input: f64) -> f64 {
        output + 0.1 * (input - output)
    }
}

pub struct Filter<R> {
    pub rule: R,
    pub input: f64,
    pub output: f64,
}

impl<R: Rule> Filter<R> {
    pub fn new(rule: R) -> Self {
        Self { rule, input: 0.0, output: 0.0 }
    }

    pub fn step(&mut self) {
        self.output = self.rule.next(self.output, self.input);
    }
}

pub fn gains() -> impl Iterator<Item = Filter<Gain>> {
    (1..=8).map(|stage| Filter::new(Gain(1.0 + f64::from(stage) / 100.0)))
}

/// A sawtooth of limited length.
pub struct Source<T> {
    pub left: u64,
    pub output: T,
}

impl Source<f64> {
    pub fn step(&mut self) {
        self.left -= 1;
        self.output = (self.left % 1024) as f64;
    }
}

impl Source<Vec<f64>> {
    pub fn step(&mut self) {
        self.left -= 1;
        self.output.resize(WIDTH, 1.0);
        self.output[self.left as usize % WIDTH] = (self.left % 1000) as f64;
    }
}

#[derive(Default)]
pub struct Difference {
    pub reference: f64,
    pub measured: f64,
    pub output: f64,
}

impl Difference {
    pub fn step(&mut self) {
        self.output = self.reference - self.measured;
    }
}

/// Product number `N` of four.
pub struct Product<const N: usize> {
    matrix: Vec<f64>,
    pub output: Vec<f64>,
}

impl<const N: usize> Product<N> {
    pub fn new() -> Self {
        let matrix = (0..WIDTH * WIDTH).map(|index| ((index + N) % 17) as f64 / 7.0).collect();
        Self { matrix, output: vec![0.0; WIDTH] }
    }

    // Not inlined, so that both libraries run the same instructions.
    #[inline(never)]
    pub fn multiply(&mut self, input: &[f64]) {
        for (output, row) in self.output.iter_mut().zip(self.matrix.chunks_exact(WIDTH)) {
            let mut sums = [0.0; 8];
            for (a, b) in row.as_chunks::<8>().0.iter().zip(input.as_chunks::<8>().0) {
                (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
            }
            *output = sums.iter().sum();
        }
    }
}

/// Adds up `N` inputs. It keeps them apart until the update, since the peer reads in any order.
pub struct Sink<const N: usize> {
    pub inputs: [f64; N],
    pub tally: Tally,
    limit: u64,
}

impl<const N: usize> Sink<N> {
    /// Counts no more than `limit` steps: how many follow the end of a loop varies in the peer.
    pub fn new(limit: u64) -> Self {
        Self { inputs: [0.0; N], tally: Tally::default(), limit }
    }

    pub fn step(&mut self) {
        if self.tally.count < self.limit {
            self.tally.count += 1;
            self.tally.total += self.inputs.iter().sum::<f64>();
        }
    }
}
