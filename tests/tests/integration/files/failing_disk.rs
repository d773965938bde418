//! Errors that come only at the end, and kills between two renames.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use merlin_runtime::OutputFile;
use tempfile::TempDir;

use super::{contents, written};

const NAMES: [&str; 3] = ["a", "b", "c"];

/// Two files are put aside, and then three take their names.
const RENAMES: usize = 5;

/// Builds `failing_disk.c`, and runs [`commit`] under it.
struct FailingDisk {
    folder: TempDir,
}

impl FailingDisk {
    fn new() -> Self {
        let disk = Self { folder: tempfile::tempdir().unwrap() };
        let source = disk.folder.path().join("failing_disk.c");
        fs::write(&source, include_str!("failing_disk.c")).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-o"]).arg(disk.library()).arg(source);
        assert!(compiler.status().unwrap().success());
        disk
    }

    fn library(&self) -> PathBuf {
        self.folder.path().join("failing_disk.so")
    }

    /// Gives what the child printed, once it has failed.
    fn fail(&self, folder: &Path, failure: &str, rename: usize) -> String {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", "files::failing_disk::commit", "--ignored"])
            .env("LD_PRELOAD", self.library())
            .envs([("FAIL", failure), ("AT", &rename.to_string())])
            .current_dir(folder)
            .output()
            .unwrap();
        assert!(!output.status.success(), "{failure} at {rename}");
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
#[ignore = "the other tests run it as their child"]
fn commit() {
    if env::var_os("FAIL").is_some() {
        let mut files = NAMES.map(|name| written(name, "new"));
        if !Path::new(NAMES[0]).exists() {
            files[0].sync().unwrap();
        }
        OutputFile::commit_all(files).unwrap();
    }
}

fn with_earlier_files() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in NAMES {
        fs::write(folder.path().join(name), "old").unwrap();
    }
    folder
}

#[test]
fn a_quota_that_shows_on_closing_or_syncing_fails_the_commit() {
    let disk = FailingDisk::new();
    for failure in ["close", "fsync"] {
        for folder in [with_earlier_files(), tempfile::tempdir().unwrap()] {
            let before = contents(folder.path());
            let printed = disk.fail(folder.path(), failure, 0);
            assert!(printed.contains("cannot write a: Disk quota exceeded"), "{printed}");
            assert_eq!(contents(folder.path()), before);
        }
    }
}

#[test]
fn any_rename_that_fails_brings_all_earlier_files_back() {
    let disk = FailingDisk::new();
    for rename in 1..=RENAMES {
        let folder = with_earlier_files();
        disk.fail(folder.path(), "rename", rename);
        assert_eq!(contents(folder.path()), ["a=old", "b=old", "c=old"], "at {rename}");
    }
}

#[test]
fn a_kill_at_any_rename_mixes_nothing_and_loses_nothing() {
    let disk = FailingDisk::new();
    for rename in 1..=RENAMES {
        let folder = with_earlier_files();
        disk.fail(folder.path(), "kill", rename);
        let read = |name| fs::read_to_string(folder.path().join(name)).ok();
        let first = read("a").unwrap();
        let left = contents(folder.path());
        for name in NAMES {
            assert!(read(name).is_none_or(|text| text == first), "{left:?}");
            assert!(left.iter().any(|file| file.starts_with(name) && file.ends_with("=old")));
        }

        // The locks of the dead process hold nobody up.
        OutputFile::commit_all(NAMES.map(|name| written(folder.path().join(name), "next")))
            .unwrap();
        assert_eq!(NAMES.map(read), NAMES.map(|_| Some("next".to_owned())));
    }
}
