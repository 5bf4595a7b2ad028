//! The errors in frontmatter, worded for a reader who does not know YAML.

use super::{Error, OverLimit};

pub(super) type Parsed<T> = Result<T, Fault>;

pub(super) struct Fault {
    /// A byte offset in the header.
    pub(super) at: usize,
    pub(super) problem: Problem,
}

pub(super) enum Problem {
    ColonInValue,
    ReservedStart(char),
    TextAfterValue,
    MissingColon,
    Misaligned,
    TabIndent,
    LongKey,
    DuplicateKey(String),
    UnclosedQuote,
    UnknownEscape,
    UnclosedBracket(char),
    MissingComma,
    BlockHeader,
    BlockIndent,
    UnknownAlias(String),
    TooManyAliases,
    BadProperty,
    SecondDocument,
    /// The nesting is so deep that pi's parser overflows its stack.
    FarTooDeep,
    OverLimit(OverLimit),
}

const QUOTE_IT: &str = "Put the whole value in quotes.";

impl Problem {
    pub(super) fn at(self, at: usize) -> Fault {
        Fault { at, problem: self }
    }

    pub(super) fn into_error(self, line: usize) -> Error {
        let (cause, fix): (&str, &str) = match self {
            Self::OverLimit(limit) => return Error::OverLimit(limit),
            Self::ColonInValue => ("an unquoted value contains `: ` or ends with `:`", QUOTE_IT),
            Self::ReservedStart('`') => ("an unquoted value starts with a backtick", QUOTE_IT),
            Self::ReservedStart(c) => (&format!("an unquoted value starts with `{c}`"), QUOTE_IT),
            Self::TextAfterValue => ("text follows the closing quote or bracket of a value", QUOTE_IT),
            Self::MissingColon => (
                "a line is not of the form `field: value`",
                "Put a colon and a space after the field's name, or indent the line if it continues a value.",
            ),
            Self::Misaligned => {
                ("a line is not aligned with the keys or items before it", "Indent it like the lines before it.")
            }
            Self::TabIndent => ("a line is indented with a tab", "Indent with spaces."),
            Self::LongKey => ("a key is longer than 1024 characters", "Shorten the key."),
            Self::DuplicateKey(key) => (&format!("the key `{key}` appears twice"), "Remove one of them."),
            Self::UnclosedQuote => (
                "a quoted value is not closed, or continues on a line that is not indented",
                "Close the quote, and indent every continuation line of the value.",
            ),
            Self::UnknownEscape => (
                "a backslash inside double quotes is not a valid escape sequence",
                "Double the backslash, or use single quotes.",
            ),
            Self::UnclosedBracket(c) => (
                &format!("a `{c}` is not closed, or its items continue on a line that is not indented"),
                "Close it and indent its lines, or put the whole value in quotes.",
            ),
            Self::MissingComma => ("a value that starts with `[` or `{` is not a comma-separated list", QUOTE_IT),
            Self::BlockHeader => (
                "text follows the `|` or `>` that starts a block of text",
                "Move the text to an indented line below, or put the whole value in quotes.",
            ),
            Self::BlockIndent => {
                ("the lines of a `|` or `>` block are unevenly indented", "Give all the lines the same indentation.")
            }
            Self::UnknownAlias(name) => {
                (&format!("a value starts with `*`, but no anchor is named `{name}`"), QUOTE_IT)
            }
            Self::TooManyAliases => {
                ("aliases repeat a value more than 100 times", "Replace the aliases with their values.")
            }
            Self::BadProperty => {
                ("a value starts with `&` or `!`, but that is not a valid YAML anchor or tag", QUOTE_IT)
            }
            Self::SecondDocument => ("text follows a `...` line, which ends the YAML", "Remove that line."),
            Self::FarTooDeep => ("lists or mappings are nested thousands of levels deep", "Flatten the value."),
        };
        Error::Invalid { line, cause: cause.to_owned(), fix }
    }
}
