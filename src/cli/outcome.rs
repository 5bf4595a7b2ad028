//! What the commands share for printing a result and choosing the exit code.

use std::io;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::engine::{self, Audience};
use crate::output::Format;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Sharing {
    /// Include the text of your personal files in Markdown and HTML [default: only their sizes]
    #[arg(long)]
    personal: bool,
}

impl Sharing {
    pub fn apply(&self, mut report: Report, format: Format) -> Report {
        let audience = match format {
            Format::Terminal => Audience::Screen,
            Format::Json | Format::Patch => Audience::User,
            _ if self.personal => Audience::User,
            _ => Audience::Team,
        };
        engine::disclose(&mut report, audience);
        super::patching::with_command(report)
    }
}

/// Removes the text that may not be printed in this format. For commands that have no `--personal` flag.
pub fn disclosed(report: Report, format: Format) -> Report {
    Sharing { personal: false }.apply(report, format)
}

/// Whether a command that completed exits with 0 or with 1.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Fine,
    Fails,
}

impl Outcome {
    pub fn fails_if(condition: bool) -> Self {
        if condition { Self::Fails } else { Self::Fine }
    }
}

/// A closed pipe, as with `| head`, does not change the exit code.
pub fn printed(written: io::Result<()>, outcome: Outcome) -> Result<Outcome> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(outcome),
    }
}

/// Parses a `--format` option that accepts only the given formats.
pub fn formats(offered: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    PossibleValuesParser::new(offered.iter().filter_map(Format::to_possible_value))
        .try_map(|name| Format::from_str(&name, false))
}
