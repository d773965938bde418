//! Threads, shards and interruptions change nothing, and files that do not belong are noticed.

use std::fs;
use std::path::PathBuf;

use merlin_core::time::TimeUnits;
use merlin_runtime::sweep::{Outcomes, Shard, Sweep};
use merlin_runtime::table::TableFormat;
use tempfile::TempDir;

use super::{Cistern, csv, plan, sweep, varied, versioned, with_outcomes};

fn everything(outcomes: &Outcomes<'_>) -> String {
    let mut probabilities = Vec::new();
    outcomes.write_probabilities(&mut probabilities, TableFormat::Csv).unwrap();
    let (probabilities, bands) = (String::from_utf8(probabilities), outcomes.bands());
    format!("{outcomes}{}{}{:?}", csv(outcomes), probabilities.unwrap(), bands.unwrap())
}

fn shards(sweep: &Sweep, count: usize) -> (TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let run = |number| {
        let path = folder.path().join(format!("{number}.journal"));
        sweep.run_shard(Shard::new(number, count).unwrap(), &path).unwrap();
        path
    };
    let paths = (1..=count).map(run).collect();
    (folder, paths)
}

#[test]
fn threads_and_shards_change_nothing() {
    let expected = with_outcomes(&sweep(varied()).threads(1), everything);
    assert!(expected.contains("with violations") && expected.contains("with faults"));
    let sweep = sweep(varied()).threads(3);
    assert_eq!(with_outcomes(&sweep, everything), expected);
    for count in [1, 7, 61] {
        let (_folder, mut paths) = shards(&sweep, count);
        paths.reverse();
        assert_eq!(everything(&sweep.merge(&paths).unwrap()), expected, "{count} shards");
    }
}

#[test]
fn a_journal_that_is_cut_or_damaged_anywhere_leads_to_the_same_outcomes() {
    let sweep = sweep(varied()).threads(1);
    let (_folder, paths) = shards(&sweep, 1);
    let (expected, whole) =
        (everything(&sweep.merge(&paths).unwrap()), fs::read(&paths[0]).unwrap());
    let heading = whole.iter().position(|byte| *byte == b'\n').unwrap() + 1;
    let places = (heading..whole.len()).step_by(2503).chain([heading + 7, whole.len() - 1]);
    for place in places {
        let mut damaged = whole.clone();
        damaged[place] ^= 0x40;
        for bytes in [&whole[..place], &damaged] {
            fs::write(&paths[0], bytes).unwrap();
            assert!(sweep.merge(&paths).unwrap_err().to_string().contains("run shard 1/1 again"));
            assert_eq!(everything(&sweep.run(&paths[0]).unwrap()), expected, "at {place}");
            // No run that the journal held was added a second time.
            assert!(fs::read(&paths[0]).unwrap() == whole);
        }
    }
}

#[test]
fn a_journal_of_anything_else_is_refused_and_left_as_it_is() {
    let (_folder, paths) = shards(&sweep(varied()), 1);
    let (path, mut longer, mut more) = (&paths[0], plan(), varied());
    longer.duration += 1.seconds();
    more["samples"] = 21.into();
    let refused = |sweep: Sweep, words: &str| {
        let before = fs::read(path).unwrap();
        for error in [sweep.run(path).unwrap_err(), sweep.merge(&paths).unwrap_err()] {
            assert!(error.to_string().contains(words), "{error}");
        }
        assert!(fs::read(path).unwrap() == before);
    };
    refused(Sweep::new::<Cistern>(&longer, &versioned(varied())).unwrap(), "another plan;");
    refused(sweep(more).seed(1), "another spec and seed;");

    let bytes = fs::read(path).unwrap();
    let heading = bytes.split(|byte| *byte == b'\n').next().unwrap();
    let mut heading: serde_json::Value = serde_json::from_slice(heading).unwrap();
    heading["sweep"]["program"] = 1.into();
    fs::write(path, format!("{heading}\n")).unwrap();
    refused(sweep(varied()), "another program;");
    heading["version"] = 2.into();
    fs::write(path, format!("{heading}\n")).unwrap();
    refused(sweep(varied()), "a version 2 journal");
    fs::write(path, "notes").unwrap();
    refused(sweep(varied()), "not the journal of a sweep");
}

#[test]
fn two_sweeps_cannot_write_one_journal() {
    let (_folder, paths) = shards(&sweep(varied()), 1);
    let held = fs::File::open(&paths[0]).unwrap();
    held.lock().unwrap();
    let error = sweep(varied()).run(&paths[0]).unwrap_err().to_string();
    assert!(error.ends_with("another sweep is writing it"), "{error}");
}

#[test]
fn a_merge_takes_each_shard_exactly_once() {
    let sweep = sweep(varied());
    let ((_four, of_four), (_two, of_two)) = (shards(&sweep, 4), shards(&sweep, 2));
    for (paths, words) in [
        (vec![&of_four[0], &of_four[2]], "of 4 shards, these are missing: 2,4"),
        (vec![&of_two[0], &of_two[1], &of_two[0]], "are both shard 1/2"),
        (vec![&of_two[0], &of_four[2], &of_four[3]], "is shard 1/2, but"),
        (vec![], "no shards"),
    ] {
        let error = sweep.merge(&paths).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let error = sweep.run(&of_two[1]).unwrap_err().to_string();
    assert!(error.ends_with("it is shard 2/2, not 1/1"), "{error}");
}

#[test]
fn a_journal_that_ends_within_its_first_line_has_no_runs() {
    let sweep = sweep(serde_json::json!({"samples": 2})).threads(1);
    let (_folder, paths) = shards(&sweep, 2);
    let (expected, whole) =
        (everything(&sweep.merge(&paths).unwrap()), fs::read(&paths[1]).unwrap());
    for length in 0..=whole.iter().position(|byte| *byte == b'\n').unwrap() {
        fs::write(&paths[1], &whole[..length]).unwrap();
        let error = sweep.merge(&paths).unwrap_err().to_string();
        assert!(error.contains("these are missing: 2\n"), "{error}");
        assert!(error.contains("2.journal holds no runs"), "{error}");
        sweep.run_shard(Shard::new(2, 2).unwrap(), &paths[1]).unwrap();
        assert!(fs::read(&paths[1]).unwrap() == whole, "cut at {length}");
    }
    assert_eq!(everything(&sweep.merge(&paths).unwrap()), expected);
}
