//! The files as they are on this machine.

use std::fs;
use std::io::Read;

use walkdir::WalkDir;

use super::{Child, Layer, Node, ReadError};
use crate::limits;
use crate::platform::{self, path};

pub struct Real;

fn node(file_type: fs::FileType) -> Node {
    match file_type {
        _ if file_type.is_symlink() => Node::Link,
        _ if file_type.is_dir() => Node::Folder,
        _ if file_type.is_file() => Node::File,
        _ => Node::Special,
    }
}

impl Layer for Real {
    fn node(&self, file: &str) -> Option<Node> {
        fs::symlink_metadata(file).ok().map(|metadata| node(metadata.file_type()))
    }

    fn link_target(&self, link: &str) -> Option<String> {
        fs::read_link(link).ok().map(|target| path::from_os(&target))
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let mut children = Vec::new();
        for entry in WalkDir::new(folder).min_depth(1).max_depth(1) {
            match entry {
                Ok(entry) => {
                    let name = entry.file_name().to_string_lossy().into_owned();
                    children.push(Child { name, node: node(entry.file_type()) });
                }
                // A child that cannot be opened is still a child; the error comes again when it is entered.
                Err(error) => match error.path().filter(|_| error.depth() > 0).and_then(|file| file.file_name()) {
                    Some(name) => {
                        children.push(Child { name: name.to_string_lossy().into_owned(), node: Node::Folder })
                    }
                    None => return Err(std::io::Error::from(error).into()),
                },
            }
        }
        children.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        children.dedup_by(|left, right| left.name == right.name);
        Ok(children)
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        let handle = platform::open_without_blocking(file)?;
        let metadata = handle.metadata()?;
        if !metadata.is_file() {
            return Err(ReadError::Special);
        }
        let mut bytes = Vec::new();
        if metadata.len() <= limits::FILE_BYTES {
            bytes.reserve(metadata.len() as usize + 1);
            handle.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
        }
        if metadata.len().max(bytes.len() as u64) > limits::FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
    }
}
