//! What each request does. No request names a file to serve.

use super::{
    Starter, Subject,
    draft::Revision,
    gallery,
    http::{self, Request, Response},
    kinds,
    session::Session,
    tree::Edit,
};
use crate::{Error, Result, base::files::interrupt};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    sync::{Arc, Condvar, Mutex, MutexGuard},
    time::Duration,
};

/// How often the files are looked at.
const WATCH_EVERY: Duration = Duration::from_millis(20);
/// How long a request for news is held when there is none.
const PATIENCE: Duration = Duration::from_secs(20);

macro_rules! page {
    ($($name:literal),* $(,)?) => { &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = page![
    "index.html",
    "page.css",
    "inspector.css",
    "api.js",
    "colors.js",
    "curve.js",
    "dom.js",
    "exporter.js",
    "fields.js",
    "gallery.js",
    "gradient.js",
    "handles.js",
    "inspector.js",
    "keyboard.js",
    "kinds.js",
    "layers.js",
    "main.js",
    "notices.js",
    "numbers.js",
    "player.js",
    "recorder.js",
    "rows.js",
    "samples.js",
    "stage.js",
    "store.js",
    "stops.js",
    "tables.js",
    "toolbar.js",
    "tree.js",
];

pub struct Server {
    port: u16,
    shared: Arc<Shared>,
}

/// What every request's thread works on.
struct Shared {
    /// There is none until a scene is chosen from the gallery.
    session: Mutex<Option<Session>>,
    starter: Box<Starter>,
    news: Condvar,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Start {
    name: String,
    from: Option<String>,
}

impl Server {
    /// Answers on 127.0.0.1 from now until the program ends. Port 0 is any free one.
    pub fn start(
        subject: Option<Box<dyn Subject>>,
        starter: Box<Starter>,
        port: u16,
    ) -> Result<Self> {
        let session = Mutex::new(subject.map(Session::new).transpose()?);
        let shared = Arc::new(Shared { session, starter, news: Condvar::new() });
        let server = shared.clone();
        Ok(Self { port: http::serve(port, move |request| server.answer(request))?, shared })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Follows the scene's files until the program is interrupted, and then says what is not saved.
    pub fn watch(&self) -> Vec<String> {
        while interrupt::check().is_ok() {
            std::thread::sleep(WATCH_EVERY);
            self.shared.with_session(Session::refresh).ok();
        }
        self.shared.with_session(Session::close).unwrap_or_default()
    }
}

fn version_of(session: &Option<Session>) -> u64 {
    session.as_ref().map_or(0, Session::version)
}

fn state_of(session: &Option<Session>) -> Value {
    session
        .as_ref()
        .map_or_else(|| json!({ "version": 0, "gallery": gallery::list() }), Session::state)
}

impl Shared {
    fn answer(&self, request: &mut Request) -> Result<Response> {
        let answer = match (request.is_get(), request.is_post()) {
            (true, _) => self.get(request)?,
            (_, true) => self.post(request)?,
            _ => None,
        };
        Ok(answer.unwrap_or_else(|| Response::plain(404, "There is no such page.")))
    }

    fn get(&self, request: &Request) -> Result<Option<Response>> {
        Ok(Some(match request.path() {
            "/state" => {
                let after = request.parameter("after").ok();
                let is_old = |now: &mut _| Some(version_of(now)) == after;
                let waited = self.news.wait_timeout_while(self.session(), PATIENCE, is_old);
                Response::json(state_of(&waited.expect("no holder panics").0))
            }
            "/kinds" => Response::json(kinds::json()),
            "/frame" => self.frame(request)?,
            "/projection" => {
                let (clip, number) = (request.parameter("clip")?, request.parameter("number")?);
                Response::json(json!(
                    self.with_session(|it| it.playback(clip)?.projection(number))?
                ))
            }
            "/exported" => {
                let index = request.parameter("index")?;
                Response::of(
                    "application/octet-stream",
                    self.with_session(|it| it.exported(index))??,
                )
            }
            "/thumbnail" => Response::of(
                "image/png",
                gallery::thumbnail(&request.parameter::<String>("name")?)?,
            ),
            path => return Ok(page(if path == "/" { "/index.html" } else { path })),
        }))
    }

    fn frame(&self, request: &Request) -> Result<Response> {
        let (clip, number) = (request.parameter("clip")?, request.parameter("number")?);
        let picture = match self.with_session(|it| Some(it.playback(clip)?.frames()))? {
            Some(frames) if request.parameter("soonest") == Ok(true) => frames.soonest(number)?,
            Some(frames) => frames.exact(number)?,
            None => None,
        };
        Ok(picture.map_or_else(
            || Response::plain(204, ""),
            |it| {
                Response::of("image/png", &*it.png)
                    .with_header("x-coarse", &it.is_coarse.to_string())
            },
        ))
    }

    /// Every change is answered with the state that it leads to.
    fn post(&self, request: &mut Request) -> Result<Option<Response>> {
        type Change = Box<dyn FnOnce(&mut Session) -> Result<()>>;
        let change: Change = match request.path() {
            "/start" => return self.start(request.body()?).map(Some),
            "/edit" => {
                let edits: Vec<Edit> = request.body()?;
                Box::new(move |session| session.revise(|draft| draft.edit(&edits)))
            }
            "/merge" => {
                let revision: Revision = request.body()?;
                Box::new(move |session| session.revise(|draft| draft.merge(&revision)))
            }
            "/dismiss" => Box::new(|session| {
                session.dismiss();
                Ok(())
            }),
            "/perform" => {
                let performance = request.body()?;
                Box::new(move |session| {
                    session.perform(performance);
                    Ok(())
                })
            }
            "/view" => {
                let view = request.body()?;
                Box::new(move |session| session.look(view))
            }
            "/export" => {
                let product = request.body()?;
                Box::new(move |session| session.export(product))
            }
            "/save" => Box::new(Session::save_scene),
            "/save-recording" => Box::new(Session::save_performance),
            _ => return Ok(None),
        };
        self.with_session(|session| {
            change(session).map(|()| Some(Response::json(session.state())))
        })?
    }

    fn start(&self, Start { name, from }: Start) -> Result<Response> {
        let mut session = self.session();
        if session.is_none() {
            let is_plain = |c: char| c.is_alphanumeric() || " _-.".contains(c);
            if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
                return Err(Error::input("Name the scene with letters, digits, spaces, - and _."));
            }
            from.as_deref().map(gallery::find).transpose()?;
            *session = Some(Session::new((self.starter)(&name, from.as_deref())?)?);
            self.news.notify_all();
        }
        Ok(Response::json(state_of(&session)))
    }

    /// Works on the session, and wakes whoever waits for news of it.
    fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let mut session = self.session();
        let before = version_of(&session);
        let outcome = session.as_mut().map(work).ok_or_else(|| Error::input("no scene is open"));
        if version_of(&session) != before {
            self.news.notify_all();
        }
        outcome
    }

    fn session(&self) -> MutexGuard<'_, Option<Session>> {
        self.session.lock().expect("no holder panics")
    }
}

fn page(path: &str) -> Option<Response> {
    let (_, text) = PAGE.iter().find(|(name, _)| *name == path)?;
    let kind = match path.rsplit('.').next()? {
        "js" => "javascript",
        extension => extension,
    };
    Some(Response::of(&format!("text/{kind}; charset=utf-8"), *text))
}
