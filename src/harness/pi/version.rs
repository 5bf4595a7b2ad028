//! What differs between releases of pi, in one table.

use semver::Version;

/// The range of pi versions that these loading rules were tested against.
pub const OLDEST: Version = Version::new(0, 84, 4);
pub const NEWEST: Version = Version::new(1, 11, 0);

#[derive(Clone, Copy)]
pub enum Feature {
    /// Skills are listed even if `bash` is the only tool that can open them.
    SkillsThroughBash,
    /// The prompt is made of tagged sections, and session files record them.
    Sections,
    /// pi has built-in extensions, including MCP support.
    BuiltInExtensions,
    /// `defaultTools` accepts `+name` and `-name`.
    DefaultToolModifiers,
    /// A git ref is part of the folder name of a package given with `-e`.
    RefInTemporaryFolder,
    ProviderNeedsModel,
    ToolWildcards,
    NoMcpFlag,
    ToolFlagModifiers,
    /// The single binary no longer loads `.env` from the working directory.
    DotenvIgnored,
    /// Patterns in settings expand `~` and `file://`.
    PatternExpansion,
    /// The main checkout's instruction file is recognised by its folder and name, not by its real path.
    WorktreeRuleByName,
    /// A `pi` object without resources no longer hides a package's `skills` folder.
    EmptyManifestIgnored,
    /// `trust.json` is read even where no trust is needed, and its keys are normalised.
    TrustStoreAlwaysRead,
    AgentDirFlag,
    ModelInPrompt,
    ContextByRealPath,
    /// An entry of `models.json` has a `type`, and only a chat model can be chosen.
    ModelTypes,
    /// When pi starts online, it asks the provider Radius to recommend a model.
    ModelRecommendations,
    /// An extension is loaded from its own path, even if that has Unicode spaces.
    ExtensionSpacesKept,
}

impl Feature {
    pub const fn since(self) -> Version {
        match self {
            Self::SkillsThroughBash => Version::new(0, 85, 0),
            Self::Sections => Version::new(0, 86, 0),
            Self::BuiltInExtensions | Self::DefaultToolModifiers | Self::RefInTemporaryFolder => Version::new(0, 99, 0),
            Self::ProviderNeedsModel => Version::new(1, 0, 3),
            Self::ToolWildcards | Self::NoMcpFlag => Version::new(1, 0, 4),
            Self::ToolFlagModifiers | Self::DotenvIgnored => Version::new(1, 1, 0),
            Self::PatternExpansion | Self::WorktreeRuleByName => Version::new(1, 2, 0),
            Self::EmptyManifestIgnored | Self::TrustStoreAlwaysRead => Version::new(1, 5, 0),
            Self::AgentDirFlag => Version::new(1, 7, 0),
            Self::ModelInPrompt => Version::new(1, 9, 1),
            Self::ContextByRealPath => Version::new(1, 10, 0),
            Self::ModelTypes | Self::ModelRecommendations | Self::ExtensionSpacesKept => Version::new(1, 11, 0),
        }
    }

    /// Whether `version` has this feature. A pre-release such as `1.2.0-rc.1` counts as `1.2.0`.
    pub fn is_in(self, version: &Version) -> bool {
        Version::new(version.major, version.minor, version.patch) >= self.since()
    }
}
