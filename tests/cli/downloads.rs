//! Downloads from servers on loopback: bad replies, proxies, passwords and `--offline`.
#![cfg(feature = "fetch")]

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::server::{Fault, answer, serve, socks_proxy};
use crate::support::*;

fn mirror() -> String {
    serve(fixture("llvm-next"), None)
}

#[test]
fn a_file_that_is_no_source_is_never_pinned() {
    let scratch = Scratch::project();
    let mirror = serve(scratch.path("next"), None);
    let contents: [(&[u8], &str); 6] = [
        (b"", "an empty file"),
        (b"\xef\xbb\xbf \r\n", "an empty file"),
        (b"{\"message\": \"rate limit exceeded\"}\n", "JSON"),
        (b"[{\"error\": 1}]", "JSON"),
        (b"Not found; try again later\n", "neither TableGen nor C++"),
        (b"\x1f\x8b\x08\0\0;\n", "binary data"),
    ];
    for path in files(&fixture("llvm-next")).keys() {
        for (content, cause) in contents {
            scratch.copy(&fixture("llvm-next"), "next");
            scratch.write(scratch.path("next").join(path), content);
            let name = path.file_name().unwrap().to_str().unwrap();
            scratch.run(&format!("vendor 24.1.0 --mirror {mirror}")).code(2).says(cause).says(name);
            scratch.run("vendor 24.1.0 --from next").code(2).says(cause).says(name);
        }
    }
    assert!(!scratch.path("vendor-td/llvmorg-24.1.0").exists());
}

#[test]
fn only_a_404_for_the_first_file_blames_the_tag() {
    let not_found: Fault = |stream| answer(stream, "404 Not Found", 0, b"");
    let vendor_without = |file| {
        let mirror = serve(fixture("llvm-next"), Some((file, not_found)));
        Scratch::new().run(&format!("vendor 24.1.0 --mirror {mirror}")).code(2).says(file)
    };
    vendor_without("/NVPTX.td").says("is the tag spelt right");
    assert!(!vendor_without("/Cuda.cpp").says("but not this file").stderr.contains("spelt"));
}

#[test]
fn a_broken_ca_store_is_named() {
    let scratch = Scratch::new();
    scratch.write("ca.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    let mut command = scratch.command(PROGRAM);
    command.args(["vendor", "24.1.0", "--mirror", &mirror()]);
    command.env("SSL_CERT_FILE", "ca.pem").env_remove("SSL_CERT_DIR");
    let run = Run::of(&mut command).code(2).says("CA certificates").says("SSL_CERT_FILE");
    assert!(!run.stderr.contains("no http or https URL"));
}

#[test]
fn a_socks_proxy_is_used() {
    let scratch = Scratch::new();
    // This mirror has nothing, so the files can only come by way of the proxy.
    let empty = serve(scratch.path("nothing"), None);
    let mut command = scratch.command(PROGRAM);
    command.args(["vendor", "24.1.0", "--mirror", &empty]);
    for variable in ["NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy", "all_proxy"] {
        command.env_remove(variable);
    }
    Run::of(command.env("ALL_PROXY", socks_proxy(fixture("llvm-next")))).code(0);
}

#[test]
fn no_message_or_pin_holds_a_mirrors_password() {
    let scratch = Scratch::project();
    // A warning names the URL of its file.
    scratch.edit(&format!("next/{NVPTX}/NVPTXSubtarget.cpp"), "return 74;", "return X;");
    let working = serve(scratch.path("next"), None).replace("//", "//me:s3cret@");
    let empty = serve(scratch.path("nothing"), None).replace("//", "//me:s3c@ret@");
    let mut runs = vec![
        scratch.run(&format!("vendor 24.1.0 --mirror {working}")).code(0).says("127.0.0.1"),
        scratch.run(&format!("vendor 24.1.1 --mirror {empty}")).code(2).says("127.0.0.1"),
        scratch.run(&format!("vendor 24.1.1 --mirror {}", &empty["http://".len()..])).code(2),
        scratch.run(&format!("vendor 24.1.1 --mirror {}", empty.replace("http", "htp"))).code(2),
    ];
    scratch.edit("featgen.toml", "llvm = [", &format!("mirror = \"{working}\" x\nllvm = ["));
    runs.push(scratch.run("regen").code(2).says("mirror = "));
    for run in runs {
        assert!(!run.stderr.contains("s3c") && !run.stderr.contains("ret@"), "{}", run.stderr);
    }
    for bytes in files(&scratch.path("vendor-td")).values() {
        assert!(!String::from_utf8_lossy(bytes).contains("s3c"));
    }
}

#[test]
fn offline_every_command_says_what_to_run_and_downloads_nothing() {
    let scratch = Scratch::project();
    scratch.run("regen --offline").code(0);
    scratch.run(&format!("dump --offline next/{NVPTX}/NVPTX.td")).code(0);
    scratch.run("vendor 24.1.1 --offline --from next").code(0);
    scratch.edit(
        "featgen.toml",
        "llvm = [",
        &format!("mirror = \"{}\"\nllvm = [\"24.1.0\",", mirror()),
    );
    for command in ["regen", "query", "diff 22 24.1.0", "verify --llc none", "vendor 24.1.0"] {
        for arguments in [format!("{command} --offline"), format!("--offline {command}")] {
            scratch.run(&arguments).code(2).says("`--offline`").says("vendor llvmorg-24.1.0");
        }
    }
    assert!(!scratch.path("vendor-td/llvmorg-24.1.0").exists());
    scratch.run("query").code(0).says("downloading");
}

/// Runs `vendor` against a mirror on which `fault` answers the requests for `NVPTX.td`.
fn vendor_with(fault: Fault) -> Run {
    let mirror = serve(fixture("llvm-next"), Some(("/NVPTX.td", fault)));
    Scratch::new().run(&format!("vendor 24.1.0 --timeout 600 --mirror {mirror}"))
}

#[test]
fn a_busy_server_is_asked_again() {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    vendor_with(|stream| {
        let refusals = [
            "502 Bad Gateway",
            "429 Too Many Requests\r\nRetry-After: 0",
            "503 Service Unavailable\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT",
        ];
        let file = read(fixture(&format!("llvm-next/{NVPTX}/NVPTX.td")));
        match refusals.get(REQUESTS.fetch_add(1, Ordering::SeqCst)) {
            Some(status) => answer(stream, status, 0, b""),
            None => answer(stream, "200 OK", file.len(), file.as_bytes()),
        }
    })
    .code(0);
    assert_eq!(REQUESTS.load(Ordering::SeqCst), 4);
}

#[test]
fn the_tries_end_after_four_or_at_the_time_out_and_a_refusal_gets_only_one() {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    fn refuse(stream: &mut std::net::TcpStream, status: &str) {
        REQUESTS.fetch_add(1, Ordering::SeqCst);
        answer(stream, status, 0, b"");
    }
    let cases: [(Fault, &str, usize); 4] = [
        (|stream| refuse(stream, "500 Oops\r\nRetry-After: 0"), "each of 4 tries", 4),
        (|stream| refuse(stream, "429 Slow\r\nRetry-After: 3600"), "in 3600 s, would be past", 1),
        (
            |stream| refuse(stream, "429 Slow\r\nRetry-After: Fri, 31 Dec 9999 23:59:59 GMT"),
            "past the time-out of 600 s",
            1,
        ),
        (|stream| refuse(stream, "403 Forbidden\r\nRetry-After: 0"), "answered 403", 1),
    ];
    for (fault, cause, requests) in cases {
        vendor_with(fault).code(2).says(cause);
        assert_eq!(REQUESTS.swap(0, Ordering::SeqCst), requests, "{cause}");
    }
}
