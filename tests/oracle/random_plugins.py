"""The plugins, subagents and workflows of a random case for Claude Code."""

import json
import random
from collections.abc import Callable

CONFIG = "home/.claude"
PLUGINS = ["kit", "office-kit", "Zed", "alpha", "工具"]
AGENT_NAMES = ["judge", "Scout", "_quiet", "審查", "two words"]
AGENT_DESCRIPTIONS = ["{word} reviews a change"] * 3 + [
    "{word} has examples.\\n<example>Use <Task tool> if a < b or n < 5</example> <commentary>Why</commentary>",
    "|\n  {word} takes\n  {word} two lines",
    ">-\n  {word} is\n  folded",
    "{word} use when: 有 colon",
]
AGENT_FIELDS = [""] * 4 + [
    "tools: Read, Grep\n",
    "tools: [Read, Skill, Agent]\n",
    "tools: Read Skill Bash(git log, git diff)\ndisallowedTools: Read\n",
    'tools: "*"\n',
    "tools: []\n",
    "disallowedTools: Bash, Skill\n",
    "tools: Grep, Skill, Task\nmemory: user\n",
    "memory: project\n",
]
WORKFLOWS = [
    'export const meta = {{name: "{name}", description: "{word} sweeps <all>"}}\n',
    "// A note.\nexport const meta = {{\n  name: '{name}', // why\n  description: '{word} isn\\'t long',\n"
    "  whenToUse: `When asked`,\n  phases: [{{title: 'One', size: 2}}],\n}};\nawait agent('Go');\n",
    'export const meta = {{name: "{name}", description: "{word} is " + "computed"}}\n',
    'const first = 1\nexport const meta = {{name: "{name}", description: "{word} is late"}}\n',
]
MANIFEST_PARTS: list[dict[str, object]] = [
    {"skills": "./more"},
    {"skills": ["./more/extra", "./skills"]},
    {"commands": ["./more/run.md", "./commands/group"]},
    {"commands": {"go": {"source": "./more/run.md", "description": "Described in the manifest"}}},
    {"agents": ["./more/helper.md"]},
    {"commands": "commands"},
    {"dependencies": ["kit"]},
    {"defaultEnabled": False},
]
ENTRY_PARTS: list[dict] = [{}] * 6 + [{"strict": False}, {"skills": ["./more/extra"]}]


class Plugins:
    """Adds to `files`. `skill` writes one skill or command, and `skills` fills a folder with them."""

    def __init__(
        self,
        rng: random.Random,
        files: dict[str, object],
        word: Callable[[], str],
        skill: Callable[[str, str], None],
        skills: Callable[[str], None],
    ) -> None:
        self.rng, self.files, self.word, self.skill, self.skills = rng, files, word, skill, skills
        self.keys: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def agent(self, path: str, name: str) -> None:
        description = self.rng.choice(AGENT_DESCRIPTIONS).format(word=self.word())
        named = f"name: {name}\n" if self.chance(0.85) else ""
        fields = self.rng.choice(AGENT_FIELDS)
        self.files[path] = f"---\n{named}description: {description}\n{fields}---\n{self.word()} is its prompt.\n"

    def personas(self, folder: str) -> None:
        for name in self.rng.sample(AGENT_NAMES, self.rng.randint(0, 3)):
            self.agent(f"{folder}/agents/{self.rng.choice(['', '', 'team/'])}{name}.md", name)
        if self.chance(0.3):
            self.files[f"{folder}/agent-memory/judge/MEMORY.md"] = f"{self.word()} is remembered.\n"
        if self.chance(0.4):
            forced = self.rng.choice(["", "force-for-plugin: true\n"])
            self.files[f"{folder}/output-styles/terse.md"] = f"---\nname: Terse\n{forced}---\n{self.word()} styles.\n"
        for name in self.rng.sample(["sweep", "Audit", "beta"], self.rng.choice([0, 0, 1, 2])):
            self.files[f"{folder}/workflows/{name}.js"] = self.rng.choice(WORKFLOWS).format(name=name, word=self.word())

    def plugin(self, root: str, name: str, needs_manifest: bool = False) -> None:
        if self.chance(0.9):
            self.skills(root)
        if self.chance(0.15):
            self.skill(f"{root}/SKILL.md", "lone")
        self.personas(root)
        self.skill(f"{root}/more/extra/SKILL.md", "extra")
        self.skill(f"{root}/more/run.md", "run")
        self.agent(f"{root}/more/helper.md", "helper")
        self.files[f"{root}/CLAUDE.md"] = f"{self.word()} is never read.\n"
        if self.chance(0.1):
            self.files[f"{root}/settings.json"] = json.dumps({"agent": "judge"})
        if needs_manifest or self.chance(0.85):
            parts = self.rng.choice(MANIFEST_PARTS) if self.chance(0.4) else {}
            manifest = {"name": name if self.chance(0.85) else f"{name}-renamed", **parts}
            self.files[f"{root}/.claude-plugin/plugin.json"] = json.dumps(manifest) + "," * self.chance(0.04)

    def marketplaces(self, repo: str) -> None:
        known, records = {}, {}
        for market, location in [("hub", f"{CONFIG}/plugins/marketplaces/hub"), ("mine", "elsewhere/market")]:
            entries = []
            for name in self.rng.sample(PLUGINS, self.rng.randint(1, 3 if market == "hub" else 1)):
                root = f"{CONFIG}/plugins/cache/hub/{name}/1" if market == "hub" else f"{location}/{name}"
                self.plugin(root, name)
                self.keys.append(f"{name}@{market}")
                extra = self.rng.choice(ENTRY_PARTS)
                entries += [{"name": name, "source": f"./{name}", **extra}] if self.chance(0.95) else []
                project = {"scope": "project", "projectPath": "{ROOT}/" + self.rng.choice([repo, "elsewhere"])}
                if market == "hub" and self.chance(0.95):
                    scope = project if self.chance(0.2) else {"scope": "user"}
                    records[f"{name}@hub"] = [{**scope, "installPath": f"{{ROOT}}/{root}", "version": "1"}]
            source = {"source": "directory", "path": f"{{ROOT}}/{location}"}
            known[market] = {
                "source": {"source": "github", "repo": "example/none"} if market == "hub" else source,
                "installLocation": f"{{ROOT}}/{location}",
                "lastUpdated": "2026-01-01T00:00:00.000Z",
            }
            listing = {"name": market, "owner": {"name": "Team"}, "plugins": entries}
            self.files[f"{location}/.claude-plugin/marketplace.json"] = json.dumps(listing)
        self.files[f"{CONFIG}/plugins/known_marketplaces.json"] = json.dumps(known)
        self.files[f"{CONFIG}/plugins/installed_plugins.json"] = json.dumps({"version": 2, "plugins": records})

    def install(self, repo: str, cwd: str) -> list[str]:
        """Returns the flags that go with the plugins."""
        self.marketplaces(repo)
        for folder in [CONFIG, f"{cwd}/.claude"]:
            if self.chance(0.25):
                self.plugin(f"{folder}/skills/pack", self.rng.choice(["pack", "kit"]), needs_manifest=True)
        if self.chance(0.2):
            self.plugin("elsewhere/given", self.rng.choice(["given", "kit"]))
            return ["--plugin-dir", "{ROOT}/elsewhere/given"]
        return []

    def settings(self, is_users: bool) -> dict[str, object]:
        settings: dict[str, object] = {}
        if self.keys and (is_users or self.chance(0.4)):
            keys = self.rng.sample(self.keys, len(self.keys) if is_users else 1)
            settings["enabledPlugins"] = {key: self.chance(0.85 if is_users else 0.5) for key in keys}
        choices: list[tuple[str, object]] = [
            ("outputStyle", self.rng.choice(["Terse", "kit:Terse"])),
            ("agent", self.rng.choice(AGENT_NAMES[:2])),
            ("attribution", {self.rng.choice(["commit", "pr"]): f"{self.word()} signs it"}),
            ("permissions", {"deny": [f"Agent({self.rng.choice(['judge', 'kit:judge'])})"]}),
        ]
        return settings | {key: value for key, value in choices if self.chance(0.15)}
