//! The preview over HTTP. No request names a file, and only the preview's own page is answered.

use super::{Subject, session::Session};
use crate::{
    Error, ErrorKind, Result,
    base::files::{self, interrupt},
};
use oxhttp::model::{Body, Method, StatusCode};
use serde_json::{Value, json};
use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    time::Duration,
};

/// How often the files are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);
/// How long a request for news is held when there is none.
const PATIENCE: Duration = Duration::from_secs(20);
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'";

type Request = oxhttp::model::Request<Body>;
type Response = oxhttp::model::Response<Body>;

pub struct Server {
    port: u16,
    shared: Arc<Shared>,
}

/// What every connection's thread works on.
struct Shared {
    session: Mutex<Session>,
    news: Condvar,
}

impl Server {
    /// Answers on 127.0.0.1 from now until the program ends. Port 0 is any free one.
    pub fn start(subject: Box<dyn Subject>, port: u16) -> Result<Self> {
        let session = Mutex::new(Session::new(subject)?);
        let shared = Arc::new(Shared { session, news: Condvar::new() });
        let listen = || -> io::Result<u16> {
            // oxhttp does not tell which port it got, so one is found first and then let go.
            let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
            let shared = shared.clone();
            let server = oxhttp::Server::new(move |request| shared.answer(request, address.port()));
            server.bind(address).spawn().map(|_| address.port())
        };
        // Another program may take that port in between.
        let port = listen().or_else(|_| listen()).map_err(|cause| {
            let message = format!("cannot listen on 127.0.0.1:{port}: {cause}; try another --port");
            Error::new(ErrorKind::Io, message)
        })?;
        Ok(Self { port, shared })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Follows the scene's files until the program is interrupted, and then lets a save finish.
    pub fn watch(&self) {
        while interrupt::check().is_ok() {
            std::thread::sleep(WATCH_EVERY);
            self.shared.update(Session::refresh);
        }
        drop(self.shared.session());
    }
}

impl Shared {
    fn answer(&self, request: &mut Request, port: u16) -> Response {
        if !is_from_our_page(request, port) {
            let why = format!("Only the page at http://127.0.0.1:{port}/ is answered.");
            return plain(StatusCode::FORBIDDEN, why);
        }
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let query = uri.query().unwrap_or_default();
        let page = |kind, text: &'static str| Ok(respond(StatusCode::OK, kind, text));
        let script = |text| page("text/javascript; charset=utf-8", text);
        let answer = match (method, uri.path()) {
            (Method::GET, "/") => page("text/html", include_str!("page.html")),
            (Method::GET, "/page.css") => page("text/css", include_str!("page.css")),
            (Method::GET, "/page.js") => script(include_str!("page.js")),
            (Method::GET, "/player.js") => script(include_str!("player.js")),
            (Method::GET, "/sliders.js") => script(include_str!("sliders.js")),
            (Method::GET, "/recorder.js") => script(include_str!("recorder.js")),
            (Method::GET, "/state") => Ok(data(&self.state_after(parameter(query, "after")))),
            (Method::GET, "/frame") => self.frame(query),
            (Method::POST, "/draft") => self.change(request),
            (Method::POST, "/save") => {
                self.update(|session| session.save_scene().map(|()| data(&session.state())))
            }
            (Method::POST, "/save-recording") => self.session().save_takes().map(|files| {
                data(&json!(files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>()))
            }),
            _ => Ok(plain(StatusCode::NOT_FOUND, "There is no such page.")),
        };
        answer.unwrap_or_else(|error| plain(StatusCode::UNPROCESSABLE_ENTITY, error.to_string()))
    }

    /// The state, once it is no longer the version that the page has.
    fn state_after(&self, version: Option<u64>) -> Value {
        let is_old = |now: &mut Session| Some(now.version()) == version;
        let waited = self.news.wait_timeout_while(self.session(), PATIENCE, is_old);
        waited.expect("no holder panics").0.state()
    }

    fn frame(&self, query: &str) -> Result<Response> {
        let (Some(clip), Some(number)) = (parameter(query, "clip"), parameter(query, "number"))
        else {
            return Err(Error::input("a frame needs `clip` and `number`"));
        };
        let frames = self.session().frames(clip);
        Ok(match frames.map(|frames| frames.get(number)).transpose()?.flatten() {
            Some(png) => respond(StatusCode::OK, "image/png", png.to_vec()),
            None => plain(StatusCode::NO_CONTENT, ""),
        })
    }

    fn change(&self, request: &mut Request) -> Result<Response> {
        let body = files::read_bounded(request.body_mut(), Path::new("the request"))?;
        let draft =
            serde_json::from_slice(&body).map_err(|cause| Error::input(cause.to_string()))?;
        self.update(|session| session.change(draft).map(|()| data(&session.state())))
    }

    /// Works on the session, and wakes whoever waits for news of it.
    fn update<T>(&self, work: impl FnOnce(&mut Session) -> T) -> T {
        let mut session = self.session();
        let before = session.version();
        let outcome = work(&mut session);
        if session.version() != before {
            self.news.notify_all();
        }
        outcome
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().expect("no holder panics")
    }
}

/// `Host` stops a site that points its own name at 127.0.0.1. `Origin`, which browsers send with
/// every POST, and `Sec-Fetch-Site` stop one that calls this address.
fn is_from_our_page(request: &Request, port: u16) -> bool {
    let value = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = value("host").unwrap_or_default();
    let (name, named_port) = host.split_once(':').unwrap_or((host, "80"));
    let is_get = request.method() == Method::GET;
    // A link on another page may open ours.
    let opens_page = is_get && request.uri().path() == "/";
    matches!(name, "127.0.0.1" | "localhost")
        && named_port == port.to_string()
        && value("origin").map_or(is_get, |origin| origin.strip_prefix("http://") == Some(host))
        && (opens_page || matches!(value("sec-fetch-site"), None | Some("same-origin" | "none")))
}

fn parameter<T: std::str::FromStr>(query: &str, name: &str) -> Option<T> {
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

fn respond(status: StatusCode, kind: &str, body: impl Into<Body>) -> Response {
    oxhttp::model::Response::builder()
        .status(status)
        .header("content-type", kind)
        .header("cache-control", "no-store")
        .header("content-security-policy", POLICY)
        .header("cross-origin-resource-policy", "same-origin")
        .header("x-content-type-options", "nosniff")
        .body(body.into())
        .expect("the headers are fixed")
}

fn plain(status: StatusCode, text: impl Into<String>) -> Response {
    respond(status, "text/plain; charset=utf-8", text.into())
}

fn data(value: &Value) -> Response {
    respond(StatusCode::OK, "application/json", value.to_string())
}
