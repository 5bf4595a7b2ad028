//! A rendered prompt, cut into sections that tile it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default)]
pub struct Prompt {
    pub text: String,
    pub sections: Vec<Section>,
    pub tools: Vec<Tool>,
}

#[derive(Clone)]
pub struct Section {
    pub kind: SectionKind,
    pub path: Option<String>,
    /// A skill's name, or that of a section that we do not know.
    pub name: Option<String>,
    pub span: Range<usize>,
    /// Where a file's own text stands, inside the harness's wrapping.
    pub body: Option<Range<usize>>,
    /// In an outline, the size of the harness's text that this section stands for.
    pub recorded: Option<Recorded>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SectionKind {
    Preamble,
    Tools,
    Rules,
    /// The harness's paragraph about itself.
    Docs,
    /// The text that replaces the four above.
    System,
    Append,
    AppendFrame,
    Context,
    ContextFrame,
    Skill,
    SkillsFrame,
    Model,
    Cwd,
    Other,
}

impl SectionKind {
    pub fn of_tag(name: &str) -> Self {
        match name {
            "preamble" => Self::Preamble,
            "tools" => Self::Tools,
            "rules" => Self::Rules,
            "docs" => Self::Docs,
            "addendum" => Self::AppendFrame,
            "project_context" => Self::ContextFrame,
            "skills" | "available_skills" => Self::SkillsFrame,
            "model" => Self::Model,
            "cwd" => Self::Cwd,
            _ => Self::Other,
        }
    }

    /// Whether the user wrote it, as against the harness.
    pub fn is_users(self) -> bool {
        matches!(self, Self::System | Self::Append | Self::Context | Self::Skill)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Preamble => "preamble",
            Self::Tools => "tool list",
            Self::Rules => "rules",
            Self::Docs => "docs",
            Self::System => "system prompt",
            Self::Append => "appended text",
            Self::AppendFrame => "appended text's frame",
            Self::Context => "context",
            Self::ContextFrame => "context frame",
            Self::Skill => "skill",
            Self::SkillsFrame => "skill list's frame",
            Self::Model => "model",
            Self::Cwd => "working directory",
            Self::Other => "section",
        }
    }
}

/// Characters, then tokens in o200k_base and in cl100k_base.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Recorded(pub usize, pub usize, pub usize);

#[derive(Clone, Deserialize, Serialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub parameters: Value,
    #[serde(skip)]
    pub recorded: Option<Recorded>,
}

impl Section {
    pub fn new(kind: SectionKind, span: Range<usize>) -> Self {
        Self { kind, path: None, name: None, span, body: None, recorded: None }
    }
}

impl Prompt {
    /// Appends text as a section of its own.
    pub fn push(&mut self, kind: SectionKind, text: &str) -> &mut Section {
        let start = self.text.len();
        self.text.push_str(text);
        self.sections.push_mut(Section::new(kind, start..self.text.len()))
    }

    /// Appends a separator to the last section.
    pub fn separate(&mut self, separator: &str) {
        if let Some(last) = self.sections.last_mut() {
            self.text.push_str(separator);
            last.span.end = self.text.len();
        }
    }
}
