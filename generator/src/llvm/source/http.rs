//! One HTTP request, and each way for it to fail in words. Only in builds with the feature `fetch`.

use std::error::Error;
use std::io::{self, ErrorKind, Read};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::header::RETRY_AFTER;

use crate::support::input::read_limited;
use crate::support::terminal::Progress;

const CA_ADVICE: &str = "check the CA store, SSL_CERT_FILE and SSL_CERT_DIR";

/// How many times one file is requested from a server that is busy or failing.
const MAX_TRIES: u32 = 4;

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
    let response = request(&client, url, timeout, &progress)?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::NOT_FOUND => return Ok(None),
        status => return Err(format!("the server answered {status}")),
    }
    let deadline = Instant::now() + timeout * 10;
    let body = Body { response, progress, received: 0, deadline };
    read_limited(body).map(Some).map_err(|error| body_failure(&error, timeout))
}

/// Requests `url`, and tries again while the server answers 429 or 5xx. The waits are those of the
/// server's `Retry-After` header, or else 1, 2 and 4 seconds. No wait ends later than `timeout` after
/// the first request.
fn request(
    client: &Client,
    url: &str,
    timeout: Duration,
    progress: &Progress,
) -> Result<Response, String> {
    let start = Instant::now();
    let mut tries = 0;
    loop {
        let response = client.get(url).send().map_err(|error| request_failure(&error, timeout))?;
        let status = response.status();
        if status != StatusCode::TOO_MANY_REQUESTS && !status.is_server_error() {
            return Ok(response);
        }
        tries += 1;
        if tries == MAX_TRIES {
            return Err(format!("the server answered {status} to each of {tries} tries"));
        }
        let wait = retry_after(&response).unwrap_or(Duration::from_secs(1 << (tries - 1)));
        let seconds = wait.as_secs();
        if wait > timeout.saturating_sub(start.elapsed()) {
            return Err(format!(
                "the server answered {status}, and the next try, in {seconds} s, would be past the \
                 time-out of {} s (see `--timeout`)",
                timeout.as_secs()
            ));
        }
        progress.show(format_args!("{status}; trying again in {seconds} s"));
        thread::sleep(wait);
    }
}

/// Returns how long the `Retry-After` header of `response` says to wait. It holds either a number
/// of seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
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
