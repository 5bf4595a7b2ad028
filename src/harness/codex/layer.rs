//! One source of settings (a file or a flag), with the location of every value.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::harness::Loader;
use crate::model::{Document, FileKind, Location, Purpose, Scope};
use crate::platform::path;
use crate::source::{Kind, ReadError};

const BYTES_PER_STEP: usize = 32;

pub struct Layer {
    /// The path and text of the config file, or `None` if this layer comes from a flag.
    pub file: Option<(String, Arc<Document>)>,
    /// The folder that relative paths in this layer start from.
    pub folder: String,
    pub scope: Scope,
    pub root: Arc<Node>,
}

pub struct Node {
    /// The byte range of the value, including its key if it has one.
    pub span: Range<usize>,
    pub value: Value,
}

pub enum Value {
    Text(String),
    Integer(i64),
    Boolean(bool),
    List(Vec<Node>),
    Table(BTreeMap<String, Node>),
    Other,
}

/// Why Codex cannot use a file.
pub struct Broken {
    pub place: Box<Location>,
    pub cause: String,
    pub fix: &'static str,
}

impl Broken {
    fn new(place: Location, cause: String, fix: &'static str) -> Self {
        Self { place: Box::new(place), cause, fix }
    }
}

struct Parsed(Result<Arc<Node>, toml::de::Error>);

impl Layer {
    /// Reads a config file. Returns `None` if it does not exist, or if the loader has recorded why we cannot read it.
    pub fn read(loader: &mut Loader, file: &str, scope: Scope) -> Result<Option<Self>, Broken> {
        if matches!(loader.probe(file, FileKind::Settings), Kind::Missing | Kind::Outside) {
            return Ok(None);
        }
        loader.consult(file, Purpose::Settings);
        match loader.read(file) {
            // Count the file against the work limit each time, because it is read again for every working directory.
            Ok(document) if !loader.spend(document.text.len() / BYTES_PER_STEP, || Location::file(file)) => Ok(None),
            Ok(document) => Self::parse(file, document, scope).map(Some),
            Err(ReadError::Failed(cause)) => Err(Broken::new(Location::file(file), cause, "Make it a readable file.")),
            Err(_) => Ok(None),
        }
    }

    pub fn parse(file: &str, document: Arc<Document>, scope: Scope) -> Result<Self, Broken> {
        if let Some(misencoding) = document.misencoding {
            let cause = format!("it is {misencoding}");
            return Err(Broken::new(Location::file(file), cause, "Save it as UTF-8."));
        }
        let parse = |_: &str| {
            let table = DeTable::parse(&document.text);
            Parsed(table.map(|table| Arc::new(Node { span: 0..0, value: table_of(table.get_ref()) })))
        };
        match &document.derived(parse).0 {
            Ok(root) => {
                let folder = path::parent(file).to_owned();
                Ok(Self { root: Arc::clone(root), file: Some((file.to_owned(), document)), folder, scope })
            }
            Err(error) => {
                let at = document.text.floor_char_boundary(error.span().map_or(0, |span| span.start));
                let line = &document.text[document.line_span(document.line_at(at))];
                let fix = if line.contains(['“', '”', '‘', '’', '＝', '，', '【', '\u{3000}', '\u{a0}']) {
                    "Use ASCII quotes, punctuation and spaces in that line."
                } else if line.contains('\\') {
                    "Fix that line. A path with backslashes needs single quotes."
                } else {
                    "Fix that line."
                };
                let cause = format!("it is not valid TOML ({})", error.message().trim());
                Err(Broken::new(Location::span(file, &document, at..at).unquoted(), cause, fix))
            }
        }
    }

    /// Builds the layer for `-c key=written`. A value that is not valid TOML is used as a plain string.
    pub fn of_flag(key: &str, written: &str, cwd: &str) -> Self {
        let text = || Value::Text(written.trim_matches(['"', '\'']).to_owned());
        let value = DeValue::parse(written).map_or_else(|_| text(), |value| value_of(&value));
        let mut node = Node { span: 0..0, value };
        // No setting is nested deeper than this, and unlimited depth could overflow the stack.
        for name in key.splitn(8, '.').collect::<Vec<_>>().into_iter().rev() {
            node = Node { span: 0..0, value: Value::Table(BTreeMap::from([(name.to_owned(), node)])) };
        }
        Self { file: None, folder: cwd.to_owned(), scope: Scope::Flag, root: Arc::new(node) }
    }

    pub fn top(&self) -> Setting<'_> {
        Setting { layer: self, node: &self.root }
    }

    /// Looks up a dotted key, such as `skills.config`.
    pub fn get(&self, key: &str) -> Option<Setting<'_>> {
        key.split('.').try_fold(self.top(), Setting::get)
    }

    /// The members of the table at a dotted key. Empty if there is no such table.
    pub fn members_at(&self, key: &str) -> Vec<(&str, Setting<'_>)> {
        self.get(key).map(Setting::members).unwrap_or_default()
    }
}

fn table_of(table: &DeTable) -> Value {
    let mut members = BTreeMap::new();
    for (key, value) in table {
        let span = key.span().start..value.span().end.max(key.span().end);
        members.insert(key.get_ref().to_string(), Node { span, value: value_of(value) });
    }
    Value::Table(members)
}

fn value_of(value: &Spanned<DeValue>) -> Value {
    match value.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => {
            i64::from_str_radix(number.as_str(), number.radix()).map_or(Value::Other, Value::Integer)
        }
        DeValue::Boolean(flag) => Value::Boolean(*flag),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| Node { span: item.span(), value: value_of(item) }).collect())
        }
        DeValue::Table(table) => table_of(table),
        DeValue::Float(_) | DeValue::Datetime(_) => Value::Other,
    }
}

/// One value in a layer.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub layer: &'a Layer,
    pub node: &'a Node,
}

impl<'a> Setting<'a> {
    pub fn get(self, name: &str) -> Option<Self> {
        let Value::Table(members) = &self.node.value else { return None };
        Some(Self { node: members.get(name)?, ..self })
    }

    /// The table's members in file order. Empty if the value is not a table.
    pub fn members(self) -> Vec<(&'a str, Self)> {
        let Value::Table(members) = &self.node.value else { return Vec::new() };
        let mut members: Vec<_> = members.iter().map(|(name, node)| (name.as_str(), Self { node, ..self })).collect();
        members.sort_by_key(|(_, member)| member.node.span.start);
        members
    }

    /// The list's items. Empty if the value is not a list.
    pub fn items(self) -> Vec<Self> {
        let Value::List(items) = &self.node.value else { return Vec::new() };
        items.iter().map(|node| Self { node, ..self }).collect()
    }

    pub fn text(self) -> Option<&'a str> {
        if let Value::Text(text) = &self.node.value { Some(text) } else { None }
    }

    pub fn texts(self) -> Vec<&'a str> {
        self.items().into_iter().filter_map(Self::text).collect()
    }

    pub fn boolean(self) -> Option<bool> {
        if let Value::Boolean(flag) = self.node.value { Some(flag) } else { None }
    }

    pub fn count(self) -> Option<usize> {
        if let Value::Integer(number) = self.node.value { number.try_into().ok() } else { None }
    }

    pub fn path(self, home: Option<&str>) -> Option<String> {
        Some(path::resolve(&self.layer.folder, &path::expand(self.text()?, home)))
    }

    /// The value's location, or `None` for a flag. The line is never quoted, because it can contain a secret.
    pub fn place(self) -> Option<Location> {
        let (file, document) = self.layer.file.as_ref()?;
        Some(Location::span(file, document, self.node.span.clone()).unquoted())
    }

    pub fn places(self) -> Vec<Location> {
        Vec::from_iter(self.place())
    }
}
