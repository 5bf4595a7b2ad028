//! Runs an agent's prompt builder in QuickJS, with time and memory limits and no access to the system.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};
use rquickjs::loader::{BuiltinLoader, ImportAttributes, Resolver};
use rquickjs::{CatchResultExt, CaughtError, Context, Ctx, Function, IntoJs, Module, Object, Runtime};
use serde_json::Value;

use crate::platform::{self, Style, path};
use crate::source;

const MEMORY_BYTES: usize = 512 << 20;
/// Garbage collection starts only at this heap size. A run is short, so collecting earlier would waste time.
const FIRST_COLLECTION_BYTES: usize = 8 << 20;
const STACK_BYTES: usize = 512 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(3);

const RUNTIME: &str = "sandbox:runtime";
const DRIVER: &str = "sandbox:driver";
const STUB: &str = "sandbox:stub:";

pub struct Sandbox {
    context: Context,
    deadline: Rc<Cell<Instant>>,
}

pub struct Output {
    pub plain: String,
    pub marked: String,
    pub tools: String,
}

/// Resolves imports between the loaded modules. Every other import resolves to a stub.
struct Imports(BTreeSet<String>);

impl Imports {
    fn target(&self, importer: &str, name: &str) -> String {
        let sibling = Style::Posix.resolve(importer, &format!("../{name}"));
        if name.starts_with('.') && self.0.contains(&sibling) { sibling } else { format!("{STUB}{name}") }
    }
}

impl Resolver for Imports {
    fn resolve<'js>(
        &mut self,
        _: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        Ok(if base.starts_with("sandbox:") { name.to_owned() } else { self.target(base, name) })
    }
}

impl Sandbox {
    /// Loads `modules`, which are paths below `root`, and the script that drives them.
    pub fn start(root: &str, modules: &[String], driver: &str) -> Result<Self> {
        let imports = Imports(modules.iter().map(|module| format!("/{module}")).collect());
        let mut loader =
            BuiltinLoader::default().with_module(RUNTIME, include_str!("runtime.js")).with_module(DRIVER, driver);
        let mut stubs = BTreeMap::<String, BTreeSet<String>>::new();
        for module in &imports.0 {
            let file = path::join(root, &module[1..]);
            let source = source::read_text(&file).with_context(|| format!("cannot read {file}"))?;
            for (name, names) in scan(&source) {
                stubs.entry(imports.target(module, name)).or_default().extend(names.into_iter().map(str::to_owned));
            }
            loader.add_module(module, source);
        }
        for (stub, names) in stubs.iter().filter(|(target, _)| target.starts_with(STUB)) {
            loader.add_module(stub, stub_source(names));
        }
        let entry = entry_source(&imports.0);

        let runtime = Runtime::new()?;
        runtime.set_memory_limit(MEMORY_BYTES);
        runtime.set_gc_threshold(FIRST_COLLECTION_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        runtime.set_loader(imports, loader);
        let deadline = Rc::new(Cell::new(Instant::now()));
        let watched = Rc::clone(&deadline);
        runtime.set_interrupt_handler(Some(Box::new(move || Instant::now() > watched.get())));
        let sandbox = Self { context: Context::full(&runtime)?, deadline };
        sandbox.enter(|js| {
            js.eval::<(), _>(format!(
                "globalThis.process = {{ platform: {:?}, env: {{}} }};",
                platform::NODE_PLATFORM
            ))?;
            Module::evaluate(js.clone(), "sandbox:entry", entry)?.finish::<()>()
        })?;
        Ok(sandbox)
    }

    pub fn render(&self, plain: &Value, marked: &Value) -> Result<Output> {
        let outputs: Vec<String> = self.enter(|js| {
            let inputs = (to_js(js, plain)?, to_js(js, marked)?);
            js.globals().get::<_, Function>("render")?.call(inputs)
        })?;
        let [plain, marked, tools] = outputs.try_into().map_err(|_| anyhow!("it gave no prompt"))?;
        Ok(Output { plain, marked, tools })
    }

    fn enter<T>(&self, work: impl FnOnce(&Ctx) -> rquickjs::Result<T>) -> Result<T> {
        self.deadline.set(Instant::now() + TIME_LIMIT);
        self.context.with(|js| {
            work(&js).catch(&js).map_err(|error| match error {
                _ if Instant::now() > self.deadline.get() => anyhow!("it ran for over {} s", TIME_LIMIT.as_secs()),
                CaughtError::Exception(exception) => anyhow!("{}", exception.message().unwrap_or_default()),
                other => anyhow!("{other}"),
            })
        })
    }
}

/// Copies strings directly, which is much faster than writing and parsing JSON.
fn to_js<'js>(js: &Ctx<'js>, value: &Value) -> rquickjs::Result<rquickjs::Value<'js>> {
    match value {
        Value::String(text) => text.as_str().into_js(js),
        Value::Array(items) => items.iter().map(|item| to_js(js, item)).collect::<Result<Vec<_>, _>>()?.into_js(js),
        Value::Object(fields) => {
            let object = Object::new(js.clone())?;
            fields.iter().try_for_each(|(key, field)| object.set(key.as_str(), to_js(js, field)?))?;
            Ok(object.into_value())
        }
        other => js.json_parse(other.to_string()),
    }
}

fn stub_source(names: &BTreeSet<String>) -> String {
    let mut source = format!("import {{ inert }} from {RUNTIME:?}; import {{ supplied }} from {DRIVER:?};\n");
    for (index, name) in names.iter().enumerate() {
        let value = format!("Object.hasOwn(supplied, {name:?}) ? supplied[{name:?}] : inert");
        let _ = writeln!(source, "const value{index} = {value}; export {{ value{index} as {name} }};");
    }
    source
}

/// Builds the entry module. It imports the driver first, which sets up what the other modules need when they load.
fn entry_source(modules: &BTreeSet<String>) -> String {
    let mut source =
        format!("import {{ render }} from {RUNTIME:?}; import * as driver from {DRIVER:?}; const modules = {{}};\n");
    for (index, module) in modules.iter().enumerate() {
        let stem = module.rsplit('/').next().unwrap_or_default().trim_end_matches(".js");
        let _ = writeln!(source, "import * as module{index} from {module:?}; modules[{stem:?}] = module{index};");
    }
    source + "globalThis.render = (plain, marked) => render(driver, modules, plain, marked);"
}

/// Each imported module, with the names imported from it. A default import is named `default`.
pub fn scan(source: &str) -> Vec<(&str, Vec<&str>)> {
    let starts = std::iter::once(0).chain(source.match_indices('\n').map(|(index, _)| index + 1));
    starts.filter_map(|start| statement(&source[start..])).collect()
}

fn statement(text: &str) -> Option<(&str, Vec<&str>)> {
    let rest =
        text.strip_prefix("import ").or_else(|| text.strip_prefix("export ").filter(|rest| rest.starts_with('{')))?;
    let end = rest.find(['"', '\'', ';'])?;
    let clause = rest[..end].trim_end().strip_suffix("from")?;
    let module = rest[end + 1..].split(['"', '\'']).next()?;
    let (default, named) = clause.split_once('{').unwrap_or((clause, ""));
    let has_default = default.trim_start().starts_with(|first: char| first != '*');
    let names = named.split([',', '}']).filter_map(|item| item.split_whitespace().next());
    Some((module, names.chain(has_default.then_some("default")).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_import_gives_its_names() {
        let source = "import path, { a, b as c, } from \"one\";\nimport * as all from 'two';\nimport \"three\";\n\
                      export {\n  d,\n} from \"./four.js\";\nexport { e };\nconst text = `import x from \"no\"`;";
        assert_eq!(scan(source), [("one", vec!["a", "b", "default"]), ("two", vec![]), ("./four.js", vec!["d"])]);
    }
}
