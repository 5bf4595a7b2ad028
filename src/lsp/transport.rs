//! Reads the client's messages. The reader in lsp-server is not used, because it stops at the first bad message and
//! allocates any length that a header asks for.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver};

use lsp_server::Message;

use crate::limits;

/// How many messages may wait. Beyond that the client has to wait, so memory stays flat.
pub const QUEUE: usize = 32;

const LENGTH: &str = "content-length:";

/// A line longer than this cannot be a header, so only its end is kept.
const LINE_BYTES: u64 = 4096;

/// A message, or the reason why the input was not a valid message.
pub type Incoming = Result<Message, String>;

/// The channel closes at the end of the input.
pub fn listen(input: impl Read + Send + 'static) -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::sync_channel(QUEUE);
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while read(&mut input).is_ok_and(|incoming| sender.send(incoming).is_ok()) {}
    });
    receiver
}

/// Whatever stands before the next `Content-Length` is skipped, so one bad message does not spoil the next.
fn read(input: &mut impl BufRead) -> io::Result<Incoming> {
    let mut written = None;
    loop {
        let line = end_of_line(input)?.to_ascii_lowercase();
        match line.rsplit_once(LENGTH) {
            Some((_, value)) => written = Some(value.trim().to_owned()),
            None if line.trim().is_empty() => break,
            None => {}
        }
    }
    let Some(length) = written.and_then(|written| written.parse::<u64>().ok()) else {
        return Ok(Err("it has no valid Content-Length header".to_owned()));
    };
    if length > limits::MESSAGE_BYTES {
        return Ok(Err(format!("it is larger than the limit of {} MiB", limits::MESSAGE_BYTES >> 20)));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(serde_json::from_slice(&body).map_err(|error| match error.is_data() {
        true => "it is not a request, a response or a notification".to_owned(),
        false => format!("it is not valid JSON: {error}"),
    }))
}

fn end_of_line(input: &mut impl BufRead) -> io::Result<String> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        line.drain(..line.len().saturating_sub(LINE_BYTES as usize));
        if input.take(LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(String::from_utf8_lossy(&line).into_owned())
}
