//! From dates to ephemeris time: the seconds of Barycentric Dynamical Time (TDB) since J2000.

use jiff::civil::Date;
use jiff::tz::Offset;
use merlin_core::clock::{Clock, ElapsedClock};
use merlin_core::time::Timestamp;

use crate::error::{Result, fail};
use crate::kernels::text::Value;
use crate::pool::Pool;

pub(crate) const DAY: f64 = 86_400.0;
pub(crate) const CENTURY: f64 = 36_525.0 * DAY;
/// Noon of 1 January 2000, in UTC. Atomic time was then 32 s ahead.
const NOON: Timestamp = Timestamp::constant(946_728_000, 0);
const ATOMIC_LEAD_AT_NOON: f64 = 32.0;
const LEAPS: &str = "DELTET/DELTA_AT";

/// A date as microseconds since 1970.
pub(crate) type Micros = i64;

pub(crate) fn timestamp(date: Micros) -> Timestamp {
    Timestamp::from_microsecond(date).unwrap_or(if date < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

/// The relation that a leap seconds kernel defines.
#[derive(Clone)]
pub(crate) struct TimeScale {
    /// Each date from which atomic time leads UTC by another amount, if a kernel lists them.
    leaps: Vec<(Timestamp, f64)>,
    terrestrial_lead: f64,
    /// TDB swings about terrestrial time by this many seconds, as the Earth goes round its ellipse.
    swing: f64,
    eccentricity: f64,
    mean_anomaly: [f64; 2],
}

impl TimeScale {
    /// It has the leap seconds that the mission clocks know.
    pub(crate) const STANDARD: Self = Self {
        leaps: Vec::new(),
        terrestrial_lead: 32.184,
        swing: 1.657e-3,
        eccentricity: 1.671e-2,
        mean_anomaly: [6.239_996, 1.990_968_71e-7],
    };

    pub(crate) fn new(pool: &Pool) -> Result<Self> {
        if !pool.has(LEAPS) {
            return Ok(Self::STANDARD);
        }
        let leap = |pair: &[&Value]| match pair {
            [Value::Number(lead), Value::Date(date)] => {
                let midnight = Date::strptime("%Y-%b-%d", date).ok()?.into();
                Some((Offset::UTC.to_timestamp(midnight).ok()?, *lead))
            }
            _ => None,
        };
        let leaps = pool.values(LEAPS).chunks(2).map(leap).collect::<Option<Vec<_>>>();
        let leaps = leaps.filter(|leaps| leaps.is_sorted_by_key(|leap| leap.0));
        let expected = "pairs such as `10, @1972-JAN-1`, in order of date";
        let scale = Self {
            leaps: leaps.ok_or_else(|| pool.wrong(LEAPS, expected))?,
            terrestrial_lead: pool.numbers::<1>("DELTET/DELTA_T_A")?[0],
            swing: pool.numbers::<1>("DELTET/K")?[0],
            eccentricity: pool.numbers::<1>("DELTET/EB")?[0],
            mean_anomaly: pool.numbers("DELTET/M")?,
        };
        let leads = scale.leaps.iter().map(|leap| leap.1).chain([scale.terrestrial_lead]);
        let terms = [scale.swing, scale.eccentricity, scale.mean_anomaly[1]];
        if leads.map(|lead| lead / DAY).chain(terms).any(|share| share.abs() >= 1.0) {
            fail!("the DELTET constants in {} are far too large", pool.source);
        }
        Ok(scale)
    }

    pub(crate) fn ephemeris_time(&self, date: Timestamp) -> f64 {
        let seconds = (date.as_second() - NOON.as_second()) as f64;
        let fraction = f64::from(date.subsec_nanosecond()) * 1e-9;
        let lead = self.atomic_lead(date) + self.terrestrial_lead + fraction;
        let mean = self.mean_anomaly[0] + self.mean_anomaly[1] * (seconds + lead);
        seconds + (lead + self.swing * (mean + self.eccentricity * mean.sin()).sin())
    }

    fn atomic_lead(&self, date: Timestamp) -> f64 {
        match (self.leaps.first(), self.leaps.iter().rfind(|leap| leap.0 <= date)) {
            (_, Some((_, lead))) => *lead,
            (Some((_, first)), None) => first - 1.0,
            (None, None) => {
                let elapsed = ElapsedClock::new(NOON).time_at(date);
                let seconds = elapsed.day as f64 * DAY + elapsed.time_of_day.as_secs_f64();
                ATOMIC_LEAD_AT_NOON + (seconds - date.duration_since(NOON).as_secs_f64()).round()
            }
        }
    }

    /// The date of an ephemeris time to the millisecond, for a message.
    pub(crate) fn date(&self, time: f64) -> Timestamp {
        let mut date = NOON;
        for _ in 0..3 {
            let miss = (time - self.ephemeris_time(date)) * 1e3;
            let millis = date.as_millisecond().saturating_add(miss.round() as i64);
            date = timestamp(millis.saturating_mul(1000));
        }
        date
    }
}
