//! Where a body is seen, given that light takes time.

use crate::body::Body;
use crate::error::Result;
use crate::motion::Motion;
use crate::track::Track;
use crate::vector::Vector;

/// In km/s.
pub(crate) const LIGHT_SPEED: f64 = 299_792.458;

/// Which way a signal goes between an observer and a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Signal {
    Received,
    Sent,
}

impl Signal {
    /// The sign of the target's time less the observer's.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Received => -1.0,
            Self::Sent => 1.0,
        }
    }

    /// Where the target is as the signal leaves or reaches it. `observer` and the track are barycentric.
    pub(crate) fn far_end(self, observer: Vector, target: &Track, time: f64) -> Result<Motion> {
        let (mut offset, mut motion) = (0.0, target.at(time)?);
        // What is known of the target at `time` itself runs out too.
        let tempo = motion.tempo;
        // Each pass gains four digits, and a time has no more than a tenth of a microsecond.
        for _ in 0..10 {
            let better = self.sign() * (motion.position - observer).length() / LIGHT_SPEED;
            if (better - offset).abs() < 1e-4 {
                motion.position = motion.position + motion.velocity * (better - offset);
                break;
            }
            (offset, motion) = (better, target.at(time + better)?);
        }
        Ok(Motion { tempo: motion.tempo.and(tempo), ..motion })
    }
}

/// The line from an observer to a target, at the observer's times.
pub(crate) enum Line {
    Instant(Track),
    Delayed { observer: Track, target: Box<Track>, signal: Signal, is_apparent: bool },
}

impl Line {
    pub(crate) fn new(
        observer: &Body,
        target: &Body,
        signal: Option<Signal>,
        is_apparent: bool,
    ) -> Result<Self> {
        let instant = Track::new(target, observer)?;
        Ok(signal.map_or(Self::Instant(instant), |signal| Self::Delayed {
            observer: Track::barycentric(observer),
            target: Box::new(Track::barycentric(target)),
            signal,
            is_apparent,
        }))
    }

    pub(crate) fn at(&self, time: f64) -> Result<Motion> {
        let (observer, target, signal, is_apparent) = match self {
            Self::Instant(track) => return Ok(track.at(time)?.paced()),
            Self::Delayed { observer, target, signal, is_apparent } => {
                (observer.at(time)?, target, *signal, *is_apparent)
            }
        };
        let target = signal.far_end(observer.position, target, time)?;
        let mut line = target - observer;

        // The light time changes, so the target's clock runs at another rate than the observer's.
        let toward = line.position.unit() * (signal.sign() / LIGHT_SPEED);
        let stretch = toward.dot(line.velocity) / (1.0 - toward.dot(target.velocity));
        line.velocity = line.velocity + target.velocity * stretch;
        if is_apparent {
            let shift = |seconds: f64| {
                let position = line.position + line.velocity * seconds;
                let velocity = observer.velocity + observer.acceleration * seconds;
                aberration(position, velocity * -signal.sign())
            };
            let (shift, rate) = (shift(0.0), (shift(1.0) - shift(-1.0)) * 0.5);
            (line.position, line.velocity) = (line.position + shift, line.velocity + rate);
        }
        Ok(line.paced())
    }
}

/// How far an observer's own velocity seems to move what it sees.
fn aberration(position: Vector, velocity: Vector) -> Vector {
    let sideways = velocity.across(position.unit()) * LIGHT_SPEED.recip();
    let sine_squared = sideways.squared();
    sideways * position.length() - position * (sine_squared / (1.0 + (1.0 - sine_squared).sqrt()))
}
