//! Output files, which appear whole or not at all.

#[cfg(unix)]
mod destinations;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod failing_disk;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Barrier;

use merlin_runtime::OutputFile;

fn written(path: impl AsRef<Path>, text: &str) -> OutputFile {
    let mut file = OutputFile::create(path).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

/// Each file of the folder as `NAME=TEXT`, hidden ones included.
fn contents(folder: &Path) -> Vec<String> {
    let describe = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry.unwrap();
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        format!("{}={text}", entry.file_name().display())
    };
    let mut all: Vec<_> = fs::read_dir(folder).unwrap().map(describe).collect();
    all.sort();
    all
}

#[test]
fn a_set_replaces_earlier_files_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let longest = "n".repeat(255);
    for text in ["old", "new"] {
        let files = ["a", "b", &longest].map(|name| written(folder.path().join(name), text));
        OutputFile::commit_all(files).unwrap();
    }
    assert_eq!(contents(folder.path()), ["a=new", "b=new", &format!("{longest}=new")]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_one_file_replaces_none() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results");
    fs::write(&path, "old").unwrap();
    let files = [written(&path, "new"), written("/dev/full", "new")];
    let error = OutputFile::commit_all(files).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
    assert!(error.to_string().starts_with("cannot write /dev/full"), "{error}");
    assert_eq!(contents(folder.path()), ["results=old"]);
}

#[test]
fn a_name_that_cannot_be_taken_leaves_every_earlier_file() {
    let names = ["a", "b", "c"];
    for blocked in names {
        let folder = tempfile::tempdir().unwrap();
        for name in names.into_iter().filter(|name| *name != blocked) {
            fs::write(folder.path().join(name), "old").unwrap();
        }
        let files = names.map(|name| written(folder.path().join(name), "new"));
        fs::create_dir(folder.path().join(blocked)).unwrap();
        assert!(OutputFile::commit_all(files).is_err());
        let expected =
            names.map(|name| format!("{name}={}", if name == blocked { "" } else { "old" }));
        assert_eq!(contents(folder.path()), expected);
    }
}

#[test]
fn two_outputs_cannot_share_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["a", "./a"].map(|name| written(folder.path().join(name), name));
    let error = OutputFile::commit_all(files).unwrap_err().to_string();
    assert!(error.ends_with("two outputs lead to it"), "{error}");
    assert_eq!(contents(folder.path()), [""; 0]);
}

#[test]
fn writers_that_commit_at_once_never_mix() {
    let orders = [["a", "b", "c"], ["c", "b", "a"], ["b", "c", "a"]];
    for _ in 0..100 {
        let (folder, ready) = (tempfile::tempdir().unwrap(), Barrier::new(orders.len()));
        std::thread::scope(|scope| {
            for order in orders {
                let files = order.map(|name| written(folder.path().join(name), order[0]));
                scope.spawn(|| {
                    ready.wait();
                    OutputFile::commit_all(files).unwrap();
                });
            }
        });
        let winner = fs::read_to_string(folder.path().join("a")).unwrap();
        assert_eq!(contents(folder.path()), ["a", "b", "c"].map(|name| format!("{name}={winner}")));
    }
}
