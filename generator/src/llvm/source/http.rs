//! One HTTP request, and each way for it to fail in words. Only in builds with the feature `fetch`.

use std::error::Error;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};

use crate::support::input::read_limited;
use crate::support::terminal::Progress;

const CA_ADVICE: &str = "check the CA store, SSL_CERT_FILE and SSL_CERT_DIR";

/// Downloads `url`. `None` if the server has no such file. The error is the cause, in words.
pub fn get(url: &str, timeout: Duration) -> Result<Option<Vec<u8>>, String> {
    let file = url.rsplit('/').next().unwrap_or(url);
    let progress = Progress::new(format!("downloading {file}"));
    let client = Client::builder().timeout(timeout).user_agent("nvptx-featgen").build();
    let client = client.map_err(|error| {
        format!(
            "the system's CA certificates cannot be loaded; {CA_ADVICE} ({})",
            root_cause(&error)
        )
    })?;
    let response = client.get(url).send().map_err(|error| request_failure(&error, timeout))?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::NOT_FOUND => return Ok(None),
        status => return Err(format!("the server answered {status}")),
    }
    let deadline = Instant::now() + timeout * 10;
    let body = Body { response, progress, received: 0, deadline };
    read_limited(body).map(Some).map_err(|error| body_failure(&error, timeout))
}

fn request_failure(error: &reqwest::Error, timeout: Duration) -> String {
    let cause = root_cause(error);
    if error.is_timeout() {
        timed_out(timeout)
    } else if error.is_builder() {
        format!("this is no http or https URL ({cause})")
    } else if error.is_redirect() {
        format!("the server's redirects lead nowhere ({cause})")
    } else if cause.contains("certificate") {
        format!("the server's certificate is not trusted; {CA_ADVICE} ({cause})")
    } else if error.is_connect() {
        format!("cannot connect; check the network and any proxy ({cause})")
    } else {
        format!("the connection was cut or garbled ({cause})")
    }
}

fn body_failure(error: &io::Error, timeout: Duration) -> String {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>());
    if error.kind() == ErrorKind::FileTooLarge {
        error.to_string()
    } else if error.kind() == ErrorKind::TimedOut || inner.is_some_and(reqwest::Error::is_timeout) {
        timed_out(timeout)
    } else {
        format!("the connection was cut before the end of the file ({})", root_cause(error))
    }
}

fn timed_out(timeout: Duration) -> String {
    let seconds = timeout.as_secs();
    format!(
        "timed out: the server stalled or is too slow (the time-out is {seconds} s; see `--timeout`)"
    )
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// A reply's body, which shows its progress and ends at a deadline.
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
