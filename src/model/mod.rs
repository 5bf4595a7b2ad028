//! The data types that pass between the stages. This module reads no files and runs no rules.

mod capability;
mod diagnostics;
mod document;
mod encoding;
mod entry;
mod finding;
mod fix;
mod location;
mod origin;
mod ownership;
mod profile;
mod request;
mod stack;
mod trust;

pub use capability::{Capability, CapabilityKind, Effect, Installable, Remedy, Trigger, Variable};
pub use diagnostics::{LoadError, LoadErrorKind, Misreading, MisreadingKind};
pub use document::Document;
pub use entry::{Cause, Cut, Entry, Escape, Excerpt, FileKind, Origin, Scope, Skill, Skip};
pub use finding::{Correction, Facts, Finding, Severity};
pub use fix::{Content, Edit, FileChange, Fix};
pub use location::{Location, Quote};
pub use origin::Origins;
pub use ownership::{Adjustment, Key, Lever, LeverKind, Owner, OwnerKind, Ownership, Parts, Usage};
pub use profile::{Advice, Homes, Paths, Profile};
pub use request::{Builder, Recorded, Request, Role, Section, SectionKind, Tool};
pub use stack::{Model, Plugin, Price, Purpose, Reach, Stack, Text};
pub use trust::{Decider, Trust};
