//! Downloads one file.

use std::fmt;
use std::time::Duration;

use super::Tag;
use crate::diagnostic::{Diagnostic, Result};

pub const DEFAULT_MIRROR: &str = "https://raw.githubusercontent.com/llvm/llvm-project";

const WAY_OUT: &str =
    "try again, or run `vendor TAG` with `--from CHECKOUT`, `--llc PATH` or `--mirror URL`";

/// The cause of a failure that a build with the feature `fetch` would not have.
#[derive(Debug)]
pub struct NoDownloader;

impl fmt::Display for NoDownloader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this build lacks the feature `fetch`")
    }
}

impl std::error::Error for NoDownloader {}

pub struct Mirror {
    pub base: String,
    /// How long the server may be silent. A whole file may take ten times as long.
    #[cfg_attr(not(feature = "fetch"), allow(dead_code))]
    pub timeout: Duration,
}

impl Mirror {
    pub fn url(&self, tag: Tag, path: &str) -> String {
        format!("{}/{tag}/{path}", self.base.trim().trim_end_matches('/'))
    }

    #[cfg(not(feature = "fetch"))]
    pub fn download(&self, url: &str) -> Result<Vec<u8>> {
        let error = Diagnostic::error(format!("cannot download {url}: {NoDownloader}"));
        Err(error.caused_by(NoDownloader).help(WAY_OUT))
    }

    #[cfg(feature = "fetch")]
    pub fn download(&self, url: &str) -> Result<Vec<u8>> {
        http::get(url, self.timeout).map_err(|cause| {
            Diagnostic::error(format!("cannot download {url}: {cause}")).help(WAY_OUT)
        })
    }
}

#[cfg(feature = "fetch")]
mod http {
    use std::error::Error;
    use std::io::{self, ErrorKind, Read};
    use std::time::{Duration, Instant};

    use reqwest::StatusCode;
    use reqwest::blocking::{Client, Response};

    use crate::terminal::Progress;

    /// The error is the cause, in words.
    pub fn get(url: &str, timeout: Duration) -> Result<Vec<u8>, String> {
        let timed_out = || {
            format!(
                "timed out: the server stalled or is too slow (the time-out is {} s; see `--timeout`)",
                timeout.as_secs()
            )
        };
        let progress =
            Progress::new(format!("downloading {}", url.rsplit('/').next().unwrap_or(url)));
        let client = Client::builder().timeout(timeout).user_agent("nvptx-featgen").build();
        let response =
            client.and_then(|client| client.get(url).send()).map_err(|error| match &error {
                error if error.is_timeout() => timed_out(),
                error if error.is_builder() => {
                    format!("this is no http or https URL ({})", root_cause(error))
                }
                error if error.is_connect() => {
                    format!("cannot connect; is there a network? ({})", root_cause(error))
                }
                error => format!("the connection was cut or garbled ({})", root_cause(error)),
            })?;
        match response.status() {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND => {
                return Err("404 Not Found; is the tag spelt right, and released?".to_owned());
            }
            status => return Err(format!("the server answered {status}")),
        }
        let body =
            Body { response, progress, received: 0, deadline: Instant::now() + timeout * 10 };
        let bytes = crate::source::read_limited(body).map_err(|error| {
            let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>());
            match error.kind() {
                ErrorKind::FileTooLarge => error.to_string(),
                kind if kind == ErrorKind::TimedOut
                    || inner.is_some_and(reqwest::Error::is_timeout) =>
                {
                    timed_out()
                }
                _ => format!(
                    "the connection was cut before the end of the file ({})",
                    root_cause(&error)
                ),
            }
        })?;
        // No TableGen or C++ file starts with `<`, whatever type the server claims.
        match crate::source::decode(url, &bytes).content.trim_start().chars().next() {
            Some('<') => {
                Err("the server sent an HTML page, perhaps a proxy's login or error page"
                    .to_owned())
            }
            None => Err("the server sent an empty file".to_owned()),
            Some(_) => Ok(bytes),
        }
    }

    fn root_cause(error: &(dyn Error + 'static)) -> String {
        error.source().map_or_else(|| error.to_string(), root_cause)
    }

    struct Body {
        response: Response,
        progress: Progress,
        received: usize,
        deadline: Instant,
    }

    impl Read for Body {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if Instant::now() > self.deadline {
                return Err(ErrorKind::TimedOut.into());
            }
            let count = self.response.read(buffer)?;
            self.received += count;
            self.progress.show(format_args!("{} KiB", self.received >> 10));
            Ok(count)
        }
    }
}
