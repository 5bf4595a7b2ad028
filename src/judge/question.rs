//! Builds the requests for a judge. Each pair of files in a prompt appears together in at least one request.

use std::cmp::Reverse;
use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Document;
use crate::phrase;
use crate::text::visible::{defused, visible};

/// The judge's instructions. Their example is invalid JSON on purpose, so that echoing it does not count as an answer.
const BRIEF: &str = include_str!("brief.txt");

#[derive(Clone)]
pub struct File {
    pub path: String,
    /// The path as it is shown in messages.
    pub name: String,
    pub document: Arc<Document>,
    /// How many of its lines reach the model.
    pub lines: usize,
}

impl File {
    /// The file name that the judge sees, and uses in its answer.
    pub fn shown_name(&self) -> String {
        defused(&visible(&self.name)).into_owned()
    }
}

/// One request to the judge, with files from one prompt in the order that the agent sends them.
pub struct Question {
    pub files: Vec<File>,
}

impl Question {
    /// Each line of a file is prefixed with its number, so a file cannot imitate the instructions or another file.
    /// Control characters are spelled out, since `--print-request` prints these very bytes.
    pub fn text(&self) -> String {
        let mut text = BRIEF.to_owned();
        for file in &self.files {
            let _ = writeln!(text, "\nFILE {}", file.shown_name());
            let lines = (1..).zip(file.document.lf_text().lines().take(file.lines));
            for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
                let _ = writeln!(text, "{}", defused(&format!("{number}| {}", visible(line))));
            }
        }
        text + "\nEND OF FILES. Give the JSON object now.\n"
    }

    pub fn subject(&self) -> String {
        phrase::some_of(&self.files.iter().map(|file| file.name.clone()).collect::<Vec<_>>(), 3)
    }
}

/// The maximum text in one request, unless two files alone are larger. A model overlooks more in a longer request.
const REQUEST_BYTES: usize = 48 << 10;

/// The number of requests is limited, because each one costs the user money.
const MAX_REQUESTS: usize = 1_000;

/// `prompts` has the files of each folder, in the order that the agent sends them.
pub fn pack(prompts: Vec<Vec<File>>) -> Result<Vec<Question>> {
    let prompts = without_subsets(prompts);
    let (mut numbers, mut asked, mut requests) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    for files in &prompts {
        let groups = groups(files);
        // Folders share most of their files, so equal groups get one number and each pair is asked about once.
        let mut ids = Vec::new();
        for group in &groups {
            let next = numbers.len();
            ids.push(*numbers.entry(group.iter().map(|file| &file.path).collect::<Vec<_>>()).or_insert(next));
        }
        if let [only] = groups[..] {
            requests.push([only, &[]]);
        }
        for later in 0..groups.len() {
            let new = (0..later).filter(|&earlier| asked.insert((ids[earlier], ids[later])));
            requests.extend(new.map(|earlier| [groups[earlier], groups[later]]));
            ensure!(
                requests.len() <= MAX_REQUESTS,
                "judging these files would take over {MAX_REQUESTS} requests; ask about a folder that loads fewer"
            );
        }
    }
    Ok(requests.into_iter().map(|groups| Question { files: groups.concat() }).collect())
}

/// Drops each prompt whose files are all in another, as a parent folder's usually are in its subfolder's.
fn without_subsets(mut prompts: Vec<Vec<File>>) -> Vec<Vec<File>> {
    prompts.sort_by_key(|files| Reverse(files.len()));
    // For each file, the kept prompts that have it, in ascending order.
    let (mut holders, mut kept) = (FxHashMap::<String, Vec<usize>>::default(), Vec::new());
    for files in prompts {
        let lists: Vec<_> = files.iter().map(|file| holders.get(&file.path).map_or(&[][..], Vec::as_slice)).collect();
        let Some(shortest) = lists.iter().min_by_key(|list| list.len()) else { continue };
        if shortest.iter().any(|holder| lists.iter().all(|list| list.binary_search(holder).is_ok())) {
            continue;
        }
        for file in &files {
            holders.entry(file.path.clone()).or_default().push(kept.len());
        }
        kept.push(files);
    }
    kept
}

/// Splits the files into groups, so that any two groups fit in one request. Returns one group if all the files fit.
fn groups(files: &[File]) -> Vec<&[File]> {
    let size = |file: &File| file.name.len() + file.document.text.len();
    if files.iter().map(size).sum::<usize>() <= REQUEST_BYTES {
        return vec![files];
    }
    let (mut groups, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, file) in files.iter().enumerate() {
        if index > start && bytes + size(file) > REQUEST_BYTES / 2 {
            groups.push(&files[start..index]);
            (start, bytes) = (index, 0);
        }
        bytes += size(file);
    }
    groups.push(&files[start..]);
    groups
}
