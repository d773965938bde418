//! Nobody else gets in, and the page reaches only the plan's folder.

use std::io::Read;

use serde_json::json;

use super::{Editor, PLAN, request, response};

const SUN: &str = "time,power\n2031-03-04T00:00:00Z,1\n2031-03-06T00:00:00Z,2\n";

#[test]
fn only_the_page_with_the_token_is_answered() {
    let editor = Editor::new(PLAN);
    let (head, Editor { host, token, .. }) = (editor.head(), &editor);
    assert!(host.starts_with("127.0.0.1:") && *token != Editor::new(PLAN).token);
    let port = host.rsplit(':').next().unwrap();
    let removal = request(1, "edit", &json!({"edits": [{"op": "remove", "ids": [3]}]}));
    let status = |head: &str| response(editor.send(head, &removal)).0[9..12].to_owned();
    let refused = [
        head.replace(token, ""),
        head.replace(token, &token[1..]),
        head.replace(token, &"0".repeat(token.len())),
        head.replace("Authorization", "Cookie"),
        head.replace("127.0.0.1", "planner.example"),
        head.replace("127.0.0.1", "127.0.0.1.example"),
        head.replace(host, "127.0.0.1"),
        head.replace("Host", "X-Host"),
        head.replace("POST", "OPTIONS"),
        format!("{head}\r\nHost: planner.example"),
        format!("{head}\r\nOrigin: http://planner.example:{port}"),
        format!("{head}\r\nOrigin: http://127.0.0.1"),
        format!("{head}\r\nOrigin: null"),
        format!("GET / HTTP/1.1\r\nHost: {host}"),
        format!("GET /open?code= HTTP/1.1\r\nHost: {host}"),
        format!("GET /plan.json?token={token} HTTP/1.1\r\nHost: {host}"),
    ];
    for head in refused {
        assert_eq!(status(&head), "403", "{head}");
    }
    assert_eq!(status(&format!("{head}\r\nContent-Length: 16777217")), "413");
    assert_eq!(editor.plan()["unsaved"], false);

    assert_eq!(status(&format!("{head}\r\nOrigin: http://{host}")), "200");
    assert_eq!(editor.plan()["unsaved"], true);
    let (head, mut body) = response(
        editor.send(&format!("GET /?token={token} HTTP/1.1\r\nHost: localhost:{port}"), ""),
    );
    let mut page = String::new();
    body.read_to_string(&mut page).unwrap();
    assert!(head.contains("frame-ancestors 'none'") && !head.contains("Access-Control"), "{head}");
    assert!(page.starts_with("<!doctype html>"));
}

#[test]
fn a_page_cannot_name_files_to_read_or_write() {
    let editor = Editor::new(PLAN);
    let target = editor.path("target.json");
    for method in ["read", "write", "open", "simulate", "sweep", "close"] {
        editor.call(method, json!({"path": target, "session": 0})).fails("request", "no method");
    }
    editor
        .call("describe", json!({"options": {"resume": target}}))
        .fails("request", "started with");
    let download = editor.call("export", json!({"format": "plan", "path": target}));
    assert_eq!(download.result()["files"], json!(["plan.plan.json"]));
    assert!(!target.exists());
}

#[test]
fn an_edit_can_name_only_data_files_within_the_folder_or_known_at_launch() {
    let plan = r#"{"start_time": "2031-03-04", "duration": "1d", "simulation_arguments": {"sun": "../named.csv"}}"#;
    let files = [
        ("plans/plan.json", plan),
        ("plans/data/sun.csv", SUN),
        ("named.csv", SUN),
        ("private.csv", SUN),
    ];
    let editor =
        Editor::start(env!("CARGO_BIN_EXE_relay"), Editor::folder(&files), "plans/plan.json");
    let configure = |name: &str, path: &str| {
        editor.edit(json!({"op": "argument", "path": name, "value": path}))
    };
    let whole = editor.path("private.csv");
    let mut stray = vec![
        "../private.csv",
        "data/../../private.csv",
        "private.csv",
        "../absent.csv",
        whole.to_str().unwrap(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../private.csv", editor.path("plans/link.csv")).unwrap();
        stray.push("link.csv");
    }
    for path in stray {
        configure("sun", path).fails("plan", "outside the plan's folder");
        configure("pings", path).fails("plan", "outside the plan's folder");
        let upload =
            json!({"op": "add", "type": "Upload", "start": 0, "arguments": {"file": path}});
        editor.edit(upload).fails("plan", "outside the plan's folder");
    }
    configure("sun", "../named.csv").result();
    configure("sun", "data/absent.csv").fails("model", "absent.csv");
    configure("sun", "data/sun.csv").result();

    // A change to a data file outdates the pictures.
    let charge = || {
        let answer = editor.call("explain", json!({"resource": "sun", "time": 0})).result();
        answer["explanation"]["factors"][0]["value"].clone()
    };
    assert_eq!(charge(), 1.0);
    editor.overwrite("plans/data/sun.csv", &SUN.replace(",1\n", ",15\n"));
    assert_eq!(charge(), 15.0);
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_gets_an_address_that_serves_once() {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;
    use std::time::Duration;

    let opener = "#!/bin/sh\necho \"$1\" > opened\n";
    let folder = Editor::folder(&[("plan.json", PLAN), ("bin/xdg-open", opener)]);
    let bin = folder.path().join("bin");
    std::fs::set_permissions(bin.join("xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = Command::new(super::RIG);
    command.args(["edit", "plan.json"]).env("PATH", bin).current_dir(&*folder);
    let editor = Editor::spawn(command, folder);
    let opened = (0..1000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(20));
        std::fs::read_to_string(editor.path("opened")).ok().filter(|text| text.ends_with('\n'))
    });

    let address = opened.unwrap();
    assert!(!address.contains(&editor.token));
    let path = address.trim().strip_prefix(&format!("http://{}", editor.host)).unwrap();
    let visit =
        || response(editor.send(&format!("GET {path} HTTP/1.1\r\nHost: {}", editor.host), "")).0;
    assert!(visit().contains(&format!("/?token={}", editor.token)));
    assert!(visit().starts_with("HTTP/1.1 403"));
}
