//! Reads files from this machine's file system.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};

#[cfg(unix)]
use super::long_path;
use super::{Child, Layer, Node, ReadError, names};
use crate::limits;
use crate::platform::{self, Style};

pub struct Real;

impl Layer for Real {
    fn node(&self, file: &str) -> Result<Option<Node>, ReadError> {
        match node(file) {
            Ok(node) => Ok(Some(node)),
            Err(error) if means_absent(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    fn link_target(&self, link: &str) -> Result<String, ReadError> {
        #[cfg(unix)]
        if long_path::is_long(link) {
            return Ok(long_path::link_target(link)?);
        }
        let target = fs::read_link(names::to_os(link)?)?;
        Ok(Style::NATIVE.plain(&names::from_bytes(target.as_os_str().as_encoded_bytes())))
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let mut children = children(folder)?;
        children.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(children)
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        read(file, limits::FILE_BYTES)
    }
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(file: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
    let handle = open(file)?;
    let metadata = handle.metadata()?;
    if !metadata.is_file() {
        return Err(ReadError::Special);
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    // A file can hold more than its size says, as those under /proc do.
    handle.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(ReadError::TooLarge) } else { Ok(bytes) }
}

/// Whether the error means that nothing is at the path. That includes a name that is too long or has a forbidden
/// character.
fn means_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename | ErrorKind::InvalidInput
    )
}

fn node_of(file_type: fs::FileType) -> Node {
    match file_type {
        _ if file_type.is_symlink() => Node::Link,
        _ if file_type.is_dir() => Node::Folder,
        _ if file_type.is_file() => Node::File,
        _ => Node::Special,
    }
}

fn node(file: &str) -> io::Result<Node> {
    #[cfg(unix)]
    if long_path::is_long(file) {
        return long_path::node(file);
    }
    Ok(node_of(fs::symlink_metadata(names::to_os(file)?)?.file_type()))
}

fn open(file: &str) -> io::Result<File> {
    #[cfg(unix)]
    if long_path::is_long(file) {
        return long_path::open(file);
    }
    platform::open_without_blocking(&*names::to_os(file)?)
}

fn children(folder: &str) -> io::Result<Vec<Child>> {
    #[cfg(unix)]
    if long_path::is_long(folder) {
        return long_path::children(folder);
    }
    let child = |entry: fs::DirEntry| Child {
        name: names::from_bytes(entry.file_name().as_encoded_bytes()),
        // List an entry even if its type cannot be read. The error is reported when it is entered.
        node: entry.file_type().map_or(Node::Folder, node_of),
    };
    fs::read_dir(names::to_os(folder)?)?.map(|entry| entry.map(child)).collect()
}
