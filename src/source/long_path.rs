//! Opens a file whose real path is too long for one system call. A short path can reach such a file through links.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{self, AtFlags, CWD, FileType, Mode, OFlags};

use super::{Child, Node, names};
use crate::platform::MAX_PATH;

const READ: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);
const FOLDER: OFlags = READ.union(OFlags::DIRECTORY);

pub fn is_long(path: &str) -> bool {
    path.len() > MAX_PATH
}

/// Opens `path` in chunks. Returns the last folder opened, and the rest of the path relative to it.
fn approach(path: &str) -> io::Result<(OwnedFd, &str)> {
    let mut folder = fs::openat(CWD, "/", FOLDER, Mode::empty())?;
    let mut rest = path.trim_start_matches('/');
    while is_long(rest) {
        let cut = memchr::memrchr(b'/', &rest.as_bytes()[..MAX_PATH]).ok_or(io::ErrorKind::InvalidFilename)?;
        folder = fs::openat(&folder, &*names::to_os(&rest[..cut])?, FOLDER, Mode::empty())?;
        rest = &rest[cut + 1..];
    }
    Ok((folder, rest))
}

fn node_at(folder: &File, name: impl rustix::path::Arg) -> io::Result<Node> {
    Ok(match FileType::from_raw_mode(fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode) {
        FileType::RegularFile => Node::File,
        FileType::Directory => Node::Folder,
        FileType::Symlink => Node::Link,
        _ => Node::Special,
    })
}

pub fn node(file: &str) -> io::Result<Node> {
    let (folder, rest) = approach(file)?;
    node_at(&folder.into(), &*names::to_os(rest)?)
}

pub fn link_target(link: &str) -> io::Result<String> {
    let (folder, rest) = approach(link)?;
    Ok(names::from_bytes(fs::readlinkat(folder, &*names::to_os(rest)?, Vec::new())?.as_bytes()))
}

pub fn open(file: &str) -> io::Result<File> {
    let (folder, rest) = approach(file)?;
    Ok(fs::openat(folder, &*names::to_os(rest)?, READ, Mode::empty())?.into())
}

pub fn children(folder: &str) -> io::Result<Vec<Child>> {
    let folder = open(folder)?;
    let mut children = Vec::new();
    for entry in fs::Dir::read_from(&folder)? {
        let entry = entry?;
        let name = names::from_bytes(entry.file_name().to_bytes());
        if name != "." && name != ".." {
            children.push(Child { name, node: node_at(&folder, entry.file_name())? });
        }
    }
    Ok(children)
}
