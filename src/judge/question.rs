//! What a judge is asked.

use std::fmt::Write;
use std::sync::Arc;

use crate::model::Document;
use crate::text::visible::visible;

/// Its example is no valid JSON, so that a program that only echoes it has not answered.
const BRIEF: &str = include_str!("brief.txt");

#[derive(Clone)]
pub struct File {
    pub path: String,
    /// As messages spell it.
    pub name: String,
    pub document: Arc<Document>,
    /// How many of its lines reach the model.
    pub lines: usize,
}

/// Two files of one prompt in their order, or a file that is alone in it.
pub struct Question {
    pub files: Vec<File>,
}

impl Question {
    /// Every line of a file stands behind its number, so no file can pose as the brief or as another file.
    pub fn text(&self) -> String {
        let mut text = BRIEF.to_owned();
        for file in &self.files {
            let _ = writeln!(text, "\nFILE {}", visible(&file.name));
            let lines = (1..).zip(file.document.lf_text().lines().take(file.lines));
            for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
                let _ = writeln!(text, "{number}| {line}");
            }
        }
        text + "\nEND OF FILES. Give the JSON object now.\n"
    }

    pub fn subject(&self) -> String {
        self.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(" and ")
    }
}
