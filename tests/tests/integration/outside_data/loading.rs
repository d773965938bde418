//! When a file is read again.

use std::sync::atomic::{AtomicUsize, Ordering};

use merlin_core::activity::Failure;
use merlin_core::data::File;
use merlin_core::prelude::*;
use merlin_runtime::Resimulation;

use super::{Folder, Open, Site, WEATHER, assert_fails, declare, declare_weather, plan, run};

#[test]
fn each_content_is_parsed_once_and_its_bad_lines_are_listed() {
    static PARSES: AtomicUsize = AtomicUsize::new(0);
    fn gains(file: &File) -> Result<Vec<f64>, Failure> {
        PARSES.fetch_add(1, Ordering::Relaxed);
        Ok(file.lines(|line| Ok(line.parse()?))?)
    }
    let folder = Folder::new();
    let path = folder.write("gains.txt", "1\n2\n");
    declare(move |model| {
        let sum: f64 = model.load(&path, gains)?.iter().sum();
        model.register("gain", sum);
        Ok(())
    });
    for (text, sum, parses) in [("1\n2\n", 3.0, 1), ("1\n2\n", 3.0, 1), ("1\n3\n", 4.0, 2)] {
        folder.write("gains.txt", text);
        assert_eq!(run(0, 1).unwrap().value("gain", Duration::ZERO), Ok(sum));
        assert_eq!(PARSES.load(Ordering::Relaxed), parses);
    }
    folder.write("gains.txt", "x\r\n\r\n2\r\ny\r\n");
    assert_fails(0, 1, "gains.txt:1: invalid float");
    assert_fails(0, 1, "gains.txt:4: invalid float");
}

#[test]
fn a_resimulation_follows_its_files() {
    let folder = Folder::new();
    declare_weather(folder.write("weather.csv", WEATHER));
    let mut session = Resimulation::new::<Site>(plan(0, 8)).unwrap();
    session.results().unwrap();
    assert_eq!(session.outdated_from(), None);
    folder.write("weather.csv", WEATHER.replace("40", "80"));
    assert_eq!(session.outdated_from(), Some(Duration::ZERO));
    let excerpt = session.results_during(4.hours()..=5.hours()).unwrap();
    assert_eq!(excerpt.value("flux", 4.hours()), Ok(80.0));

    let open = Open { file: folder.write("named", "a") };
    session.add(merlin_runtime::plan::Directive::of(1, &open, 1.hours())).unwrap();
    assert_eq!(session.results().unwrap().data_files()[1].name, open.file);
    folder.write("named", "b");
    assert_eq!(session.outdated_from(), Some(Duration::ZERO));
    session.remove(1).unwrap();
    assert_eq!(session.results().unwrap().data_files().len(), 1);
}
