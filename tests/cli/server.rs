//! A mirror on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::{fs, thread};

/// Takes over the answer for one file.
pub type Fault = fn(&mut TcpStream);

pub fn answer(stream: &mut TcpStream, status: &str, length: usize, body: &[u8]) {
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    // The client may hang up first, which is what some tests are about.
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
}

/// Serves `tree` under any tag, and returns its URL. `fault` applies to paths with that ending.
pub fn serve(tree: PathBuf, fault: Option<(&'static str, Fault)>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let path = requested_file(&stream);
            match (fault, fs::read(tree.join(&path))) {
                (Some((ending, fault)), _) if path.ends_with(ending) => fault(&mut stream),
                (_, Ok(body)) => answer(&mut stream, "200 OK", body.len(), &body),
                (_, Err(_)) => answer(&mut stream, "404 Not Found", 0, b""),
            }
        }
    });
    url
}

/// The FILE of `GET /TAG/FILE HTTP/1.1`.
fn requested_file(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let target = request[0].split(' ').nth(1).unwrap();
    target.splitn(3, '/').nth(2).unwrap().to_owned()
}
