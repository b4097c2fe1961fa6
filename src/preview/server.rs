//! The preview over HTTP. No request names a file, and only the preview's own page is answered.

use super::{Subject, session::Session};
use crate::{Error, ErrorKind, Result, files, interrupt};
use serde_json::{Value, json};
use std::{
    io::Cursor,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    sync::{Condvar, Mutex, MutexGuard},
    time::Duration,
};
use tiny_http::{Header, Method, Request};

/// How often the files are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);
/// How long a request for news is held when there is none.
const PATIENCE: Duration = Duration::from_secs(20);

const HEADERS: [[&str; 2]; 4] = [
    ["Cache-Control", "no-store"],
    ["Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"],
    ["Cross-Origin-Resource-Policy", "same-origin"],
    ["X-Content-Type-Options", "nosniff"],
];

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

pub struct Server<'a> {
    http: tiny_http::Server,
    port: u16,
    session: Mutex<Session<'a>>,
    news: Condvar,
}

impl<'a> Server<'a> {
    /// Listens on 127.0.0.1. Port 0 is any free one.
    pub fn bind(subject: &'a dyn Subject, port: u16) -> Result<Self> {
        let session = Mutex::new(Session::new(subject)?);
        let fail = |cause: &dyn std::fmt::Display| {
            let message = format!("cannot listen on 127.0.0.1:{port}: {cause}; try another --port");
            Error::new(ErrorKind::Io, message)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|e| fail(&e))?;
        let port = listener.local_addr().map_err(|e| fail(&e))?.port();
        let http = tiny_http::Server::from_listener(without_delay(listener), None);
        Ok(Self { http: http.map_err(|e| fail(&e))?, port, session, news: Condvar::new() })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Serves until the program is interrupted.
    pub fn run(&self) -> Result<()> {
        let address = Path::new("a request to the preview");
        std::thread::scope(|scope| {
            let served = loop {
                if interrupt::check().is_err() {
                    break Ok(());
                }
                match self.http.recv_timeout(WATCH_EVERY) {
                    // A request may wait for news or for a frame, and must not hold up the others.
                    Ok(Some(request)) => drop(scope.spawn(|| self.respond(request))),
                    Ok(None) => {}
                    Err(cause) => break Err(Error::io("read", address, &cause)),
                }
                self.update(Session::refresh);
            };
            self.update(Session::close);
            served
        })
    }

    fn respond(&self, mut request: Request) {
        let mut response = self.answer(&mut request);
        HEADERS.iter().for_each(|[name, value]| response.add_header(header(name, value)));
        // This fails only if the page has gone, or no longer wants the answer.
        request.respond(response.with_chunked_threshold(usize::MAX)).ok();
    }

    fn answer(&self, request: &mut Request) -> Response {
        if !self.is_from_our_page(request) {
            return plain(403, &format!("Only the page at {} is answered.", self.url()));
        }
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let answer = match (request.method(), path) {
            (Method::Get, "/") => Ok(text("text/html", include_str!("page.html"))),
            (Method::Get, "/page.css") => Ok(text("text/css", include_str!("page.css"))),
            (Method::Get, "/page.js") => Ok(text("text/javascript", include_str!("page.js"))),
            (Method::Get, "/player.js") => Ok(text("text/javascript", include_str!("player.js"))),
            (Method::Get, "/sliders.js") => Ok(text("text/javascript", include_str!("sliders.js"))),
            (Method::Get, "/recorder.js") => {
                Ok(text("text/javascript", include_str!("recorder.js")))
            }
            (Method::Get, "/state") => Ok(data(&self.state_after(parameter(query, "after")))),
            (Method::Get, "/frame") => self.frame(query),
            (Method::Post, "/draft") => self.change(request),
            (Method::Post, "/save") => {
                self.update(|session| session.save_scene().map(|()| data(&session.state())))
            }
            (Method::Post, "/save-recording") => self.session().save_takes().map(|files| {
                data(&json!(files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>()))
            }),
            _ => Ok(plain(404, "There is no such page.")),
        };
        answer.unwrap_or_else(|error| plain(422, &error.to_string()))
    }

    /// `Host` stops a site that points its own name at 127.0.0.1. `Origin`, which browsers send
    /// with every POST, and `Sec-Fetch-Site` stop one that calls this address.
    fn is_from_our_page(&self, request: &Request) -> bool {
        let value = |name| {
            let mut headers = request.headers().iter();
            headers.find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        let host = value("Host").unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        let is_get = *request.method() == Method::Get;
        // A link on another page may open ours.
        let opens_page = is_get && request.url() == "/";
        matches!(name, "127.0.0.1" | "localhost")
            && port == self.port.to_string()
            && value("Origin").map_or(is_get, |origin| origin.strip_prefix("http://") == Some(host))
            && (opens_page
                || matches!(value("Sec-Fetch-Site"), None | Some("same-origin" | "none")))
    }

    /// The state, once it is no longer the version that the page has.
    fn state_after(&self, version: Option<u64>) -> Value {
        let is_old =
            |now: &mut Session| Some(now.version()) == version && interrupt::check().is_ok();
        let waited = self.news.wait_timeout_while(self.session(), PATIENCE, is_old);
        waited.expect("no holder panics").0.state()
    }

    fn frame(&self, query: &str) -> Result<Response> {
        let (Some(reel), Some(number)) = (parameter(query, "reel"), parameter(query, "number"))
        else {
            return Err(Error::input("a frame needs `reel` and `number`"));
        };
        let frames = self.session().frames(reel);
        Ok(match frames.map(|frames| frames.get(number)).transpose()?.flatten() {
            Some(png) => {
                Response::from_data(&*png).with_header(header("Content-Type", "image/png"))
            }
            None => plain(204, ""),
        })
    }

    fn change(&self, request: &mut Request) -> Result<Response> {
        let body = files::read_bounded(request.as_reader(), Path::new("the request"))?;
        let draft =
            serde_json::from_slice(&body).map_err(|cause| Error::input(cause.to_string()))?;
        self.update(|session| session.change(draft).map(|()| data(&session.state())))
    }

    /// Works on the session, and wakes whoever waits for news of it.
    fn update<T>(&self, work: impl FnOnce(&mut Session<'a>) -> T) -> T {
        let mut session = self.session();
        let before = session.version();
        let outcome = work(&mut session);
        if session.version() != before {
            self.news.notify_all();
        }
        outcome
    }

    fn session(&self) -> MutexGuard<'_, Session<'a>> {
        self.session.lock().expect("no holder panics")
    }
}

/// Headers and body are two writes, and Nagle's algorithm would hold the second for 40 ms.
/// Connections inherit the option from the listener, where std offers it only on a stream.
fn without_delay(listener: TcpListener) -> TcpListener {
    #[cfg(not(windows))]
    type Socket = std::os::fd::OwnedFd;
    #[cfg(windows)]
    type Socket = std::os::windows::io::OwnedSocket;
    let stream = std::net::TcpStream::from(Socket::from(listener));
    stream.set_nodelay(true).ok();
    Socket::from(stream).into()
}

fn parameter<T: std::str::FromStr>(query: &str, name: &str) -> Option<T> {
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("our headers are ASCII")
}

fn text(kind: &str, body: &str) -> Response {
    Response::from_data(body).with_header(header("Content-Type", &format!("{kind}; charset=utf-8")))
}

fn plain(status: u16, body: &str) -> Response {
    text("text/plain", body).with_status_code(status)
}

fn data(value: &Value) -> Response {
    text("application/json", &value.to_string())
}
