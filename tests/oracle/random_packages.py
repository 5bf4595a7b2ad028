"""Seeded random cases for what `random_trees` leaves out: installed packages, manifests, worktrees, tools and `-e`.

`python3 random_packages.py SEED` prints one.
"""

import hashlib
import json
import random
import sys

REPO = "code/repo"
SKILLS = ["skills/a/SKILL.md", "skills/b/SKILL.md", "skills/loose.md", "skills/group/c/SKILL.md", "extra/d/SKILL.md"]
MANIFESTS: list[object] = [
    None,
    None,
    {},
    {"prompts": []},
    {"skills": []},
    {"skills": "extra"},
    {"skills": ["extra"]},
    {"skills": ["./extra", "skills/b/SKILL.md", "skills"]},
    {"skills": ["*/*"]},
    {"skills": ["**/SKILL.md", "!b"]},
    {"skills": ["skills", "extra", "!{a,d}", "+skills/a"]},
    {"skills": ["skills/*", "-skills/b"]},
]
FILTERS: list[dict[str, object]] = [
    {},
    {"skills": []},
    {"skills": ["a", "d"]},
    {"skills": ["!a"]},
    {"skills": ["skills/**", "-skills/b", "+extra/d"]},
    {"extensions": []},
    {"autoload": False},
    {"autoload": False, "skills": ["+skills/b", "a", "-skills/loose.md"]},
    {"autoload": False, "skills": ["*", "!a"]},
]
# A source, and where it is installed below the folder of the settings that name it.
SOURCES = [
    ("npm:kit", "npm/node_modules/kit"),
    ("npm:kit@^1.2.0", "npm/node_modules/kit"),
    ("npm:kit@2.0.0", "npm/node_modules/kit"),
    ("npm:@team/tools@next", "npm/node_modules/@team/tools"),
    ("git:github.com/team/rules@v1", "git/github.com/team/rules"),
    ("https://www.github.com/team/rules.git", "git/github.com/team/rules"),
    ("git:git@example.invalid:team/deep/rules", "git/example.invalid/team/deep/rules"),
    ("./local", "local"),
    ("local/", "local"),
]
DEFAULT_TOOLS: list[object] = [
    [],
    None,
    "read",
    ["grep", "read", "nothing", "grep"],
    ["+ls", "-bash"],
    ["-read", "-bash"],
    ["powershell", "+find", 7],
]
TOOL_FLAGS = [
    ["-t", "ls,*i*"],
    ["-t", "+grep,-edit"],
    ["-t", "read,+ls"],
    ["-t", "powershell, bash"],
    ["-xt", "*r*"],
    ["-nbt"],
    ["-nt", "-t", "+read"],
    ["-ns"],
    ["-ne"],
    ["--no-mcp"],
]
SKILL_SETTINGS: list[object] = [
    ["~/more", "!~/more/skills/a"],
    ["~/more/skills", "[ab]*", "+{ROOT}/home/more/skills/loose.md"],
    ["file://{ROOT}/home/more/extra", " ~/more/skills/b/SKILL.md "],
    {"customDirectories": ["~/more/extra"]},
    ["~/more", "!@(a|c)", "-~/more/extra/d"],
    [1],
]


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.files: dict[str, object] = {f"{REPO}/.git/HEAD": "ref: refs/heads/main\n"}
        self.args = ["--approve"] if self.chance(0.8) else []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def package(self, root: str) -> None:
        tag = self.rng.randrange(4)
        for file in SKILLS:
            name = file.removesuffix("/SKILL.md").removesuffix(".md").split("/")[-1]
            self.files[f"{root}/{file}"] = f"---\nname: {name}-{tag}\ndescription: From {root}.\n---\n"
        manifest = self.rng.choice(MANIFESTS)
        self.files[f"{root}/package.json"] = json.dumps({"name": "kit", "version": "1.4.0", "pi": manifest})

    def settings(self, folder: str) -> None:
        packages: list[object] = []
        for source, below in self.rng.choices(SOURCES, k=self.rng.randint(0, 3)):
            if self.chance(0.9):
                self.package(f"{folder}/{below}")
            packages.append({"source": source, **self.rng.choice(FILTERS)} if self.chance(0.5) else source)
        settings: dict[str, object] = {"packages": packages}
        if self.chance(0.35):
            settings["defaultTools"] = self.rng.choice(DEFAULT_TOOLS)
        if self.chance(0.25):
            self.package("home/more")
            settings["skills"] = self.rng.choice(SKILL_SETTINGS)
        self.files[f"{folder}/settings.json"] = json.dumps(settings)

    def worktree(self) -> str:
        holder = self.rng.choice([f"{REPO}/trees/one", "code/beside"])
        self.files[f"{holder}/.git"] = f"gitdir: {{ROOT}}/{REPO}/.git/worktrees/one\n"
        self.files[f"{REPO}/.git/worktrees/one/commondir"] = "../..\n"
        if self.chance(0.85):
            self.files[f"{REPO}/.git/worktrees/one/HEAD"] = "ref: refs/heads/one\n"
        self.files["shared.md"] = "Shared by a link.\n"
        for folder in (REPO, holder):
            link = {"symlink": "{ROOT}/shared.md"}
            name = self.rng.choice(["AGENTS.md", "AGENTS.md", "CLAUDE.md"])
            self.files[f"{folder}/{name}"] = link if self.chance(0.3) else f"Rules of {folder}.\n"
        return holder + self.rng.choice(["", "/src"])

    def extension_flag(self, agent: str) -> None:
        def temporary(kind: str, hashed: str, below: str) -> str:
            digest = hashlib.sha256(f"{kind}-{hashed}".encode()).hexdigest()[:8]
            return f"{agent}/tmp/extensions/{kind}/{digest}/{below}"

        source, root = self.rng.choice(
            [
                ("{ROOT}/given", "given"),
                ("~/given", "home/given"),
                ("./absent", "given"),
                ("npm:kit@1.4.0", temporary("npm", "", "node_modules/kit")),
                ("git:github.com/team/x", temporary("git-github.com", "team/x", "team/x")),
                ("git:github.com/team/x@v1", temporary("git-github.com", "team/x@v1", "team/x")),
            ]
        )
        self.package(root)
        self.args += ["-e", source]

    def case(self) -> dict:
        agent, env = "home/.pi/agent", {}
        if self.chance(0.15):
            agent = "home/other"
            self.args += ["--agent-dir", "~/other"]
        elif self.chance(0.15):
            agent, env = "elsewhere", {"PI_CODING_AGENT_DIR": "{ROOT}/elsewhere"}
        cwd = self.worktree() if self.chance(0.3) else REPO
        self.files[f"{agent}/AGENTS.md"] = f"Rules of {agent}.\n"
        self.settings(agent)
        self.settings(f"{cwd}/.pi")
        if self.chance(0.3):
            self.extension_flag(agent)
        if self.chance(0.35):
            self.args += self.rng.choice(TOOL_FLAGS)
        return {"files": self.files, "cwd": cwd, "args": self.args, "env": env}


def generate(seed: int) -> dict:
    return {"about": f"random packages {seed}", **Generator(seed).case()}


if __name__ == "__main__":
    print(json.dumps(generate(int(sys.argv[1])), indent=1))
