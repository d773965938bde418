//! Finding the microsecond at which something turns true.

/// Where `holds` turns true, given that it does not at `fails` and does at `passes`.
///
/// The guess is nearly always right to a microsecond or two. Bisection covers the rest.
#[inline]
pub(crate) fn first_true(
    (mut fails, mut passes): (i64, i64),
    guess: i64,
    holds: impl Fn(i64) -> bool,
) -> i64 {
    let mut guesses = [0, -1, 1, -2].into_iter().map(|offset| guess.saturating_add(offset));
    while fails + 1 < passes {
        let inside = guesses.find(|&guess| fails < guess && guess < passes);
        let probe = inside.unwrap_or(fails.midpoint(passes));
        *(if holds(probe) { &mut passes } else { &mut fails }) = probe;
    }
    passes
}
