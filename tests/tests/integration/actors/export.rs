use merlin_actors::actorscript;
use merlin_core::auto_value_mapper;

use super::*;

#[auto_value_mapper]
#[derive(Default)]
struct Status {
    mode: String,
    count: u64,
    locked: Option<bool>,
}

#[derive(Signal)]
#[signal(data = Status)]
struct Report;

fn exported(network: Network, name: &str) -> std::io::Result<String> {
    let folder = tempfile::tempdir()?;
    finish(network, Executor::Automatic).export(folder.path().join(name))?;
    std::fs::read_to_string(folder.path().join(name))
}

#[test]
fn logs_of_several_periods_share_a_time_column() {
    let mut network = network();
    let (fast, slow) = (count_to(4), Source::new([vec![0.5], vec![1.5, 2.5]]));
    actorscript! { network;
        1: fast[X]$;
        2: slow[Row]$;
    }
    let expected = r#""time_us","fast/X","slow/Row[0]","slow/Row[1]"
0,1.0,0.5,
1000,2.0,,
2000,3.0,1.5,2.5
3000,4.0,,
"#;
    assert_eq!(exported(network, "logs.csv").unwrap(), expected);
}

#[test]
fn each_field_gets_a_column_that_loses_nothing() {
    let mut network = network();
    let unit = Source::new([
        Status { mode: "=idle".into(), count: 1, locked: None },
        Status { mode: "track".into(), count: u64::MAX, locked: Some(true) },
    ]);
    actorscript! { network;
        1: unit[Report]$;
    }
    let expected = r#""time_us","unit/Report.mode","unit/Report.count","unit/Report.locked"
0,"'=idle","1",
1000,"track","18446744073709551615",true
"#;
    assert_eq!(exported(network, "logs.csv").unwrap(), expected);
}

#[test]
fn an_unknown_extension_is_refused() {
    let error = exported(network(), "logs.xls").unwrap_err().to_string();
    assert!(error.ends_with("logs.xls: the name must end in .csv or .parquet"), "{error}");
}
