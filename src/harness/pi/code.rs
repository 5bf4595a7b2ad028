//! Searches the source code of extensions, to find which one added a tool or a text. Sessions do not record this.

use std::sync::Arc;

use memchr::memmem;

use crate::harness::Loader;
use crate::model::{Document, Owner};
use crate::platform::path;
use crate::source::{Kind, Node};

/// The event with which an extension gives pi more skills.
pub const ADDS_SKILLS: &str = "resources_discover";

/// The limits on how much of each extension is read.
const FILES: usize = 1000;
const BYTES: usize = 16 << 20;
/// The search phrase is long enough to be unique, and short enough to avoid most escapes and string concatenations.
const PHRASE_BYTES: usize = 32;
/// The limit on total bytes searched. After that, we report that we do not know which extension added a text.
const EFFORT: u64 = 2 << 30;

pub struct Code<'a> {
    sources: Vec<(&'a Owner, Vec<Arc<Document>>)>,
    effort: u64,
}

impl<'a> Code<'a> {
    pub fn read(loader: &mut Loader, extensions: impl Iterator<Item = &'a (Owner, String)>) -> Self {
        let sources = extensions.map(|(owner, entry)| (owner, files(loader, owner.path.as_deref(), entry)));
        Self { sources: sources.collect(), effort: 0 }
    }

    /// Whether the extension's code contains `word`. Also true if the code could not be read.
    pub fn mentions(&self, owner: &Owner, word: &str) -> bool {
        let mut own = self.sources.iter().filter(|(holder, _)| *holder == owner);
        own.any(|(_, files)| files.is_empty() || mentions(files, word))
    }

    /// The only extension whose code contains the start of `text`, or else the only one that has `name` in quotes.
    pub fn owner(&mut self, name: Option<&str>, text: &str) -> Option<&'a Owner> {
        if self.effort > EFFORT {
            return None;
        }
        self.effort += self.sources.iter().flat_map(|(_, files)| files).map(|file| file.text.len() as u64).sum::<u64>();
        let phrases = text.split(['\n', '"', '\'', '`', '\\']).map(str::trim).filter(|phrase| phrase.len() >= 12);
        let phrases = phrases.take(1).map(|phrase| phrase[..phrase.floor_char_boundary(PHRASE_BYTES)].to_owned());
        let quoted = name.into_iter().flat_map(|name| ['"', '\'', '`'].map(|quote| format!("{quote}{name}{quote}")));
        let assigned = name.map(|name| format!("sections.{name}"));
        self.only_holder(phrases.collect()).or_else(|| self.only_holder(quoted.chain(assigned).collect()))
    }

    fn only_holder(&self, needles: Vec<String>) -> Option<&'a Owner> {
        let holds = |files: &[Arc<Document>]| needles.iter().any(|needle| mentions(files, needle));
        let mut holders = self.sources.iter().filter(|(_, files)| holds(files)).map(|(owner, _)| *owner);
        let first = holders.next()?;
        holders.all(|other| other == first).then_some(first)
    }
}

pub fn mentions(files: &[Arc<Document>], word: &str) -> bool {
    files.iter().any(|file| memmem::find(file.text.as_bytes(), word.as_bytes()).is_some())
}

/// An extension's code: its entry point, and the rest of its package at `root` or of the folder around an `index` file.
pub fn files(loader: &mut Loader, root: Option<&str>, entry: &str) -> Vec<Arc<Document>> {
    let (mut files, mut folders) = (vec![entry.to_owned()], Vec::new());
    if loader.disk.kind(entry) == Kind::Folder {
        folders.extend(files.pop());
    } else if root != Some(entry) {
        folders.extend(root.map(str::to_owned));
    } else if path::name(entry).starts_with("index.") {
        folders.push(path::parent(entry).to_owned());
    }
    while let Some(folder) = folders.pop().filter(|_| files.len() < FILES) {
        for child in
            loader.list(&folder).iter().filter(|child| !child.name.starts_with('.') && child.name != "node_modules")
        {
            let is_code = [".js", ".mjs", ".cjs", ".ts"].iter().any(|ending| child.name.ends_with(ending));
            match child.node {
                Node::Folder => folders.push(path::join(&folder, &child.name)),
                Node::File if is_code && !child.name.ends_with(".d.ts") => files.push(path::join(&folder, &child.name)),
                _ => {}
            }
        }
    }
    let (mut documents, mut bytes) = (Vec::new(), 0);
    for document in files.iter().take(FILES).filter_map(|file| loader.peek(file)) {
        bytes += document.text.len();
        documents.push(document);
        if bytes > BYTES {
            break;
        }
    }
    documents
}
