//! Builds the prompt that is sent to a judge.

use std::fmt::Write;
use std::sync::Arc;

use crate::model::Document;
use crate::phrase;
use crate::text::visible::{defused, visible};

/// The example in it is deliberately invalid JSON, so that echoing the prompt does not count as an answer.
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
    /// The name that the judge sees, and gives back.
    pub fn shown_name(&self) -> String {
        defused(&visible(&self.name)).into_owned()
    }
}

/// Files of one prompt, in their order.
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
