//! Paths that are links, descriptors or other people's files.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use merlin_runtime::OutputFile;

use super::{contents, written};

const NOBODY: u32 = 65534;

#[test]
fn the_target_of_dangling_links_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("runs")).unwrap();
    symlink("runs/latest", at("link")).unwrap();
    symlink("first", at("runs/latest")).unwrap();
    written(at("link"), "new").commit().unwrap();
    assert!(at("link").is_symlink() && at("runs/latest").is_symlink());
    assert_eq!(contents(&at("runs")), ["first=new", "latest=new"]);
}

#[test]
fn a_path_that_could_never_be_renamed_to_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    symlink("circle", folder.path().join("circle")).unwrap();
    symlink("absent/file", folder.path().join("astray")).unwrap();
    symlink("absent/", folder.path().join("slash")).unwrap();
    for name in ["circle", "astray", "slash", "absent/.", &"n".repeat(256)] {
        let error = OutputFile::create(folder.path().join(name)).expect_err(name);
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_descriptor_is_appended_to_by_any_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("log"), folder.path().join("link"));
    let mut log = File::options().create(true).append(true).open(&path).unwrap();
    let number = log.as_raw_fd();
    symlink(format!("/dev/fd/{number}"), &link).unwrap();
    let mut names = vec![format!("/dev/fd/{number}"), link.display().to_string()];
    if cfg!(target_os = "linux") {
        let processes = ["self", "thread-self", &std::process::id().to_string()];
        names.extend(processes.map(|process| format!("/proc/{process}/fd/{number}")));
    }
    for name in &names {
        log.write_all(b"<").unwrap();
        written(name, ">").commit().unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), "<>".repeat(names.len()));
}

#[test]
fn a_file_that_its_user_may_not_write_is_refused_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let set_mode =
        |name, mode| fs::set_permissions(at(name), Permissions::from_mode(mode)).unwrap();
    // The one activity fails, so a run that starts leaves partial results.
    let plan = r#"{"start_time": "2031-03-04", "duration": "1h",
                   "activities": [{"type": "Blank", "start_offset": "1s"}]}"#;
    fs::write(at("plan.json"), plan).unwrap();
    fs::write(at("run.json"), "old").unwrap();
    set_mode("plan.json", 0o644);

    // Only root can act as another user, who may be unable to reach the program where it is.
    let is_root = fs::metadata(at("run.json")).unwrap().uid() == 0;
    let copied = Command::new("cp").arg(env!("CARGO_BIN_EXE_rig")).arg(at("rig")).status();
    assert!(copied.unwrap().success());
    set_mode("rig", 0o755);
    let cases: &[_] = if is_root { &[(0o777, 0o644), (0o1777, 0o666)] } else { &[(0o777, 0o464)] };
    for &(folder_mode, file_mode) in cases {
        set_mode(".", folder_mode);
        set_mode("run.json", file_mode);
        let mut command = Command::new(at("rig"));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(["simulate", "plan.json", "-o", "run.json"]).current_dir(&folder);
        let errors = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert!(errors.contains("cannot write run.json"), "{errors}");
        assert!(!at("run.partial.json").exists());
        assert_eq!(fs::read_to_string(at("run.json")).unwrap(), "old");
    }
}

#[test]
fn a_replaced_file_keeps_its_owner() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    fs::write(&path, "old").unwrap();
    let owner = || fs::metadata(&path).map(|found| (found.uid(), found.gid())).unwrap();
    if owner().0 == 0 {
        chown(&path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let earlier = owner();
    written(&path, "new").commit().unwrap();
    assert_eq!(owner(), earlier);
}
