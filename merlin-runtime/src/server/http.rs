//! The protocol and the editor's page over HTTP, for one user on this machine.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use tiny_http::{Header, Method, Request, Response};

use super::Server;
use super::inbox::{Client, Inbox};
use super::message::Message;
use crate::report::write_editor;

const MOST_BYTES: usize = 16 << 20;

/// The page may not be framed, kept, sniffed or embedded, and its address goes to no other site.
const HEADERS: [(&str, &str); 5] = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
];

type Reply = Response<io::Cursor<Vec<u8>>>;

/// A server that is listening.
pub(crate) struct Site {
    port: u16,
    token: String,
    /// Other users can read a browser's command line, so that gets a code which serves only once.
    invitation: Mutex<Option<String>>,
    inbox: Arc<Inbox>,
}

impl Client for Sender<Message> {
    fn send(&self, answer: Message) {
        _ = Sender::send(self, answer);
    }
}

impl Site {
    /// With the port 0, the system picks one.
    pub(crate) fn open(server: &Server, port: u16) -> io::Result<Arc<Self>> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}"))
        })?;
        #[cfg(unix)]
        send_at_once(&listener)?;
        let site = Arc::new(Self {
            port: listener.local_addr()?.port(),
            token: secret()?,
            invitation: Mutex::default(),
            inbox: server.inbox.clone(),
        });
        let http = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
        let shared = site.clone();
        thread::Builder::new().spawn(move || {
            for request in http.incoming_requests() {
                let site = shared.clone();
                // A request that gets no thread is dropped, which answers it with an error.
                _ = thread::Builder::new().spawn(move || site.respond(request));
            }
        })?;
        Ok(site)
    }

    pub(crate) fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// An address that leads to the page once.
    pub(crate) fn invite(&self) -> io::Result<String> {
        let code = secret()?;
        *self.invitation.lock().unwrap_or_else(PoisonError::into_inner) = Some(code.clone());
        Ok(format!("http://127.0.0.1:{}/open?code={code}", self.port))
    }

    fn respond(&self, mut request: Request) {
        let mut reply = self.reply(&mut request).unwrap_or_else(|(status, reason)| {
            typed(reason.into(), "text/plain; charset=utf-8").with_status_code(status)
        });
        HEADERS.iter().for_each(|(name, value)| reply.add_header(header(name, value)));
        // A page that has been closed needs no answer.
        _ = request.respond(reply.with_chunked_threshold(usize::MAX));
    }

    fn reply(&self, request: &mut Request) -> Result<Reply, (u16, &'static str)> {
        self.check_sender(request)?;
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let given =
            |name: &str| query.split('&').find_map(|it| it.strip_prefix(name)).unwrap_or("");
        let bearer = values(request, "Authorization").find_map(|it| it.strip_prefix("Bearer "));
        match (request.method(), path) {
            (Method::Get, "/") if is_same(given("token="), &self.token) => {
                let mut page = Vec::new();
                write_editor(&mut page).map_err(|_| (500, "The page could not be written."))?;
                Ok(typed(page, "text/html; charset=utf-8"))
            }
            (Method::Get, "/open") if self.takes_invitation(given("code=")) => {
                let location = header("Location", &self.address());
                Ok(Response::from_data([]).with_status_code(303).with_header(location))
            }
            (Method::Post, "/call") if is_same(bearer.unwrap_or(""), &self.token) => {
                self.call(request)
            }
            _ => Err((403, "Open the address that the `edit` command printed.")),
        }
    }

    /// Another site's page shows in `Origin`, or in `Host` if it has had its own name lead here.
    fn check_sender(&self, request: &Request) -> Result<(), (u16, &'static str)> {
        let hosts: Vec<_> = values(request, "Host").collect();
        let is_own = |host: &str| {
            let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
            ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string()
        };
        match hosts[..] {
            [host] if is_own(host) => {
                let is_same_site = |origin: &str| origin.strip_prefix("http://") == Some(host);
                let is_sent_from_here = values(request, "Origin").all(is_same_site);
                is_sent_from_here.then_some(()).ok_or((403, "Only the editor's own page may ask."))
            }
            _ => Err((403, "This is not the editor's address.")),
        }
    }

    fn takes_invitation(&self, code: &str) -> bool {
        let mut invitation = self.invitation.lock().unwrap_or_else(PoisonError::into_inner);
        invitation.take_if(|own| is_same(code, own)).is_some()
    }

    fn call(&self, request: &mut Request) -> Result<Reply, (u16, &'static str)> {
        const TOO_LARGE: (u16, &str) = (413, "The request is larger than the limit of 16 MiB.");
        if request.body_length().is_some_and(|length| length > MOST_BYTES) {
            return Err(TOO_LARGE);
        }
        let mut body = Vec::new();
        let read = request.as_reader().take(MOST_BYTES as u64 + 1).read_to_end(&mut body);
        if read.map_err(|_| (400, "The request was cut short."))? > MOST_BYTES {
            return Err(TOO_LARGE);
        }
        let (sender, receiver) = mpsc::channel();
        self.inbox.submit(&body, Arc::new(sender));
        let Message(parts) = receiver.recv().map_err(|_| (503, "The editor is closing."))?;
        Ok(typed(parts.concat(), "application/octet-stream"))
    }
}

fn values<'a>(request: &'a Request, name: &'static str) -> impl Iterator<Item = &'a str> {
    request.headers().iter().filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str())
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("it is plain ASCII")
}

fn typed(body: Vec<u8>, media_type: &str) -> Reply {
    Response::from_data(body).with_header(header("Content-Type", media_type))
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// It takes as long wherever the first difference lies, so that timing gives nothing away.
fn is_same(given: &str, secret: &str) -> bool {
    let differences = given.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    given.len() == secret.len() && std::hint::black_box(differences) == 0
}

/// Sets `TCP_NODELAY`, which connections inherit. Without it, an answer can wait 40 ms for its last part.
#[cfg(unix)]
fn send_at_once(listener: &TcpListener) -> io::Result<()> {
    let socket = std::os::fd::OwnedFd::from(listener.try_clone()?);
    std::net::TcpStream::from(socket).set_nodelay(true)
}
