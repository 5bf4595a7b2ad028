//! What an agent's folder must provide.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{Arg, ArgMatches, Command};
use semver::Version;

use super::loader::Loader;
use crate::model::{Builder, Entry, Ownership, Parts, Profile, Request, Skip, Stack, Trust, Usage};
use crate::repo::Repo;

/// An agent's line in the registry.
pub struct Agent {
    pub profile: &'static Profile,
    /// Declares its flags on a command.
    pub add_flags: fn(Command, Extent) -> Command,
    /// Short flags of several letters, which clap cannot declare, each with its long form.
    pub short_forms: &'static [(&'static str, &'static str)],
    pub release_flag: Option<ReleaseFlag>,
    /// Lines for a command's `--help`, by the command's name.
    pub examples: &'static [(&'static str, &'static str)],
    pub start: fn(&Startup) -> Result<Arc<dyn Harness>>,
}

impl Agent {
    /// A start with no flags at all.
    pub fn no_flags(&self) -> Flags {
        let command = Command::new("").args(self.release_flag.iter().map(|flag| (flag.declare)()));
        let matches = (self.add_flags)(command, Extent::Folder).get_matches_from([""]);
        Flags { matches, extent: Extent::Folder, given: Vec::new(), unknown: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Homes {
    pub rules: &'static str,
    pub skills: &'static str,
}

impl Homes {
    /// The places that several agents agree on.
    pub const SHARED: Self = Self { rules: "AGENTS.md", skills: ".agents/skills" };
}

/// For an agent whose release can be chosen: `--NAME`, which every command takes whichever agent is asked about.
/// `diff` then has `--against-NAME`, and the config the key `NAME`.
pub struct ReleaseFlag {
    pub declare: fn() -> Arg,
    pub newest: Version,
}

/// What a command is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// One start of the agent, as the user would type it.
    Folder,
    /// Any start by anyone, anywhere in the repository.
    Repository,
}

/// A command line as one agent's flags read it.
#[derive(Clone)]
pub struct Flags {
    pub matches: ArgMatches,
    pub extent: Extent,
    /// The agent's own flags that were given.
    pub given: Vec<GivenFlag>,
    /// Words that look like flags and are nobody's: unknown ones, and short flags that are run together.
    pub unknown: Vec<String>,
}

#[derive(Clone)]
pub struct GivenFlag {
    /// As it was typed, without a value.
    pub spelling: String,
    /// Its long form, with the dashes.
    pub long: String,
    pub joined_with_equals: bool,
}

/// What a command needs of the install, and whose machine the answer is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// The request itself, and so the agent's builder.
    Request,
    /// Only what loads, and so only the version.
    Loading,
    /// As `Loading`, but the clone chooses no install.
    Audit,
    /// The same answer for everyone: nothing of the user's counts, neither home folder, variable nor install.
    Shared,
}

pub struct Startup<'a> {
    pub flags: &'a Flags,
    pub need: Need,
    /// The release that the repository's config names.
    pub pinned: Option<&'a Version>,
    pub repo: &'a Repo,
}

/// The release whose rules apply, and where it is installed.
#[derive(Default)]
pub struct Release {
    pub version: Option<String>,
    pub folder: Option<String>,
}

pub struct Rendered {
    /// One for each stack.
    pub requests: Vec<Request>,
    pub builder: Builder,
    /// Why these are only outlines, if they are.
    pub outline_notice: Option<String>,
}

/// What the agent recorded when it last ran in a folder, beside what we expect it to send.
pub struct Session {
    pub path: String,
    pub recorded: Request,
    pub expected: Rendered,
    /// Flags that were given, and that would have changed the request.
    pub unapplied_flags: Vec<&'static str>,
    /// Where the record is not what the agent would send today.
    pub caveats: Vec<String>,
}

/// The first request of the folder's newest session.
pub struct FirstRequest {
    pub request: Request,
    /// What extensions and MCP servers put in it.
    pub added: Parts,
    /// The provider's count, which includes the first message.
    pub provider_tokens: Option<usize>,
}

/// One agent, with its flags, its release and the user's environment resolved.
pub trait Harness: Send + Sync {
    fn profile(&self) -> &'static Profile;

    fn release(&self) -> Release;

    /// Whether it judges [`Flags::unknown`] itself, since its extensions can add flags.
    fn takes_unknown_flags(&self) -> bool {
        false
    }

    /// Present when its version is not one whose rules we know.
    fn version_caveat(&self) -> Option<String> {
        None
    }

    /// Where one of its own flags makes it start, counted from the folder that was given.
    fn start_folder(&self) -> Option<&str> {
        None
    }

    /// What loads when the agent starts in the loader's folder.
    fn load(&self, loader: &mut Loader);

    /// After [`Self::load`]: files that their authors may expect to load, where the agent never looks.
    fn near_misses(&self, loader: &mut Loader);

    /// After [`Self::load`]: what else the folder can run, install, redirect or put before the model.
    fn capabilities(&self, loader: &mut Loader);

    /// What the folder can do only with this user's install and extensions. It is read through `clone`, which takes
    /// the capabilities, and the user's set-up through `machine`.
    fn capabilities_for_user(&self, _clone: &mut Loader, _machine: &mut Loader) {}

    /// Whether a file of this name, which shapes no prompt, matters to [`Self::capabilities_for_user`].
    fn is_side_file(&self, _name: &str) -> bool {
        false
    }

    /// Whether a folder with an entry of this name can have a prompt of its own.
    fn shapes_prompt(&self, name: &str) -> bool;

    /// The trust decision alone. It reads no file of the repository.
    fn trust(&self, loader: &mut Loader) -> Trust;

    /// The user's global skills, appended text and extensions alone, for an audit to see what a clone displaces.
    fn load_user_setup(&self, _loader: &mut Loader) {}

    /// Why an existing file that no other answer mentions is not in the prompt.
    fn why_not(&self, loader: &Loader, file: &str) -> Skip;

    /// For a file that a start further down finds: how it loads all the same, in an agent that reads on as it works.
    fn on_demand_below(&self, _entry: &Entry) -> Option<Skip> {
        None
    }

    fn render(&self, stacks: &[&Stack]) -> Rendered;

    fn last_session(&self, _loader: &mut Loader, _stack: &Stack) -> Result<Session> {
        bail!("--last-session cannot be used with {}, whose sessions are not read", self.profile().name)
    }

    /// The agent as a program that answers one question from standard input, if it can be started that bare.
    fn judge(&self, _repo: &Repo, _cwd: &str) -> Option<Result<std::process::Command>> {
        None
    }

    /// Where in a folder it looks first for a team's rules and skills.
    fn homes(&self) -> Homes {
        Homes::SHARED
    }

    /// Reads only the start of a session, so that it is always quick.
    fn first_request(&self, _loader: &Loader, _expected: &Request) -> Option<FirstRequest> {
        None
    }

    /// How often the stack's skills, and any tools, were used in the folder's recent sessions.
    fn usage(&self, _loader: &Loader, _stack: &Stack) -> Result<Usage> {
        bail!("--usage cannot be used with {}, whose sessions are not read", self.profile().name)
    }

    /// Who owns the parts of a request, and the exact edits that cut it. Without it, the profile's advice is given.
    fn ownership(&self, _loader: &mut Loader, _stack: &Stack, _request: &Request) -> Option<Ownership> {
        None
    }

    /// The same set-up under another release, for an agent with a release flag.
    fn with_release(&self, _release: &str, _repo: &Repo) -> Result<Arc<dyn Harness>> {
        bail!("the release of {} cannot be chosen", self.profile().name)
    }
}
