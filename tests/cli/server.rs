//! A mirror and a proxy on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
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
            reply(&mut stream, &tree, fault);
        }
    });
    url
}

/// A SOCKS5 proxy that connects to nothing: it answers every request itself, from `tree`.
pub fn socks_proxy(tree: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            // A greeting with one way to log in, and a request for an IPv4 address.
            stream.read_exact(&mut [0; 3]).unwrap();
            stream.write_all(&[5, 0]).unwrap();
            stream.read_exact(&mut [0; 10]).unwrap();
            stream.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]).unwrap();
            reply(&mut stream, &tree, None);
        }
    });
    url
}

fn reply(stream: &mut TcpStream, tree: &Path, fault: Option<(&str, Fault)>) {
    let path = requested_file(stream);
    match (fault, fs::read(tree.join(&path))) {
        (Some((ending, fault)), _) if path.ends_with(ending) => fault(stream),
        (_, Ok(body)) => answer(stream, "200 OK", body.len(), &body),
        (_, Err(_)) => answer(stream, "404 Not Found", 0, b""),
    }
}

/// The FILE of `GET /TAG/FILE HTTP/1.1`.
fn requested_file(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let target = request[0].split(' ').nth(1).unwrap();
    target.splitn(3, '/').nth(2).unwrap().to_owned()
}
