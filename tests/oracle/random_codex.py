"""Makes random cases for Codex: config layers, trust, root markers, instruction files, skills and plugins."""

import base64
import json
import random

# Instruction files are a whole number of units long and no cap leaves less than half a unit over,
# so that a cut never falls inside a file's first word.
_UNIT = 32
_DOCUMENT_NAMES = ["AGENTS.md"] * 4 + ["AGENTS.override.md", "CLAUDE.md", "TEAM.md", "agents.md", "docs/AGENTS.md"]
_FALLBACKS = [["CLAUDE.md"], ["TEAM.md", "CLAUDE.md"], ["", " TEAM.md "], ["docs/AGENTS.md", "agents.md"], []]
_SKILL_NAMES = ["alpha", "beta", "Gamma", "_delta", "10-x", "2-x", "部署", "with space", "imagegen"]
_SKILL_PLACES = ["{0}/SKILL.md"] * 8 + [
    "SKILL.md",
    "{0}.md",
    "{0}/skill.md",
    ".{0}/SKILL.md",
    "alpha/{0}/SKILL.md",
    "node_modules/{0}/SKILL.md",
    "1/2/3/4/5/{0}/SKILL.md",
    "1/2/3/4/5/6/{0}/SKILL.md",
]
_FRONTMATTERS = ["---\nname: {name}\ndescription: {word} in plain text\n---\n"] * 8 + [
    "---\ndescription: {word} is named after its folder\n---\n",
    "---\r\nname: {name}\r\ndescription: {word} was saved on Windows\r\n---\r\n",
    "\ufeff---\nname: {name}\ndescription: {word} has a BOM\n---\n",
    "--- \nname: {name}\ndescription: {word} has padded fences\n  ---\n",
    "---\nname: {name}\ndescription: |\n  {word} takes\n\n    several   lines\n---\n",
    '---\nname: "{name}"\ndescription: "{word} is quoted: <a> & \\"b\\""\n---\n',
    "---\nname: {name}\ndescription: {word} use when: it's unquoted # and a comment\n---\n",
    "---\nname: {name}\ndescription: {word} goes: on\n  to a second line\n---\n",
    "---\nname: {name}\ndescription: `{word}` starts with a backtick\nargument-hint: [a] [b]\n---\n",
    "---\nname: {name}\ndescription: [{word}, list]\n---\n",
    "---\nname: {name}\ndescription: {word} 處理 PDF 檔案 🙂\nmetadata:\n  short-description: Unused\n---\n",
    "---\nname: {name}\ndescription: {word} has text for metadata\nmetadata: text\n---\n",
    "---\nname: {name}\ndescription: {word} is not hidden\ndisable-model-invocation: true\n---\n",
    "---\nname: {name}\ndescription: {word} once\ndescription: twice\n---\n",
    "---\nname: 007\ndescription: {word} has a number for a name\n---\n",
    "---\nname: " + "n" * 65 + "\ndescription: {word} has too long a name\n---\n",
    "---\nname: {name}\ndescription: {word} " + "goes on and on " * 80 + "\n---\n",
    "---\nname: {name}\n---\n{word} has no description\n",
    "\n---\nname: {name}\ndescription: {word} starts on line two\n---\n",
    "{word} has no frontmatter\n",
]
_POLICIES = ["policy:\n  allow_implicit_invocation: false\n"] * 3 + [
    "policy:\n  allow_implicit_invocation: true\n",
    "policy:\n  allow_implicit_invocation: no\n",
    "allow_implicit_invocation: false\n",
    "policy:\n  products: [chatgpt]\n",
    "policy:\n  products: [chatgpt, codex]\n",
]
_PORTABLE_SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
_MIGRATED = ".codex-plugin/migrated-command-skills"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.files: dict[str, object] = {}
        self.skill_files: list[str] = []
        self.plugin_keys: list[str] = []
        self.words = 0
        base = self.rng.choice(["code", "home/code", "home/我的 專案"])
        self.repo = f"{base}/repo"
        self.chain = [base, self.repo, f"{self.repo}/pkg", f"{self.repo}/pkg/app"][: self.rng.choice([2, 3, 4, 4])]
        self.codex_home = "home/.codex" if self.chance(0.8) else "elsewhere/codex"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def word(self) -> str:
        self.words += 1
        return f"Mark{self.words:04}"

    def prose(self, start: str = "", line_end: str = "\n") -> str:
        word = self.word()
        count = self.rng.choice([1, 2, 3, 5, 8] * 3 + [400, 900])
        lines = [f"{word} rule {number}: 請用 <pnpm> & tabs 🙂{line_end}" for number in range(count)]
        text = start + "".join(lines)
        return text + "." * (-(len(text.encode()) + 1) % _UNIT) + "\n"

    def document(self, name: str) -> object:
        match self.rng.randrange(20):
            case 0 | 1:
                return self.rng.choice(["", " \n\n"])
            case 2:
                return self.prose(start="\ufeff")
            case 3:
                return self.prose(line_end="\r\n")
            case 4:
                return {"base64": base64.b64encode(self.prose().encode().replace(b"tabs", b"t\xe2bs")).decode()}
            case 5:
                target = f"elsewhere/linked-{self.word()}.md"
                self.files[target] = self.prose()
                return {"symlink": f"{{ROOT}}/{target}"}
            case 6:
                return self.rng.choice([{"symlink": "missing.md"}, {"dir": True}] * 2 + [{"symlink": name}])
        return self.prose()

    def documents(self, folder: str) -> None:
        for name in self.rng.sample(_DOCUMENT_NAMES, self.rng.randint(1, 5)):
            self.files[f"{folder}/{name}"] = self.document(name)

    def skills(self, root: str) -> None:
        for name in self.rng.sample(_SKILL_NAMES, self.rng.randint(1, 4)):
            path = f"{root}/{self.rng.choice(_SKILL_PLACES).format(name)}"
            self.files[path] = self.rng.choice(_FRONTMATTERS).format(name=name, word=self.word())
            self.skill_files.append(path)
            if self.chance(0.2):
                self.files[f"{path.rpartition('/')[0]}/agents/openai.yaml"] = self.rng.choice(_POLICIES)
        if self.chance(0.1):
            self.files[f"{root}/.gitignore"] = "*\n"

    def skill_root(self, root: str) -> None:
        if self.chance(0.08):
            self.files[root] = {"symlink": "{ROOT}/elsewhere/skills"}
            return
        self.skills(root)
        if self.chance(0.2):
            self.files[f"{root}/linked"] = {"symlink": self.rng.choice(["{ROOT}/elsewhere/skills", "alpha", "."])}
        if self.chance(0.1):
            self.files[f"{root}/file-link/SKILL.md"] = {"symlink": "{ROOT}/" + self.skill_files[0]}
        if self.chance(0.06):
            for number in range(self.rng.choice([30, 60, 450])):
                description = self.word() + self.rng.choice([" fills the list", " 填滿清單"]) * self.rng.randint(1, 40)
                self.files[f"{root}/many-{number}/SKILL.md"] = f"---\ndescription: {description}\n---\n"

    def plugin(self, name: str) -> None:
        market = self.rng.choice(["hub", "hub", "mine"])
        self.plugin_keys.append(f"{name}@{market}")
        for copy in self.rng.sample(["local", "1.9.0", "1.10.0", "3f2a9c1"], self.rng.choice([0, 1, 1, 1, 1, 2, 2])):
            root = f"{self.codex_home}/plugins/cache/{market}/{name}/{copy}"
            for folder in ["skills", "more"]:
                if self.chance(0.8):
                    self.skills(f"{root}/{folder}")
            if self.chance(0.35):
                text = f"---\nname: source-command-go\ndescription: {self.word()} was a command\n---\n"
                self.files[f"{root}/{_MIGRATED}/source-command-go/SKILL.md"] = text
            if self.chance(0.3):
                self.files[f"{root}/plugin.json"] = json.dumps({"$schema": _PORTABLE_SCHEMA, "name": f"{name}-top"})
            if self.chance(0.9):
                named = self.rng.choice([{"name": name}] * 3 + [{"name": "other"}, {}])
                folders = self.rng.choice([None] * 3 + ["./more", ["./skills/", "./more"]])
                skills = {"skills": folders} if folders else {}
                folder = self.rng.choice([".codex-plugin", ".codex-plugin", ".claude-plugin", ".cursor-plugin"])
                self.files[f"{root}/{folder}/plugin.json"] = json.dumps({**named, **skills})
            self.files[f"{root}/agents/helper.md"] = f"---\nname: helper\ndescription: {self.word()} is unsent\n---\n"

    def command_rules(self, folder: str) -> None:
        """Codex's own words share a line with the shortest prefix, so that one has no mark."""
        rules = ['prefix_rule(pattern=["ls"])']
        for _ in range(self.rng.choice([1, 3, 3, 130])):
            endings: list[list] = [[], ['a "b" 中'], [["push", "pull"]], ["x" * 40]]
            words = [self.word(), *self.rng.choice(endings)]
            pattern = [self.rng.choice(["git", "git", ["jj", "hg"]]), *words]
            decision = self.rng.choice(["", ', decision="allow"', ', decision="prompt"'])
            rules.append(f"prefix_rule(pattern={json.dumps(pattern, ensure_ascii=False)}{decision})")
        self.files[f"{folder}/rules/default.rules"] = "\n".join(rules) + "\n"

    def worktree(self) -> None:
        record = "main/.git/worktrees/repo"
        self.files["main/.git/HEAD"] = self.files[f"{record}/HEAD"] = "ref: refs/heads/main\n"
        self.files[f"{record}/commondir"] = "../..\n"
        self.files[f"{record}/gitdir"] = f"{{ROOT}}/{self.repo}/.git\n"
        self.files[f"{self.repo}/.git"] = f"gitdir: {{ROOT}}/{record}\n"

    def markers(self) -> None:
        for folder in ["home", *self.chain]:
            if self.chance(0.9 if folder == self.repo else 0.07):
                match self.rng.randrange(8):
                    case 0:
                        self.files[f"{folder}/.git"] = {"dir": True}
                    case 1:
                        self.files[f"{folder}/.git"] = "gitdir: ../missing\n"
                    case 2 if folder == self.repo:
                        self.worktree()
                    case _:
                        self.files[f"{folder}/.git/HEAD"] = "ref: refs/heads/main\n"
            if self.chance(0.25):
                self.files[f"{folder}/.workspace"] = ""
        for folder in [self.repo, "elsewhere"]:
            if self.chance(0.08):
                manifest = f"{folder}/{self.rng.choice(['.codex-plugin', '.claude-plugin'])}/plugin.json"
                self.files[manifest] = self.rng.choice(['{"name": "kit"}', "{}"])

    def skill_rule(self) -> dict[str, object]:
        path = "{ROOT}/" + self.rng.choice(self.skill_files)
        selectors = [{"name": self.rng.choice(_SKILL_NAMES)}, {"path": path}, {"path": path.rpartition("/")[0]}]
        return {**self.rng.choice(selectors), "enabled": self.chance(0.25)}

    def trust(self) -> dict[str, object]:
        folders = ["main" if "main/.git/HEAD" in self.files else self.repo]
        folders += self.rng.sample(self.chain, self.rng.randint(0, 2))
        levels = ["trusted"] * 4 + ["untrusted"]
        return {f"{{ROOT}}/{folder}": {"trust_level": self.rng.choice(levels)} for folder in folders}

    def settings(self, folder: str, rate: float) -> dict[str, object]:
        """One layer, as dotted keys. Its relative paths start at `folder`."""
        pick = self.rng.choice
        choices: list[tuple[str, float, object]] = [
            ("project_doc_max_bytes", 1.2, _UNIT * self.rng.randrange(16) + self.rng.randrange(_UNIT // 2, _UNIT)),
            ("project_doc_max_bytes", 0.3, pick([0, 65536])),
            ("project_doc_fallback_filenames", 1.5, pick(_FALLBACKS)),
            ("project_root_markers", 0.5, pick([[".workspace"], [".workspace", ".git"], []])),
            ("developer_instructions", 1, pick([f"{self.word()} from a setting\n"] * 5 + [""])),
            ("instructions", 0.3, f"{self.word()} replaces the base prompt"),
            ("model", 0.2, "gpt-6.2-sol"),
            ("model_context_window", 0.3, pick([20000, 128000])),
            ("features.omit_skill_descriptions", 1.5, self.chance(0.15)),
            ("skills.config", 1.5, [self.skill_rule() for _ in range(3)]),
            ("skills.max_context_tokens", 0.8, self.rng.randrange(1, pick([150, 900]))),
            ("skills.bundled.enabled", 0.5, self.chance(0.2)),
            ("skills.include_instructions", 0.15, self.chance(0.3)),
            ("features.plugins", 0.15, self.chance(0.3)),
            ("approval_policy", 0.7, pick(["never", "on-request"])),
        ]
        settings = {key: value for key, weight, value in choices if self.chance(weight * rate)}
        if self.chance(rate / 2):
            name = f"base-{self.word()}.md"
            self.files[f"{folder}/{name}"] = self.prose()
            settings["model_instructions_file"] = name
        return settings

    def config(self, path: str, trust: float) -> None:
        settings = self.settings(path.rpartition("/")[0], 0.2)
        if self.chance(trust):
            settings["projects"] = self.trust()
        keys = [key for key in self.plugin_keys if self.chance(max(trust, 0.3))]
        settings["plugins"] = {key: self.rng.choice([{"enabled": True}] * 6 + [{"enabled": False}, {}]) for key in keys}
        self.files[path] = "".join(f"{key} = {_toml(value)}\n" for key, value in settings.items())

    def args(self) -> list[str]:
        args = []
        if self.chance(0.25):
            self.config(f"{self.codex_home}/work.config.toml", trust=0.2)
            args += self.rng.choice([["-p", "work"], ["--profile", "work"], ["-p", "absent"], []])
        for key, value in self.settings(self.chain[-1], 0.06).items():
            args += [self.rng.choice(["-c", "--config"]), f"{key}={_toml(value)}"]
        if self.chance(0.3):
            args += [self.rng.choice(["--disable"] * 5 + ["--enable"]), "omit_skill_descriptions"]
        if self.chance(0.08):
            args += ["-m", self.rng.choice(["gpt-6.2-sol", "gpt-6-luna"])]
        return args

    def case(self) -> dict:
        self.skills("elsewhere/skills")
        self.markers()
        for folder in [self.codex_home, "home", *self.chain]:
            self.documents(folder)
        roots = [f"{folder}/{kind}/skills" for folder in self.chain for kind in (".agents", ".codex")]
        for root in ["home/.agents/skills", f"{self.repo}/.claude/skills", *roots]:
            if self.chance(0.4):
                self.skill_root(root)
        if self.chance(0.4):
            self.skills(f"{self.codex_home}/skills")
        for name in self.rng.sample(["kit", "office-kit", "zed"], self.rng.randint(0, 3)):
            self.plugin(name)
        for folder in [self.codex_home, f"{self.repo}/.codex"]:
            if self.chance(0.3):
                self.command_rules(folder)
        self.config(f"{self.codex_home}/config.toml", trust=0.75)
        for folder in self.chain:
            if self.chance(0.5):
                self.config(f"{folder}/.codex/config.toml", trust=0.1)
        args = self.args()
        env = {} if self.codex_home == "home/.codex" else {"CODEX_HOME": f"{{ROOT}}/{self.codex_home}"}
        return {"files": self.files, "cwd": self.chain[-1], "args": args, "env": env}


def generate(seed: int) -> dict:
    """A random case on which Codex starts. Each instruction text that is not blank begins with a word of its own."""
    return {"about": f"random Codex tree {seed}", **_Generator(seed).case()}
