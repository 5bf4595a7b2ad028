//! The settings whose type Claude Code checks. One wrong value makes it ignore the whole file.
//!
//! `tests/oracle/dropped_oracle.py` tries these on the real program. Some other keys accept any value.

use crate::harness::dropped::shape::Shape::*;
use crate::harness::dropped::shape::{Fields, LIST, TABLE, TEXT_MAP, TEXTS};

pub const SETTINGS: Fields = &[
    (
        "$schema advisorModel agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport gcpAuthRefresh \
         language minimumVersion model otelHeadersHelper outputStyle plansDirectory proxyAuthHelper prUrlTemplate",
        Text,
    ),
    (
        "alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled autoMemoryEnabled disableAllHooks \
         disableSkillShellExecution enableAllProjectMcpServers fastMode includeCoAuthoredBy includeGitInstructions \
         prefersReducedMotion promptSuggestionEnabled respectGitignore showClearContextOnPlanAccept \
         showThinkingSummaries showTurnDuration skipDangerousModePermissionPrompt skipWebFetchPreflight \
         spinnerTipsEnabled syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename verbose \
         voiceEnabled",
        Boolean,
    ),
    (
        "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel httpHookAllowedEnvVars",
        TEXTS,
    ),
    ("disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID", Either(&[TEXTS, Text])),
    ("cleanupPeriodDays skillListingMaxDescChars", Whole(1)),
    ("autoMode env", TABLE),
    ("effortLevel extraKnownMarketplaces hooks", Any),
    ("attribution", Either(&[Table(&[("commit pr", Text), ("sessionUrl", Boolean)]), Boolean])),
    ("autoUpdatesChannel", OneOf("latest stable rc")),
    ("defaultShell", OneOf("bash powershell")),
    ("disableAutoMode", OneOf("disable")),
    ("enabledPlugins", Map(&[], &Either(&[Boolean, TEXTS]))),
    ("feedbackSurveyRate", Number),
    ("fileSuggestion", Table(&[("type", Required(&OneOf("command"))), ("command", Required(&Text))])),
    ("modelOverrides", TEXT_MAP),
    ("permissions", Table(PERMISSIONS)),
    ("pluginConfigs", Map(&[], &TABLE)),
    ("sandbox", Table(SANDBOX)),
    ("skillListingBudgetFraction", Positive(1.0)),
    ("skillOverrides", Map(&[], &OneOf("on name-only user-invocable-only off"))),
    ("spinnerVerbs", Table(&[("mode", Required(&OneOf("append replace"))), ("verbs", Required(&TEXTS))])),
    ("statusLine", Table(&[("type", Required(&OneOf("command"))), ("command", Required(&Text)), ("padding", Number)])),
    ("tui", OneOf("default fullscreen")),
    ("worktree", Table(&[("sparsePaths symlinkDirectories", TEXTS), ("baseRef", OneOf("fresh head"))])),
];

pub const PERMISSIONS: Fields = &[
    ("allow ask deny", LIST),
    ("additionalDirectories", TEXTS),
    ("defaultMode", OneOf("default manual acceptEdits plan auto dontAsk bypassPermissions")),
    ("disableAutoMode disableBypassPermissionsMode", OneOf("disable")),
];

const SANDBOX: Fields = &[
    (
        "allowUnsandboxedCommands autoAllowBashIfSandboxed enabled enableWeakerNestedSandbox \
         enableWeakerNetworkIsolation failIfUnavailable",
        Boolean,
    ),
    ("excludedCommands", TEXTS),
    ("filesystem", Table(&[("allowRead allowWrite denyRead denyWrite", TEXTS)])),
    ("ignoreViolations", TABLE),
    (
        "network",
        Table(&[
            ("allowedDomains allowUnixSockets deniedDomains", TEXTS),
            ("allowAllUnixSockets allowLocalBinding", Boolean),
            ("httpProxyPort socksProxyPort", Number),
        ]),
    ),
];
