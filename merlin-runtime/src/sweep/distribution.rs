//! The distributions from which numbers are drawn.

use merlin_core::random::generator::{Draws, Stream};
use merlin_core::value::Value;

use super::quantity::Kind;
use super::spec::Draw;

/// A wider lognormal would overflow.
const MAX_SIGMA: f64 = 10.0;

/// Limits must let through one draw in a hundred of this many, so that drawing again soon ends.
const TRIAL_DRAWS: usize = 10_000;

pub(super) struct Distribution {
    law: Law,
    kind: Kind,
    /// A draw outside these is made again.
    limits: [f64; 2],
}

enum Law {
    Uniform { low: f64, high: f64 },
    Normal { mean: f64, deviation: f64 },
    Lognormal { median: f64, sigma: f64 },
    Triangular { low: f64, mode: f64, high: f64 },
    Exponential { mean: f64 },
}

impl Distribution {
    pub(super) fn new(
        draw: &Draw,
        within: Option<&[Value; 2]>,
        kind: Kind,
    ) -> Result<Self, String> {
        let limit = |side: usize, open: f64| match within.map(|limits| &limits[side]) {
            None | Some(Value::Null) => Ok(open),
            Some(written) => kind.number(written),
        };
        let law = Law::new(draw, kind)?;
        let distribution = Self { law, kind, limits: [limit(0, f64::MIN)?, limit(1, f64::MAX)?] };
        let mut stream = Stream::new(0);
        let trials = (0..TRIAL_DRAWS).filter_map(|_| distribution.attempt(&mut stream));
        if trials.take(TRIAL_DRAWS / 100).count() < TRIAL_DRAWS / 100 {
            return Err("less than 1% of the distribution lies `within` its limits".into());
        }
        Ok(distribution)
    }

    pub(super) fn draw(&self, stream: &mut Stream) -> Value {
        loop {
            if let Some(value) = self.attempt(stream) {
                return value;
            }
        }
    }

    fn attempt(&self, stream: &mut Stream) -> Option<Value> {
        let ([low, high], value) = (self.limits, self.kind.nearest(self.law.draw(stream)));
        (low..=high).contains(&value.as_f64()?).then_some(value)
    }
}

impl Law {
    fn new(draw: &Draw, kind: Kind) -> Result<Self, String> {
        let number = |written| kind.number(written);
        let law = match draw {
            Draw::Uniform { low, high } => Self::Uniform { low: number(low)?, high: number(high)? },
            Draw::Normal { mean, deviation } => {
                Self::Normal { mean: number(mean)?, deviation: number(deviation)? }
            }
            Draw::Lognormal { median, sigma } => {
                Self::Lognormal { median: number(median)?, sigma: *sigma }
            }
            Draw::Triangular { low, mode, high } => {
                Self::Triangular { low: number(low)?, mode: number(mode)?, high: number(high)? }
            }
            Draw::Exponential { mean } => Self::Exponential { mean: number(mean)? },
            Draw::Choice { .. } => return Err("`within` does not apply to a `choice`".into()),
        };
        Err(match law {
            Self::Uniform { low, high } if low > high => "`low` is above `high`".into(),
            // Rounding would give the two ends half the chance of the numbers between them.
            Self::Uniform { low, high } if kind == Kind::Int => {
                if low.ceil() <= high.floor() {
                    return Ok(Self::Uniform { low: low.ceil() - 0.5, high: high.floor() + 0.5 });
                }
                "no whole number lies from `low` to `high`".into()
            }
            Self::Normal { deviation, .. } if deviation < 0.0 => "`deviation` is negative".into(),
            Self::Lognormal { median, .. } if median <= 0.0 => "`median` must be positive".into(),
            Self::Lognormal { sigma, .. } if !(0.0..=MAX_SIGMA).contains(&sigma) => {
                format!("`sigma` must be from 0 to {MAX_SIGMA}")
            }
            Self::Triangular { low, mode, high } if !(low..=high).contains(&mode) => {
                "`mode` must be from `low` to `high`".into()
            }
            Self::Exponential { mean } if mean < 0.0 => "`mean` is negative".into(),
            sound => return Ok(sound),
        })
    }

    fn draw(&self, stream: &mut Stream) -> f64 {
        match *self {
            Self::Uniform { low, high } => low + (high - low) * stream.fraction(),
            Self::Normal { mean, deviation } => mean + deviation * stream.normal(),
            Self::Lognormal { median, sigma } => median * stream.lognormal(sigma),
            Self::Triangular { low, mode, high } => {
                let along = (high - low) * stream.fraction();
                if along < mode - low {
                    low + (along * (mode - low)).sqrt()
                } else {
                    high - ((high - low - along) * (high - mode)).sqrt()
                }
            }
            Self::Exponential { mean } => mean * stream.exponential(),
        }
    }
}
