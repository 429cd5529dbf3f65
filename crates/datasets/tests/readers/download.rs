//! Downloads, from a server on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};

use flate2::Compression;
use flate2::write::GzEncoder;
use gsmax_datasets::{Archive, Dataset, Format};
use gsmax_observe::{Event, Observer};
use sha2::{Digest, Sha256};

/// How the server answers one request.
#[derive(Clone, Copy)]
enum Reply {
    Whole,
    CutAfter(usize),
    IgnoreRange,
    Corrupt,
    NotFound,
}

/// A CIFAR-100 of one record in each split.
fn archive_bytes() -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
    for name in ["cifar-100-binary/train.bin", "cifar-100-binary/test.bin"] {
        let mut header = tar::Header::new_gnu();
        header.set_size(3074);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, &[7; 3074][..]).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// Gives these replies and closes. The thread returns the offsets that were asked for.
fn serve(replies: &'static [Reply]) -> (Archive, JoinHandle<Vec<usize>>) {
    let (listener, bytes) = (TcpListener::bind("127.0.0.1:0").unwrap(), archive_bytes());
    let archive = Archive {
        site: format!("http://{}/", listener.local_addr().unwrap()),
        bytes: bytes.len() as u64,
        sha256: format!("{:x}", Sha256::digest(&bytes)),
        ..Archive::of(&Format::Cifar100).unwrap()
    };
    let answer = move |reply: &Reply| {
        let mut stream = listener.accept().unwrap().0;
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        assert_eq!(request[0], "GET /cifar-100-binary.tar.gz HTTP/1.1");
        let range = request.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
        let from: usize = range.trim_end_matches('-').parse().unwrap();
        let (status, body) = match reply {
            Reply::Whole | Reply::CutAfter(_) => (206, bytes[from..].to_vec()),
            Reply::IgnoreRange => (200, bytes.clone()),
            Reply::Corrupt => (206, bytes[from..].iter().map(|byte| byte ^ 1).collect()),
            Reply::NotFound => (404, Vec::new()),
        };
        write!(stream, "HTTP/1.1 {status} \r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        let sent = if let Reply::CutAfter(count) = reply { &body[..*count] } else { &body };
        stream.write_all(sent).unwrap();
        from
    };
    (archive, thread::spawn(move || replies.iter().map(answer).collect()))
}

#[derive(Default)]
struct Position(AtomicU64);

impl Observer for Position {
    fn on(&self, event: Event) {
        match event {
            Event::Advanced(units) => drop(self.0.fetch_add(units, Ordering::Relaxed)),
            _ => self.0.store(0, Ordering::Relaxed),
        }
    }
}

#[test]
fn a_cut_connection_is_taken_up_where_it_stopped_and_nothing_is_fetched_twice() {
    use Reply::*;
    for (replies, offsets) in [
        (&[Whole][..], &[0][..]),
        (&[CutAfter(1000), CutAfter(0), CutAfter(500), Whole], &[0, 1000, 1000, 1500]),
        (&[CutAfter(1000), IgnoreRange], &[0, 1000]),
    ] {
        let (cache, position) = (tempfile::tempdir().unwrap(), Position::default());
        let (archive, server) = serve(replies);
        let folder = archive.fetch(cache.path(), &position).unwrap();
        assert_eq!(server.join().unwrap(), offsets);
        assert_eq!(position.0.into_inner(), archive.bytes);
        assert_eq!(Dataset::read(&Format::Cifar100, &folder).unwrap().train.coarse.len(), 1);
        assert_eq!(archive.fetch(cache.path(), &()).unwrap(), folder);
        assert_eq!(cache.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_failure_names_the_address_and_the_next_try_succeeds() {
    use Reply::*;
    for (replies, cause, offset) in [
        (&[CutAfter(1000), NotFound, NotFound, NotFound, Whole][..], "404", 1000),
        (&[Corrupt, Whole], "wrong checksum", 0),
    ] {
        let (cache, (archive, server)) = (tempfile::tempdir().unwrap(), serve(replies));
        let message = archive.fetch(cache.path(), &()).unwrap_err().to_string();
        assert!(message.starts_with(&archive.site) && message.contains(cause), "{message}");
        Dataset::read(&Format::Cifar100, archive.fetch(cache.path(), &()).unwrap()).unwrap();
        assert_eq!(server.join().unwrap().pop(), Some(offset));
    }
}
