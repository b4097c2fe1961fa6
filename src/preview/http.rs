//! HTTP on the loopback address. Only the preview's own page is answered.

use crate::{Error, ErrorKind, Result, base::files};
use serde::de::DeserializeOwned;
use std::{
    io::Cursor,
    net::{Ipv4Addr, TcpListener},
    path::Path,
    str::FromStr,
    sync::Arc,
    thread,
};
use tiny_http::{Header, Method};

const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Request(tiny_http::Request);
pub struct Response(tiny_http::Response<Cursor<Vec<u8>>>);

/// Answers from now until the program ends, and gives the port. Port 0 is any free one.
pub fn serve(
    port: u16,
    answer: impl Fn(&mut Request) -> Result<Response> + Send + Sync + 'static,
) -> Result<u16> {
    let listen = || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        // Or else the end of each answer waits some 40 ms for the browser to acknowledge its start.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        Ok((listener.local_addr()?.port(), tiny_http::Server::from_listener(listener, None)?))
    };
    let (port, server) = listen().map_err(|cause| {
        let message = format!("cannot listen on 127.0.0.1:{port}: {cause}; try another --port");
        Error::new(ErrorKind::Io, message)
    })?;
    let answer = Arc::new(answer);
    thread::spawn(move || {
        for mut request in server.incoming_requests().map(Request) {
            let answer = answer.clone();
            thread::spawn(move || {
                let response = match request.is_from_our_page(port) {
                    true => {
                        answer(&mut request).unwrap_or_else(|error| Response::plain(422, error))
                    }
                    false => Response::plain(
                        403,
                        format!("Only the page at http://127.0.0.1:{port}/ is answered."),
                    ),
                };
                request.0.respond(response.0).ok();
            });
        }
    });
    Ok(port)
}

impl Request {
    pub fn is_get(&self) -> bool {
        *self.0.method() == Method::Get
    }

    pub fn is_post(&self) -> bool {
        *self.0.method() == Method::Post
    }

    pub fn path(&self) -> &str {
        self.0.url().split('?').next().unwrap_or_default()
    }

    pub fn parameter<T: FromStr>(&self, name: &str) -> Result<T> {
        let mut pairs = self.0.url().split(['?', '&']).skip(1);
        let found = pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok());
        found.ok_or_else(|| Error::input(format!("this request needs `{name}`")))
    }

    pub fn body<T: DeserializeOwned>(&mut self) -> Result<T> {
        let body = files::read_bounded(self.0.as_reader(), Path::new("the request"))?;
        serde_json::from_slice(&body).map_err(|cause| Error::input(cause.to_string()))
    }

    /// `Host` stops a site that points its own name at 127.0.0.1. `Origin`, which browsers send with
    /// every POST, and `Sec-Fetch-Site` stop one that calls this address.
    fn is_from_our_page(&self, port: u16) -> bool {
        let value = |name| {
            let found = self.0.headers().iter().find(|header| header.field.equiv(name));
            found.map(|header| header.value.as_str())
        };
        let host = value("host").unwrap_or_default();
        let (name, named_port) = host.split_once(':').unwrap_or((host, "80"));
        // A link on another page may open ours.
        let opens_page = self.is_get() && self.path() == "/";
        matches!(name, "127.0.0.1" | "localhost")
            && named_port == port.to_string()
            && value("origin")
                .map_or(self.is_get(), |origin| origin.strip_prefix("http://") == Some(host))
            && (opens_page
                || matches!(value("sec-fetch-site"), None | Some("same-origin" | "none")))
    }
}

impl Response {
    pub fn of(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        let response =
            Self(tiny_http::Response::from_data(body).with_chunked_threshold(usize::MAX));
        let headers = HEADERS.into_iter().chain([("content-type", kind)]);
        headers.fold(response, |response, (name, value)| response.with_header(name, value))
    }

    pub fn plain(status: u16, text: impl ToString) -> Self {
        Self(Self::of("text/plain; charset=utf-8", text.to_string()).0.with_status_code(status))
    }

    pub fn json(json: impl ToString) -> Self {
        Self::of("application/json", json.to_string())
    }

    pub fn with_header(self, name: &str, value: &str) -> Self {
        Self(self.0.with_header(Header::from_bytes(name, value).expect("our headers are ASCII")))
    }
}
