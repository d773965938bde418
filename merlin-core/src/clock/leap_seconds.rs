//! Terrestrial Time (TT), which runs evenly where UTC has leap seconds.

use crate::time::Timestamp;

const SECOND: i64 = 1_000_000;

/// TT was 32.184 s ahead of atomic time, and that 10 s ahead of UTC, when leap seconds began in 1972.
const FIRST_LEAD: i64 = 42_184_000;

/// The Unix time that follows each leap second, from the IERS's Bulletin C.
const LEAPS: [i64; 27] = [
    78_796_800,    // Jul 1972
    94_694_400,    // Jan 1973
    126_230_400,   // Jan 1974
    157_766_400,   // Jan 1975
    189_302_400,   // Jan 1976
    220_924_800,   // Jan 1977
    252_460_800,   // Jan 1978
    283_996_800,   // Jan 1979
    315_532_800,   // Jan 1980
    362_793_600,   // Jul 1981
    394_329_600,   // Jul 1982
    425_865_600,   // Jul 1983
    489_024_000,   // Jul 1985
    567_993_600,   // Jan 1988
    631_152_000,   // Jan 1990
    662_688_000,   // Jan 1991
    709_948_800,   // Jul 1992
    741_484_800,   // Jul 1993
    773_020_800,   // Jul 1994
    820_454_400,   // Jan 1996
    867_715_200,   // Jul 1997
    915_148_800,   // Jan 1999
    1_136_073_600, // Jan 2006
    1_230_768_000, // Jan 2009
    1_341_100_800, // Jul 2012
    1_435_708_800, // Jul 2015
    1_483_228_800, // Jan 2017
];

/// Microseconds of TT since that scale showed the start of 1970.
pub(super) fn terrestrial(date: Timestamp) -> i128 {
    let leaps = LEAPS.partition_point(|&leap| leap <= date.as_second());
    i128::from(date.as_microsecond() + FIRST_LEAD + leaps as i64 * SECOND)
}

/// The inverse of [`terrestrial`]. A time within a leap second gives the date that follows it.
pub(super) fn date_of_terrestrial(micros: i128) -> Option<Timestamp> {
    let mut unix = i64::try_from(micros - i128::from(FIRST_LEAD)).ok()?;
    for leap in LEAPS {
        if unix >= leap * SECOND {
            unix = (leap * SECOND).max(unix - SECOND);
        }
    }
    Timestamp::from_microsecond(unix).ok()
}
