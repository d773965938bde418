//! The protocol, spoken to programs that the tests start.

mod any_edits;
mod editing;
mod files;
mod goals;
mod guards;
mod pictures;
mod stdio;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

const RIG: &str = env!("CARGO_BIN_EXE_rig");
const HOUR: i64 = 3_600_000_000;

/// A plan for the rig. The vent 2 begins ten minutes after the vent 1 has ended.
const PLAN: &str = r#"{
  "start_time": "2031-03-04T00:00:00Z",
  "duration": "24h",
  "activities": [
    {"id": 1, "type": "Vent", "start_offset": "1h", "arguments": {"hold": "2h"}},
    {"id": 2, "type": "Vent", "start_offset": "10m", "anchor_id": 1, "anchored_to_start": false},
    {"id": 3, "type": "Label", "start_offset": "12h", "arguments": {"text": "noon"}}
  ]
}
"#;

/// An answer's line, and its attachments.
struct Answer(Value, Vec<Vec<u8>>);

impl Answer {
    fn read(input: &mut impl BufRead) -> Self {
        let mut line = String::new();
        input.read_line(&mut line).unwrap();
        let head: Value = serde_json::from_str(&line).expect(&line);
        let lengths = head["attachments"].as_array().into_iter().flatten();
        let attachments = lengths.map(|length| {
            let mut bytes = vec![0; length.as_u64().unwrap() as usize];
            input.read_exact(&mut bytes).unwrap();
            bytes
        });
        let attachments = attachments.collect();
        Self(head, attachments)
    }

    #[track_caller]
    fn result(&self) -> Value {
        self.0.get("result").unwrap_or_else(|| panic!("{}", self.0)).clone()
    }

    /// Checks the kind of the error, and that its message has these words.
    #[track_caller]
    fn fails(&self, kind: &str, words: &str) -> Value {
        let error = &self.0["error"];
        assert_eq!(error["kind"], kind, "{}", self.0);
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
        error.clone()
    }
}

fn request(id: u32, method: &str, params: &Value) -> String {
    json!({"version": 1, "id": id, "method": method, "params": params}).to_string()
}

/// A running `edit` command, which is killed when this is dropped.
struct Editor {
    folder: Arc<TempDir>,
    child: Child,
    host: String,
    token: String,
}

impl Editor {
    fn new(plan: &str) -> Self {
        Self::start(RIG, Self::folder(&[("plan.json", plan)]), "plan.json")
    }

    fn folder(files: &[(&str, &str)]) -> Arc<TempDir> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder.into()
    }

    fn command(program: &str, folder: &Path, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(["edit", "--no-open"]).args(line.split(' ')).current_dir(folder);
        command
    }

    fn start(program: &str, folder: Arc<TempDir>, line: &str) -> Self {
        Self::spawn(Self::command(program, folder.path(), line), folder)
    }

    fn spawn(mut command: Command, folder: Arc<TempDir>) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) =
            address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { folder, child, host: host.into(), token: token.into() }
    }

    /// Kills it, and starts another once `meanwhile` has been given the plan's path.
    fn restarted(self, meanwhile: impl FnOnce(&Path)) -> Self {
        let (folder, path) = (self.folder.clone(), self.path("plan.json"));
        drop(self);
        meanwhile(&path);
        Self::start(RIG, folder, "plan.json")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn on_disk(&self) -> String {
        fs::read_to_string(self.path("plan.json")).unwrap()
    }

    /// Saves a file as another program would, and gives the plan once the editor has noticed.
    fn overwrite(&self, name: &str, text: &str) -> Value {
        let revision = self.plan()["revision"].clone();
        fs::write(self.path("new"), text).unwrap();
        fs::rename(self.path("new"), self.path(name)).unwrap();
        assert_ne!(self.call("wait", json!({"revision": revision})).result()["revision"], revision);
        self.plan()
    }

    /// Sends a request, whose `head` lacks only its last lines.
    fn send(&self, head: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = format!("Content-Length: {}\r\n", body.len());
        let length = if head.contains("Content-Length") { "" } else { &length };
        stream
            .write_all(format!("{head}\r\n{length}Connection: close\r\n\r\n{body}").as_bytes())
            .unwrap();
        stream
    }

    fn head(&self) -> String {
        format!(
            "POST /call HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}",
            self.host, self.token
        )
    }

    /// Makes a request, and gives what waits for its answer.
    fn begin(&self, method: &str, params: Value) -> impl FnOnce() -> Answer + use<> {
        let stream = self.send(&self.head(), &request(1, method, &params));
        move || {
            let (head, mut body) = response(stream);
            assert!(head.starts_with("HTTP/1.1 200"), "{head}");
            Answer::read(&mut body)
        }
    }

    fn call(&self, method: &str, params: Value) -> Answer {
        self.begin(method, params)()
    }

    fn edit(&self, edit: Value) -> Answer {
        self.call("edit", json!({"edits": [edit]}))
    }

    #[track_caller]
    fn ask(&self, method: &str) -> Value {
        self.call(method, json!({})).result()
    }

    fn plan(&self) -> Value {
        self.ask("plan")
    }

    /// It is null if there is none.
    fn directive(&self, id: i64) -> Value {
        let directives = self.plan()["plan"]["directives"].as_array().unwrap().clone();
        directives.into_iter().find(|directive| directive["id"] == id).unwrap_or_default()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The head of a response, and its body.
fn response(stream: TcpStream) -> (String, impl BufRead) {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
    (head, stream)
}
