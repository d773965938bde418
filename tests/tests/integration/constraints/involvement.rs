//! Which activities a violation names.

use proptest::prelude::*;
use serde_json::json;

use crate::support::probe_plans::seeded;
use crate::support::rover::simulation;

proptest! {
    #![proptest_config(seeded(32))]

    /// Spins last 10 s and the drill 20 s, so on a grid of 5 s many end or start just as it does.
    #[test]
    fn a_violation_names_those_that_run_in_it_and_not_those_that_touch_it(
        starts in prop::collection::vec((0..12_i64).prop_map(|step| 5 * step), 0..12),
    ) {
        let spins = starts.iter().map(|start| json!(["LeftSpin", start]));
        let results = simulation(spins.chain([json!(["Drill", 20])]).collect()).run().unwrap();
        let check = results.check();
        let finding = check.findings().iter().find(|each| each.name == "parked_for_spins").unwrap();
        let named = finding.violations.iter().flat_map(|violation| &violation.activities);
        let mut named: Vec<_> = named.map(|&id| results.span(id).unwrap().directive().unwrap()).collect();
        named.sort_unstable();
        let overlapping = (1..).zip(&starts).filter(|(_, start)| (11..40).contains(*start));
        prop_assert_eq!(named, overlapping.map(|(id, _)| id).collect::<Vec<_>>());
    }
}
