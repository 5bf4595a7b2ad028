"""Random cases for Claude Code. In the templates, {word} is the file's own word and {path} an import's target."""

import base64
import itertools
import json
import posixpath
import random

from random_plugins import CONFIG, Plugins

BODIES = [
    '{word} opens this file.\n\n- 請用 <pnpm> & "tabs" 🙂\n',
    "{word} opens this file.\n",
    "{word} has blank edges.  \n\n \n",
    "\ufeff{word} follows a BOM.\n",
    "{word} was saved on Windows.\r\nSecond line.\r\n",
    "{word} was saved on Windows.\r\n\r\n<!-- {word} note -->\r\n\r\nSecond line.\r\n",
    "{word} has a comment.\n\n<!-- {word} note\n\nover three lines -->\n\nAfter it.\n",
    "{word} has a comment.\n<!-- {word} note --> and a tail\nAfter it.\n",
    "{word} keeps <!-- this one -->.\n\n```html\n<!-- and this one -->\n```\n",
    "---\ntitle: Notes\n---\n\n{word} follows frontmatter.\n",
    "---\ntitle: Cut --- {word} starts inside the frontmatter\n---\n{word} goes on.\n",
]
SCOPES = ["paths: src/**", 'paths:\n  - "**/*.ts"', "paths: **/*.ts", "paths: [a, b]", 'paths: "**/*"']
NO_SCOPES = ["globs: src/**", "paths: []", 'paths: "**"', "paths:\n  - **/*.ts", "Paths: src/**"]
MENTIONS = ["@{path}"] * 6 + [
    "See @{path} first.",
    "Read @{path}.",
    "- @{path}",
    "> **@{path}**",
    "@{path}#setup",
    "(@{path})",
    "Write `@{path}` to import.",
    "```\n@{path}\n```",
    "<!-- @{path} -->",
    "mail@{path}",
    "- Run `cat @{path} now`",
]
IMPORTED = ["{0}.md"] * 6 + ["docs/{0}.md", "{0} notes.md", "{0}.txt", "{0}.json", "{0}", "{0}.mdx", "規則{0}.md"]
SKILL_NAMES = ["alpha", "beta", "Gamma", "_delta", "10-x", "2-x", "部署", "with space", ".dot"]
FRONTMATTERS = [
    "---\nname: {name}\ndescription: Plain text {n}\n---\n",
    "---\ndescription: Plain text {n}\n---\n",
    "---\nname: other-{n}\ndescription: Named otherwise {n}\n---\n",
    "---\r\ndescription: Saved on Windows {n}\r\n---\r\n",
    "\ufeff---\ndescription: Has a BOM {n}\n---\n",
    "---\ndescription: >\n  Folded over\n  two lines {n}\n---\n",
    "---\ndescription: |\n  Two\n\n  lines {n}\n---\n",
    "---\ndescription: \"Quoted: <a> & 'b' {n}\"\n---\n",
    "---\ndescription: Use when: a colon is unquoted {n}\n---\n",
    "---\ndescription: 處理 PDF 檔案 {n} # comment\nmetadata:\n  tags: [a, b]\n---\n",
    "---\ndescription: Issue {n} # kept by the retry\nargument-hint: [a] [b]\n---\n",
    "---\ndescription: Broken {n}\n  beyond: repair\n---\n",
    "---\ndescription: One\ndescription: Two {n}\n---\n",
    "---\ndescription: {n}\n---\n",
    "---\ndescription: [a, list]\n---\n",
    "---\ndescription: Does {n}\nwhen_to_use: When asked\n---\n",
    "---\ndescription: Long {n} " + "and <longer> " * 130 + "\n---\n",
    "---\ndescription: Hidden {n}\ndisable-model-invocation: true\n---\n",
    "---\ndescription: Hidden {n}\ndisable-model-invocation: yes\n---\n",
    "---\ndescription: Not for typing {n}\nuser-invocable: false\n---\n",
    "---\ndescription: Scoped {n}\npaths: src/**\n---\n",
    "---\nname: {name}\n---\n",
    "",
]
EXCLUDES = ["**/CLAUDE.local.md", "**/repo/CLAUDE.md", "**/rules/**", "**/{pkg,app}/*.md", "**/docs/*", "CLAUDE.md"]
# One to a tree: together they would make the budget depend on the wording of bundled skills.
LIST_LIMITS: list[dict[str, float]] = [
    {"skillListingMaxDescChars": 20},
    {"skillListingBudgetFraction": 0.001},
    {"skillListingBudgetFraction": 0.0025},
]
FLAGS = [
    ["--setting-sources", "user"],
    ["--setting-sources", "project"],
    ["--setting-sources", "user,project"],
    ["--setting-sources", "project,local"],
    ["--disable-slash-commands"],
    ["--tools", "Read,Bash"],
    ["--disallowedTools", "Skill"],
    ["--add-dir", "{ROOT}/elsewhere"],
    ["--add-dir", "{ROOT}/elsewhere"],
    ["--settings", '{"claudeMdExcludes": ["**/.claude/CLAUDE.md"]}'],
    ["--system-prompt", "Given on the command line."],
    ["--append-system-prompt", "Added on the command line."],
    ["--agents", '{"judge": {"description": "Wren9001 is given", "prompt": "Wren9002 leads", "tools": ["Skill"]}}'],
    ["--safe-mode"],
    ["--bare"],
]


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.files: dict[str, object] = {}
        self.numbers = itertools.count(1)
        self.documents: list[str] = []
        self.list_limit = self.rng.choice(LIST_LIMITS)
        self.plugins = Plugins(self.rng, self.files, self.word, self.skill, self.skills)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def word(self) -> str:
        return f"Wren{next(self.numbers):04}"

    def mention(self, source: str, target: str) -> str:
        relative = posixpath.relpath(target, posixpath.dirname(source))
        spellings = [relative, relative, f"./{relative}", f"{{ROOT}}/{target}"]
        spellings += [target.replace("home", "~", 1)] if target.startswith("home/") else []
        return self.rng.choice(MENTIONS).format(path=self.rng.choice(spellings).replace(" ", "\\ "))

    def document(self, path: str, frontmatter: str | None = None, depth: int = 0) -> None:
        """An instruction file, and the files that it imports."""
        word = self.word()
        text = f"---\n{frontmatter}\n---\n{word} is a rule.\n" if frontmatter else self.rng.choice(BODIES)
        text = text.replace("{word}", word)
        self.documents.append(path)
        for _ in range(self.rng.choice([0, 0, 1, 2] if depth < 2 else [0, 0, 1])):
            target = self.rng.choice(self.documents)
            if self.chance(0.8):
                beside = posixpath.dirname(path).split("/rules")[0]
                folder = self.rng.choice([beside, beside, beside, "elsewhere", "home"])
                target = f"{folder}/{self.rng.choice(IMPORTED).format(self.word().lower())}"
                if self.chance(0.9):
                    self.document(target, self.rng.choice(SCOPES) if self.chance(0.1) else None, depth + 1)
            text += f"\nNext.\n\n{self.mention(path, target)}\n"
        self.files[path] = text
        if "{ROOT}" not in text and self.chance(0.05):
            self.files[path] = {"base64": base64.b64encode(text.encode() + b"\nCaf\xe9 in Latin-1.\n").decode()}

    def linked(self, path: str, folders: list[str]) -> None:
        target = f"{self.rng.choice(folders)}/{self.word().lower()}.md"
        self.document(target)
        self.files[path] = {"symlink": f"{{ROOT}}/{target}"}

    def instructions(self, folder: str, names: list[str]) -> None:
        for name in self.rng.sample(names, self.rng.choice([0, 1, 1, 2])):
            path = f"{folder}/{name}"
            if self.chance(0.12):
                self.linked(path, [folder, "elsewhere"])
            elif self.chance(0.08):
                twin = self.rng.choice(self.documents or ["missing.md"])
                self.files[path] = self.rng.choice([{"dir": True}, {"symlink": "no"}, {"symlink": f"{{ROOT}}/{twin}"}])
            else:
                self.document(path)

    def import_chain(self, folder: str) -> None:
        """Runs past the depth limit."""
        names = ["CLAUDE.md", *(f"hop{number}.md" for number in range(1, 8))]
        for name, following in zip(names, [*names[1:], names[0]], strict=True):
            self.files[f"{folder}/{name}"] = f"{self.word()} leads on to @{following}\n"

    def rules(self, folder: str, cwd: str) -> None:
        """Only one entry adds text, since their order would be the file system's."""
        path = f"{folder}/rules/{self.rng.choice(['style.md', 'team/style.md', '.style.md'])}"
        if self.chance(0.25):
            self.linked(path, [cwd, "elsewhere"])
        else:
            self.document(path, self.rng.choice([None, None, self.rng.choice(NO_SCOPES), self.rng.choice(SCOPES)]))
        if self.chance(0.5):
            self.files[f"{folder}/rules/scoped.md"] = f"---\n{self.rng.choice(SCOPES)}\n---\n{self.word()} waits.\n"
        if self.chance(0.3):
            self.files[f"{folder}/rules/other.{self.rng.choice(['mdc', 'MD', 'txt'])}"] = f"{self.word()} is unread.\n"

    def skill(self, path: str, name: str) -> None:
        frontmatter = self.rng.choice(FRONTMATTERS).format(name=name, n=next(self.numbers))
        self.files[path] = f"{frontmatter}{self.word()} begins the body{', and goes on' * self.rng.choice([0, 9])}.\n"

    def skills(self, folder: str) -> None:
        shapes = ["skills/{0}/SKILL.md"] * 6 + ["commands/{0}.md"] * 3 + ["commands/group/{0}.md"]
        shapes += ["skills/{0}.md", "skills/group/{0}/SKILL.md", "skills/{0}/skill.md", "commands/{0}/SKILL.md"]
        for name in self.rng.sample(SKILL_NAMES, self.rng.randint(1, 4)):
            self.skill(f"{folder}/{self.rng.choice(shapes).format(name)}", name)
        if self.chance(0.2):
            self.files[f"{folder}/skills/link-{next(self.numbers)}"] = {"symlink": "{ROOT}/elsewhere/shared"}

    def settings(self, path: str) -> None:
        settings = self.plugins.settings(is_users=path == f"{CONFIG}/settings.json")
        if self.chance(0.4):
            settings["claudeMdExcludes"] = self.rng.sample(EXCLUDES, 2)
        if self.chance(0.25):
            override = self.rng.choice(["on", "off", "name-only", "user-invocable-only"])
            settings["skillOverrides"] = {self.rng.choice(SKILL_NAMES[:3]): override}
        if self.chance(0.3):
            settings.update(self.list_limit)
        if self.chance(0.25):
            mode = self.rng.choice(["claude-md", "claude-md-and-agents-md", "claude-md-and-agents-md"])
            settings["pluginConfigs"] = {"agents-md@builtin": {"options": {"instructionFiles": mode}}}
        if self.chance(0.25):
            folder, lines = f"memory-{next(self.numbers)}", self.rng.choice([0, 2, 230])
            notes = "".join(f"- Note {number} of {folder}\n" for number in range(lines))
            self.files[f"home/{folder}/MEMORY.md"] = f"{self.word()} heads the index.\n{notes}"
            settings["autoMemoryDirectory"] = f"~/{folder}"
        if self.chance(0.05):
            settings["autoMemoryEnabled"] = False
        self.files[path] = ("// Not JSON.\n" if self.chance(0.1) else "") + json.dumps(settings)

    def worktree(self, repo: str, folder: str) -> None:
        store = f"{repo}/.git/worktrees/topic"
        self.files[f"{repo}/.git/HEAD"] = "ref: refs/heads/main\n"
        self.files[f"{store}/HEAD"] = "ref: refs/heads/topic\n"
        self.files[f"{store}/commondir"] = "../..\n"
        self.files[f"{store}/gitdir"] = f"{{ROOT}}/{folder}/.git\n"
        self.files[f"{folder}/.git"] = f"gitdir: {{ROOT}}/{store}\n"

    def case(self) -> dict:
        base = self.rng.choice(["code", "home/code", "home/我的 專案"])
        repo = f"{base}/repo"
        chain = [base, repo, f"{repo}/pkg", f"{repo}/pkg/app"][: self.rng.choice([2, 2, 3, 4])]
        if self.chance(0.15):
            chain[2:] = [self.rng.choice([f"{repo}/.claude/worktrees/topic", f"{base}/topic"])]
            self.worktree(repo, chain[-1])
        elif self.chance(0.8):
            self.files[f"{repo}/.git"] = {"dir": True}
        cwd = chain[-1]

        names = ["AGENTS.md", ".claude/AGENTS.md", self.rng.choice(["AGENTS.override.md", "claude.md"])]
        names += ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"] if self.chance(0.7) else []
        self.instructions(CONFIG, ["CLAUDE.md", "AGENTS.md"])
        for folder in [*chain, f"{cwd}/below", "elsewhere"]:
            self.instructions(folder, names)
        if self.chance(0.1) and f"{cwd}/CLAUDE.md" not in self.files:
            self.import_chain(cwd)
        self.skill("elsewhere/shared/SKILL.md", "shared")
        args = self.plugins.install(repo, cwd) if self.chance(0.75) else []
        for folder in [CONFIG, *(f"{folder}/.claude" for folder in [*chain, "elsewhere"])]:
            if self.chance(0.4):
                self.rules(folder, cwd)
            if self.chance(0.6):
                self.skills(folder)
            if self.chance(0.4):
                self.plugins.personas(folder)
            for name in ["settings.json", "settings.local.json"]:
                if self.chance(0.9 if f"{folder}/{name}" == f"{CONFIG}/settings.json" else 0.3):
                    self.settings(f"{folder}/{name}")
        if self.chance(0.2):
            self.skills(f"{cwd}/.agents")
        if self.chance(0.3):
            answers = {"hasClaudeMdExternalIncludesApproved": True, "hasTrustDialogAccepted": self.chance(0.6)}
            approval = {f"{{ROOT}}/{self.rng.choice([repo, repo, cwd])}": answers}
            self.files["home/.claude.json"] = json.dumps({"projects": approval}, ensure_ascii=False)
        flags = self.rng.choice(FLAGS) if self.chance(0.35) else []
        # A short limit would cut into Claude Code's own note on a renamed skill.
        args += [] if "--add-dir" in flags and "skillListingMaxDescChars" in self.list_limit else flags
        return {"files": self.files, "cwd": cwd, "args": args}


def generate(seed: int) -> dict:
    """A random case in which every instruction file's body starts with a word of its own."""
    return {"about": f"random Claude Code tree {seed}", **_Generator(seed).case()}
