//! Output files and tables.

use std::fs;
use std::io::Write;

use merlin_runtime::OutputFile;
use merlin_runtime::table::{ColumnType, Datum, Table, TableFormat};

fn csv(column: ColumnType, data: &[Datum<'_>]) -> String {
    let mut table = Table::new(Vec::new(), TableFormat::Csv, &[("=name", column)]).unwrap();
    data.iter().for_each(|datum| table.push(&[*datum]).unwrap());
    let text = String::from_utf8(table.finish().unwrap()).unwrap();
    text.strip_prefix("\"'=name\"\n").expect("the header is guarded too").replace('\n', " ")
}

#[test]
fn text_never_becomes_a_formula() {
    let texts = ["=1+1", " @x", "-2+3", "-2.5", "+2", "\tx", "a=b", "say \"hi\", twice", ""]
        .map(Datum::Text);
    let expected = "\"'=1+1\" \"' @x\" \"'-2+3\" \"-2.5\" \"'+2\" \"'\tx\" \"a=b\" \"say \"\"hi\"\", twice\" \"\" ";
    assert_eq!(csv(ColumnType::Text, &texts), expected);
}

#[test]
fn numbers_and_dates_show_their_types() {
    assert_eq!(csv(ColumnType::Real, &[Datum::Real(-2.0), Datum::Real(0.1)]), "-2.0 0.1 ");
    let date = Datum::Timestamp("2031-03-04T05:06:07Z".parse().unwrap());
    assert_eq!(csv(ColumnType::Timestamp, &[date]), "2031-03-04T05:06:07.000000Z ");
}

#[test]
fn an_earlier_file_survives_until_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    fs::write(&path, "earlier").unwrap();
    let written = || {
        let mut file = OutputFile::create(&path).unwrap();
        file.write_all(b"later").and_then(|()| file.flush()).unwrap();
        file
    };

    drop(written());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read(&path).unwrap(), b"earlier");
    written().commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"later");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("run.json"), folder.path().join("latest.json"));
    fs::write(&target, "earlier").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();

    OutputFile::create(&link).unwrap().commit().unwrap();
    let replaced = fs::metadata(&target).unwrap();
    assert!(link.is_symlink());
    assert_eq!((replaced.len(), replaced.permissions().mode() & 0o777), (0, 0o640));
}
