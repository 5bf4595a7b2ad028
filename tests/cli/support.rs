//! Trees on disk, and runs of the binary in them.

use std::collections::BTreeMap;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use base64::Engine;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pi-inspect");
pub const NEWEST: &str = "1.11.0";
pub const OLDEST: &str = "0.84.4";

/// Every root has this length, so that sizes in characters are the same on every machine.
const ROOT_LENGTH: usize = 100;

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The folder of a real release, fetched once by the binary itself.
pub fn pi(version: &str) -> String {
    static CACHE: OnceLock<PathBuf> = OnceLock::new();
    let cache = CACHE.get_or_init(|| {
        // Built on Linux and run under Wine, the path has no drive.
        let cache = std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap().join("cache");
        let empty = tempfile::tempdir().unwrap();
        for version in [NEWEST, OLDEST] {
            let mut command = Command::new(BINARY);
            command.args(["prompt", "--pi", version]).current_dir(&empty).env("XDG_CACHE_HOME", &cache);
            // A pi of the same version on PATH would be used in place of a download.
            let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
            let has_pi = folders.iter().any(|folder| folder.join("pi").exists());
            let node_only = has_pi.then(|| Tree::new(&[]).with_programs(&["npm", "node"]));
            if let Some(tree) = &node_only {
                command.env("PATH", tree.env["PATH"].clone() + if cfg!(unix) { ":/usr/bin:/bin" } else { "" });
            }
            Run::from(command.env("PI_CODING_AGENT_DIR", empty.path()).output().unwrap()).expect(0);
        }
        cache
    });
    spelled(&cache.join("pi-inspect/pi").join(version))
}

/// The real path, with forward slashes on every system.
fn spelled(folder: &Path) -> String {
    forward(folder.canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\"))
}

fn forward(path: &str) -> String {
    if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() }
}

pub fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Handles {name}.\n---\n\nSteps.\n")
}

pub struct Tree {
    _folder: tempfile::TempDir,
    pub root: String,
    pub cwd: String,
    /// The agent's flags that the case names.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Tree {
    /// `repo` is the working directory and has a `.git`; `home` is the home folder.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self::bare("repo");
        fs::create_dir_all(tree.path("repo/.git")).unwrap();
        files.iter().for_each(|(name, text)| tree.write(name, text));
        tree
    }

    fn bare(cwd: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = format!("{:_<ROOT_LENGTH$}", format!("{}/", spelled(folder.path())));
        let env = [("HOME", format!("{root}/home")), ("PATH", format!("{root}/bin")), ("COLUMNS", "80".to_owned())];
        let mut env: BTreeMap<_, _> = env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        if cfg!(windows) {
            env.insert("USERPROFILE".to_owned(), format!("{root}/home"));
            env.extend(["SystemRoot", "TEMP"].map(|name| (name.to_owned(), std::env::var(name).unwrap())));
        }
        let tree = Self { _folder: folder, cwd: format!("{root}/{cwd}"), root, args: Vec::new(), env };
        ["home", "bin", cwd].iter().for_each(|folder| fs::create_dir_all(tree.path(folder)).unwrap());
        tree
    }

    pub fn of_case(case: &Value) -> Self {
        let mut tree = Self::bare(case["cwd"].as_str().unwrap());
        tree.add_files_of(case);
        let harness = case.get("harness").into_iter().flat_map(|name| ["--harness", text(name)]);
        let args = harness.chain(case.get("args").into_iter().flat_map(strings));
        tree.args = args.map(|arg| arg.replace("{ROOT}", &tree.root)).collect();
        for (name, value) in case.get("env").and_then(Value::as_object).into_iter().flatten() {
            tree.set(name, text(value));
        }
        tree
    }

    pub fn add_files_of(&self, case: &Value) {
        for (name, entry) in case["files"].as_object().unwrap() {
            match (entry.as_str(), entry["symlink"].as_str(), entry["base64"].as_str()) {
                (Some(text), ..) => self.write(name, text),
                (_, Some(target), _) => self.link(name, target),
                (_, _, Some(bytes)) => self.write_bytes(name, &base64::prelude::BASE64_STANDARD.decode(bytes).unwrap()),
                _ => fs::create_dir_all(self.path(name)).unwrap(),
            }
        }
    }

    /// A real repository, with git on `PATH`.
    pub fn with_git(self) -> Self {
        let tree = self.with_programs(&["git"]);
        tree.git(&["init", "-q", "-b", "main"]);
        tree
    }

    pub fn with_programs(mut self, names: &[&str]) -> Self {
        for name in names {
            let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
            let endings: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
            let mut files =
                folders.iter().flat_map(|folder| endings.iter().map(|ending| folder.join(name).with_extension(ending)));
            let file = files.find(|file| file.is_file()).unwrap_or_else(|| panic!("the tests need {name}"));
            if cfg!(windows) {
                // There a program finds its other files beside itself, so a link will not do.
                self.set("PATH", &format!("{};{}", self.env["PATH"], file.parent().unwrap().display()));
            } else {
                self.link(&format!("bin/{name}"), file.to_str().unwrap());
            }
        }
        self
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    fn prepared(&self, name: &str) -> String {
        fs::create_dir_all(Path::new(&self.path(name)).parent().unwrap()).unwrap();
        self.path(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        self.write_bytes(name, text.replace("{ROOT}", &self.root).as_bytes());
    }

    pub fn write_bytes(&self, name: &str, bytes: &[u8]) {
        fs::write(self.prepared(name), bytes).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        symlink(target.replace("{ROOT}", &self.root), self.prepared(name)).unwrap();
    }

    /// Windows must be told whether the target is a folder.
    #[cfg(windows)]
    pub fn link(&self, name: &str, target: &str) {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        let (link, target) = (self.prepared(name), target.replace("{ROOT}", &self.root).replace('/', "\\"));
        let is_folder = Path::new(&link).parent().unwrap().join(&target).is_dir();
        if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }.unwrap();
    }

    /// Written by a child, since a file that another test's fork holds open for writing cannot be run.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) {
        self.write("script-source", &format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n"));
        assert!(Command::new("cp").args([self.path("script-source"), self.prepared(name)]).status().unwrap().success());
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn copy_folder(&self, name: &str, source: &str) {
        let entries = walkdir::WalkDir::new(source).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path) {
            fs::copy(&file, self.prepared(&format!("{name}/{}", file.strip_prefix(source).unwrap().display())))
                .unwrap();
        }
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.prepared(to)).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn has(&self, name: &str) -> bool {
        Path::new(&self.path(name)).exists()
    }

    pub fn set(&mut self, variable: &str, value: &str) {
        self.env.insert(variable.to_owned(), value.replace("{ROOT}", &self.root));
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args.iter().map(|arg| arg.replace("{ROOT}", &self.root)))
            .current_dir(&self.cwd)
            .env_clear()
            .envs(&self.env);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(BINARY, args).args(&self.args).output().unwrap().into()
    }

    pub fn json(&self, args: &[&str]) -> Report {
        let run = self.run(&[args, &["--format", "json"]].concat());
        let value =
            serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{args:?} gave exit {}: {}", run.code, run.err));
        Report { value, code: run.code, root: format!("{}/", self.root) }
    }

    pub fn try_git(&self, args: &[&str]) -> Run {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        self.command("git", &[&identity, args].concat()).output().unwrap().into()
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).expect(0).out
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "Change", "--allow-empty"]);
    }

    /// Equal before and after a run means that nothing was written.
    pub fn state(&self) -> Vec<(PathBuf, u64, (i64, i64))> {
        #[cfg(unix)]
        let changed = |metadata: &std::fs::Metadata| (metadata.ctime(), metadata.ctime_nsec());
        // Windows may update a folder's time late, so only the times of files are compared.
        #[cfg(windows)]
        let changed = |metadata: &std::fs::Metadata| {
            let time = std::os::windows::fs::MetadataExt::last_write_time(metadata);
            (if metadata.is_dir() { 0 } else { time as i64 }, 0)
        };
        let entries = walkdir::WalkDir::new(&self.root).sort_by_file_name().into_iter().map(Result::unwrap);
        let with_metadata = entries.map(|entry| (entry.metadata().unwrap(), entry.into_path()));
        with_metadata.map(|(metadata, path)| (path, metadata.len(), changed(&metadata))).collect()
    }

    pub fn portable(&self, text: &str) -> String {
        text.replace(&self.root, "{ROOT}")
    }
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// Holds whatever the line breaks are.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert!(all.split_whitespace().collect::<Vec<_>>().join(" ").contains(text), "no `{text}` in:\n{all}");
        self
    }
}

pub struct Report {
    pub value: Value,
    pub code: i32,
    root: String,
}

impl std::ops::Deref for Report {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.value
    }
}

/// A key that is missing fails the test, where serde_json would give null.
impl std::ops::Index<&str> for Report {
    type Output = Value;

    #[track_caller]
    fn index(&self, key: &str) -> &Value {
        self.value.get(key).unwrap_or_else(|| panic!("the report has no `{key}`"))
    }
}

impl Report {
    pub fn relative(&self, path: &Value) -> String {
        forward(text(path)).replace(&self.root, "")
    }

    /// `path` or `path:line`, from the tree's root.
    pub fn place(&self, location: &Value) -> String {
        self.relative(&location["path"]) + &location["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default()
    }

    pub fn with_status(&self, status: &str) -> Vec<String> {
        list(&self["files"])
            .iter()
            .filter(|file| file["status"] == status)
            .map(|file| self.relative(&file["path"]))
            .collect()
    }

    pub fn file(&self, name: &str) -> &Value {
        let found = list(&self["files"]).iter().find(|file| self.relative(&file["path"]) == name);
        found.unwrap_or_else(|| panic!("{name} is not among {:#}", self["files"]))
    }

    /// Each as `severity rule place`.
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            format!(
                "{} {} {}",
                text(&finding["severity"]),
                text(&finding["rule"]),
                self.place(&finding["locations"][0])
            )
        };
        list(&self["findings"]).iter().map(line).collect()
    }
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn strings(value: &Value) -> Vec<&str> {
    list(value).iter().map(text).collect()
}

pub fn case(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(project_file(&format!("testdata/{name}.json"))).unwrap()).unwrap()
}

/// The names of the cases in a folder of `testdata`, as [`case`] takes them.
pub fn case_names(folder: &str) -> Vec<String> {
    let files = fs::read_dir(project_file(&format!("testdata/{folder}"))).unwrap().map(|entry| entry.unwrap().path());
    let mut names: Vec<_> = files.map(|file| format!("{folder}/{}", file.file_stem().unwrap().display())).collect();
    names.sort();
    assert!(!names.is_empty());
    names
}
