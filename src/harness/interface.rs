//! The interface that each agent's module must implement.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{Arg, ArgMatches, Command};
use semver::Version;

use super::loader::Loader;
use crate::model::{Builder, Entry, Homes, Installable, Ownership, Parts, Profile, Request, Skip, Stack, Trust, Usage};
use crate::platform::path;
use crate::repo::Repo;
use crate::source::Disk;

/// An agent's entry in the registry.
pub struct Agent {
    pub profile: &'static Profile,
    /// Adds the agent's flags to a command.
    pub add_flags: fn(Command, Extent) -> Command,
    /// Short flags of several letters, which clap cannot declare, each with its long form.
    pub short_forms: &'static [(&'static str, &'static str)],
    pub release_flag: Option<ReleaseFlag>,
    /// Whether the agent checks [`Flags::unknown`] itself, because its extensions can add flags.
    pub takes_unknown_flags: bool,
    /// Example lines for `--help`, each with the name of its command.
    pub examples: Examples,
    pub start: Start,
}

type Examples = &'static [(&'static str, &'static str)];
type Start = fn(&Startup) -> Result<Arc<dyn Harness>>;

impl Agent {
    pub const fn new(
        profile: &'static Profile,
        add_flags: fn(Command, Extent) -> Command,
        examples: Examples,
        start: Start,
    ) -> Self {
        Self { profile, add_flags, start, short_forms: &[], release_flag: None, takes_unknown_flags: false, examples }
    }

    /// The agent's flags when none are given.
    pub fn no_flags(&self) -> Flags {
        let command = Command::new("").args(self.release_flag.iter().map(|flag| (flag.declare)()));
        let matches = (self.add_flags)(command, Extent::Folder).get_matches_from([""]);
        Flags { matches, extent: Extent::Folder, given: Vec::new(), unknown: Vec::new() }
    }
}

/// The flag `--NAME`, for an agent whose release can be chosen. Every command accepts it, whichever agent is selected.
/// It also adds `--against-NAME` to `diff`, and the key `NAME` to the config.
pub struct ReleaseFlag {
    pub declare: fn() -> Arg,
    pub newest: Version,
}

/// Whether a command looks at one folder or at the whole repository.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// One launch of the agent, with the user's own flags.
    Folder,
    /// Every launch by any user, in any folder of the repository.
    Repository,
}

/// The command line, parsed with one agent's flags.
#[derive(Clone)]
pub struct Flags {
    pub matches: ArgMatches,
    pub extent: Extent,
    /// The agent's own flags that were given.
    pub given: Vec<GivenFlag>,
    /// Arguments that look like flags but are not recognised, including short flags that are joined together.
    pub unknown: Vec<String>,
}

#[derive(Clone)]
pub struct GivenFlag {
    /// The flag as it was typed, without its value.
    pub spelling: String,
    /// Its long form, with the dashes.
    pub long: String,
    pub joined_with_equals: bool,
}

/// What a command needs from the agent's install, and whether the result may depend on this user.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// The full request, which needs the agent's prompt builder.
    Request,
    /// Only the list of loaded files, which needs only the agent's version.
    Loading,
    /// Like `Loading`, but never uses a copy of the agent that is installed inside the audited repository.
    Audit,
    /// A result that is the same for everyone. The user's home folder, variables and install are ignored.
    Shared,
}

pub struct Startup<'a> {
    pub flags: &'a Flags,
    pub need: Need,
    /// The agent version that the repository's config asks for.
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
    /// One request for each stack.
    pub requests: Vec<Request>,
    pub builder: Builder,
    /// Why the requests are only outlines. `None` if they are complete.
    pub outline_notice: Option<String>,
}

impl Rendered {
    /// Builds the requests for an agent whose own text we replace with placeholder lines.
    pub fn folded(stacks: &[&Stack], render: fn(&Stack) -> Request) -> Self {
        Self {
            requests: stacks.iter().map(|stack| render(stack)).collect(),
            builder: Builder::Folded,
            outline_notice: None,
        }
    }
}

/// The request that the agent recorded in its last session in a folder, and the request that we expect.
pub struct Session {
    pub path: String,
    pub recorded: Request,
    pub expected: Rendered,
    /// The given flags that would change the request, but cannot be applied to a recorded one.
    pub unapplied_flags: Vec<&'static str>,
    /// The ways in which the record differs from what the agent would send now.
    pub caveats: Vec<String>,
}

/// A request that a running agent passed to us.
pub struct Given {
    /// The name of its file, for messages.
    pub name: String,
    pub json: String,
}

pub struct Completion {
    /// The completed request. `None` if no session had any of the missing parts.
    pub request: Option<Request>,
    /// The session files that were used.
    pub sessions: Vec<String>,
    pub caveats: Vec<String>,
    pub is_text_missing: bool,
}

/// The first request of the folder's newest session.
pub struct FirstRequest {
    pub request: Request,
    /// The parts that extensions and MCP servers added.
    pub added: Parts,
    /// The provider's token count, which includes the user's first message.
    pub provider_tokens: Option<usize>,
}

/// An event in which the model reads a file. Some agents then load more instructions.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub folder: &'a str,
    /// The file that is read. `None` stands for any file in the folder that no pattern matches.
    pub file: Option<&'a str>,
}

impl<'a> Visit<'a> {
    /// The folders on the way from `cwd` down to the file, without `cwd`.
    pub fn folders_below(self, cwd: &str) -> Vec<&'a str> {
        let is_below = |folder: &&str| path::contains(cwd, folder) && !path::equal(cwd, folder);
        let mut folders: Vec<_> = path::ancestors(self.folder).take_while(is_below).collect();
        folders.reverse();
        folders
    }
}

/// A file that the agent loads while it works, not at startup.
pub struct Addition {
    pub entry: Entry,
    pub reason: String,
}

impl Addition {
    pub fn matching(entry: Entry, pattern: &str) -> Self {
        Self { entry, reason: format!("its pattern `{pattern}` matches") }
    }
}

/// One agent, with its flags, its release and the user's environment resolved.
pub trait Harness: Send + Sync {
    fn profile(&self) -> &'static Profile;

    fn release(&self) -> Release;

    /// Whether the user has started this agent before, as its files in their home folder show.
    fn is_set_up(&self, _machine: &Disk) -> bool {
        false
    }

    /// A warning, if the agent's version is not one whose loading rules we know.
    fn version_caveat(&self) -> Option<String> {
        None
    }

    /// The working directory set by one of the agent's flags, relative to the folder that was given.
    fn start_folder(&self) -> Option<&str> {
        None
    }

    /// Records what loads when the agent starts in the loader's folder.
    fn load(&self, loader: &mut Loader);

    /// Records the files and settings that were written for this agent but that it ignores, where [`Self::load`] did
    /// not read them. `check` and `files` both report these. Call after [`Self::load`].
    fn dropped(&self, _loader: &mut Loader) {}

    /// Records files that a user may expect to load, but where the agent never looks. Call after [`Self::load`].
    fn find_near_misses(&self, loader: &mut Loader);

    /// Records what else the folder can run, install, redirect or send to the model. Call after [`Self::load`].
    fn capabilities(&self, loader: &mut Loader);

    /// Records what the folder can do only with this user's install and extensions. `clone` reads the folder and
    /// receives the capabilities. `machine` reads the user's setup.
    fn capabilities_for_user(&self, _clone: &mut Loader, _machine: &mut Loader) {}

    /// If the loader's folder is a package, a plugin or a marketplace for this agent, records what an install would
    /// load and run. `is_packed` says that the folder comes from an archive.
    fn load_installable(&self, _loader: &mut Loader, _is_packed: bool) -> Option<Installable> {
        None
    }

    /// Records these skills as if the user had installed them. Returns false if that shows nothing new for this agent.
    fn load_skills(&self, _loader: &mut Loader, _files: &[String]) -> bool {
        false
    }

    /// Whether a file or folder with this name can change the prompt of the folder that contains it.
    fn shapes_prompt(&self, name: &str) -> bool;

    /// Makes only the trust decision, without reading any file of the repository.
    fn trust(&self, loader: &mut Loader) -> Trust;

    /// Explains why an existing file is not in the prompt, when the stack has no entry for it.
    fn why_not(&self, loader: &Loader, file: &str) -> Skip;

    /// The files that the agent adds when the model reads a file. Pass a new loader: it records the files that the
    /// agent looks at but does not add.
    fn load_on_read(&self, _visit: Visit, _loader: &mut Loader) -> Vec<Addition> {
        Vec::new()
    }

    /// Does the part of `render` that needs no stack. It speeds up the next `render` on this thread.
    fn prepare(&self) {}

    fn render(&self, stacks: &[&Stack]) -> Rendered;

    fn sessions(&self) -> Result<&dyn Sessions> {
        bail!("{}'s sessions are not read", self.profile().name)
    }

    fn user_install(&self) -> Option<&dyn UserInstall> {
        None
    }
}

impl dyn Harness + '_ {
    pub fn homes(&self) -> Homes {
        self.profile().paths.homes
    }

    pub fn is_side_file(&self, name: &str) -> bool {
        self.user_install().is_some_and(|install| install.is_side_file(name))
    }
}

/// Operations that use the agent's install and global setup on this machine. An agent does not implement this if we
/// know only its loading rules.
pub trait UserInstall {
    /// Loads only the user's global skills, appended text and extensions, so an audit can see what a clone replaces.
    fn load_user_setup(&self, loader: &mut Loader);

    /// Whether a file with this name matters to [`Harness::capabilities_for_user`], although it affects no prompt.
    fn is_side_file(&self, name: &str) -> bool;

    /// A command that runs the agent to answer one question from standard input.
    fn judge(&self, repo: &Repo, cwd: &str) -> Result<std::process::Command>;

    /// The same setup with another release of the agent.
    fn with_release(&self, release: &str, repo: &Repo) -> Result<Arc<dyn Harness>>;
}

/// Operations that read the agent's session files and build exact edits for a budget plan. Not every agent has them.
pub trait Sessions {
    /// The `given` request if there is one, or else the request of the folder's newest session.
    fn last_session(&self, loader: &mut Loader, stack: &Stack, given: Option<&Given>) -> Result<Session>;

    /// Adds to the rebuilt request what recent sessions recorded of extensions and MCP servers.
    fn complete(&self, loader: &mut Loader, stack: &Stack, expected: &Request) -> Completion;

    /// The first request of the newest session. Reads only the start of the file, so that it is always quick.
    fn first_request(&self, loader: &Loader, expected: &Request) -> Option<FirstRequest>;

    /// How often the stack's skills, and any tools, were used in the folder's recent sessions.
    fn usage(&self, loader: &Loader, stack: &Stack) -> Result<Usage>;

    /// Where each part of a request comes from, and the exact edits that remove it. Agents without this trait get the
    /// general advice from their profile.
    fn ownership(&self, loader: &mut Loader, stack: &Stack, request: &Request) -> Ownership;
}
