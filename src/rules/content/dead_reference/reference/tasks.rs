//! The tasks that a Makefile, a justfile or a `package.json` defines.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runner {
    Make,
    Just,
    Package,
}

impl Runner {
    /// The runner's own term for a task.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Make => "make target",
            Self::Just => "just recipe",
            Self::Package => "package script",
        }
    }

    /// The file names that the runner reads tasks from.
    pub fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Just => &["justfile", "Justfile", "JUSTFILE", ".justfile"],
            Self::Package => &["package.json"],
        }
    }
}

#[derive(Default)]
pub struct Tasks {
    pub names: BTreeSet<String>,
    /// The prefix and suffix around the `%` of each pattern rule.
    patterns: Vec<(String, String)>,
    /// The paths of included files, as written.
    pub includes: Vec<String>,
    /// Whether some tasks cannot be listed without running the file.
    pub is_computed: bool,
}

impl Tasks {
    /// The result for a file that could not be read.
    pub fn unknown() -> Self {
        Self { is_computed: true, ..Self::default() }
    }

    pub fn parse(text: &str, runner: Runner) -> Self {
        let mut tasks = Self::default();
        if runner == Runner::Package {
            match serde_json::from_str::<serde_json::Value>(text) {
                Ok(package) => {
                    tasks.names.extend(package["scripts"].as_object().into_iter().flat_map(|all| all.keys().cloned()))
                }
                Err(_) => tasks.is_computed = true,
            }
            return tasks;
        }
        for line in text.replace("\\\n", " ").lines().filter(|line| !line.starts_with(['\t', '#'])) {
            if runner == Runner::Make { tasks.read_make(line) } else { tasks.read_just(line) }
        }
        tasks
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
            || self.patterns.iter().any(|(start, end)| name.starts_with(start) && name.ends_with(end))
    }

    fn read_make(&mut self, line: &str) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let mut words = line.split_whitespace();
        if matches!(words.next(), Some("include" | "-include" | "sinclude")) {
            return self.includes.extend(words.map(str::to_owned));
        }
        self.is_computed |= line.contains("$(eval");
        let Some((targets, rest)) = line.split_once(':') else { return };
        if targets.contains('=') || rest.trim_start_matches(':').starts_with('=') {
            return;
        }
        for target in targets.split_whitespace() {
            // A computed path, such as `$(BIN)/app`, is not a task name.
            self.is_computed |= target == ".DEFAULT" || (target.contains('$') && !target.contains(['/', '.']));
            match target.split_once('%') {
                Some((start, end)) => self.patterns.push((start.to_owned(), end.to_owned())),
                None => self.names.extend([target.to_owned()]),
            }
        }
    }

    fn read_just(&mut self, line: &str) {
        let mut words = line.trim_start_matches('@').split([' ', ':']);
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let name = match first {
            "import" | "import?" if !second.is_empty() => return self.includes.push(second.replace(['\'', '"'], "")),
            "alias" | "mod" | "mod?" if !second.is_empty() => second,
            _ if line.split_once(':').is_some_and(|(_, rest)| !rest.starts_with('=')) => first,
            _ => return,
        };
        self.names.insert(name.to_owned());
    }
}
