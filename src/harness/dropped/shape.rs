//! Checks the types in a settings file, JSON or TOML, against what an agent accepts.

use itertools::Itertools;

use super::{Fault, quoted};
use crate::harness::capabilities;
use crate::model::Location;
use crate::text::is_one_of;
use crate::text::json::Json;

/// A value in a settings file.
pub trait Node: capabilities::Value {
    fn value(&self) -> Value<Self>;

    /// The value's location. Its line is not quoted, because the line may contain a secret.
    fn location(&self) -> Option<Location>;
}

pub enum Value<N> {
    Null,
    Boolean,
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<N>),
    Table(Vec<(String, N)>),
}

impl Node for Json {
    fn value(&self) -> Value<Self> {
        match self.raw().as_bytes().first() {
            Some(b'{') => Value::Table(self.members()),
            Some(b'[') => Value::List(self.items().unwrap_or_default()),
            Some(b'"') => Value::Text(self.text().unwrap_or_default()),
            Some(b't' | b'f') => Value::Boolean,
            _ => match self.raw().parse::<f64>() {
                Ok(number) if number.fract() == 0.0 => Value::Integer(number as i64),
                Ok(number) => Value::Float(number),
                Err(_) => Value::Null,
            },
        }
    }

    fn location(&self) -> Option<Location> {
        Some(self.place().unquoted())
    }
}

/// The keys of a table, with the shape of their values. One string can hold several keys, separated by spaces.
pub type Fields = &'static [(&'static str, Shape)];

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Null,
    Boolean,
    Text,
    OneOf(&'static str),
    Number,
    /// A number above 0, and at most this.
    Positive(f64),
    /// A whole number that is at least this.
    Whole(i64),
    List(&'static Shape),
    /// A table. The listed keys must have their shapes, and any other key may have any value.
    Table(Fields),
    /// A table. The listed keys must have their shapes, and every other key must have the second field's shape.
    Map(Fields, &'static Shape),
    Either(&'static [Shape]),
    /// A key that must be present, with the shape of its value.
    Required(&'static Shape),
}

pub const TEXTS: Shape = Shape::List(&Shape::Text);
pub const TEXT_MAP: Shape = Shape::Map(&[], &Shape::Text);
pub const TABLE: Shape = Shape::Table(&[]);
pub const LIST: Shape = Shape::List(&Shape::Any);

pub struct Mismatch {
    /// The keys that lead to the value.
    pub keys: Vec<String>,
    pub fault: Fault,
}

impl Shape {
    pub fn mismatches(self, node: &impl Node) -> Vec<Mismatch> {
        let mut found = Vec::new();
        self.check(node, &mut Vec::new(), &mut found);
        found
    }

    pub fn first_fault(self, node: &impl Node) -> Option<Fault> {
        self.mismatches(node).into_iter().next().map(|mismatch| mismatch.fault)
    }

    fn check<N: Node>(self, node: &N, keys: &mut Vec<String>, found: &mut Vec<Mismatch>) {
        if matches!(self, Self::Any) || found.len() >= crate::limits::FINDINGS_PER_FILE {
            return;
        }
        let value = node.value();
        match (self.variant_for(&value), value) {
            (Some(Self::List(item)), Value::List(items)) => {
                let before = found.len();
                items.iter().for_each(|node| item.check(node, keys, found));
                for mismatch in found[before..].iter_mut().filter(|mismatch| mismatch.keys == *keys) {
                    mismatch.fault.cause.insert_str(0, "each item of ");
                }
            }
            (Some(Self::Table(fields)), Value::Table(members)) => {
                check_table(node, &members, fields, Self::Any, keys, found);
            }
            (Some(Self::Map(fields, other)), Value::Table(members)) => {
                check_table(node, &members, fields, *other, keys, found);
            }
            (Some(_), _) => {}
            (None, value) => {
                let name = if keys.is_empty() { "it".to_owned() } else { quoted(&keys.join(".")) };
                let fault = Fault::new(node, format!("{name} must be {}", self.description()), self.fix(&value));
                found.push(Mismatch { keys: keys.clone(), fault });
            }
        }
    }

    /// The shape that accepts this value, without looking inside a list or a table.
    fn variant_for<N>(self, value: &Value<N>) -> Option<Self> {
        let is_accepted = match (self, value) {
            (Self::Required(shape), _) => return shape.variant_for(value),
            (Self::Either(shapes), _) => return shapes.iter().find_map(|shape| shape.variant_for(value)),
            (Self::OneOf(choices), Value::Text(text)) => is_one_of(choices, text),
            (Self::Positive(most), Value::Integer(number)) => *number > 0 && *number as f64 <= most,
            (Self::Positive(most), Value::Float(number)) => *number > 0.0 && *number <= most,
            (Self::Whole(least), Value::Integer(number)) => *number >= least,
            (Self::Any, _)
            | (Self::Null, Value::Null)
            | (Self::Boolean, Value::Boolean)
            | (Self::Text, Value::Text(_))
            | (Self::Number, Value::Integer(_) | Value::Float(_))
            | (Self::List(_), Value::List(_))
            | (Self::Table(_) | Self::Map(..), Value::Table(_)) => true,
            _ => false,
        };
        is_accepted.then_some(self)
    }

    fn description(self) -> String {
        match self {
            Self::Any => "a value".to_owned(),
            Self::Null => "null".to_owned(),
            Self::Boolean => "true or false".to_owned(),
            Self::Text => "a string".to_owned(),
            Self::OneOf(choice) if !choice.contains(' ') => format!("\"{choice}\""),
            Self::OneOf(choices) => format!("one of {}", choices.split(' ').join(", ")),
            Self::Number => "a number".to_owned(),
            Self::Positive(f64::INFINITY) => "a number above 0".to_owned(),
            Self::Positive(most) => format!("a number above 0 and at most {most}"),
            Self::Whole(1) => "a whole number above 0".to_owned(),
            Self::Whole(_) => "a whole number".to_owned(),
            Self::List(Self::Text) => "a list of strings".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Table(_) | Self::Map(..) => "a table of keys and values".to_owned(),
            Self::Either(shapes) => shapes.iter().map(|shape| shape.description()).join(", or "),
            Self::Required(shape) => shape.description(),
        }
    }

    fn fix<N>(self, value: &Value<N>) -> &'static str {
        match (self, value) {
            (Self::Required(shape), _) => shape.fix(value),
            (Self::Text, Value::Integer(_) | Value::Float(_)) => "Put the value in double quotes.",
            (Self::List(_), Value::Text(_)) => "Write it as a list, in square brackets.",
            (Self::Boolean | Self::Number | Self::Positive(_) | Self::Whole(_), Value::Text(_)) => {
                "Write the value without quotes."
            }
            _ => "Correct the value, or remove it.",
        }
    }
}

fn check_table<N: Node>(
    table: &N,
    members: &[(String, N)],
    fields: Fields,
    other: Shape,
    keys: &mut Vec<String>,
    found: &mut Vec<Mismatch>,
) {
    for (key, node) in members {
        keys.push(key.clone());
        field(fields, key).unwrap_or(other).check(node, keys, found);
        keys.pop();
    }
    for (names, shape) in fields.iter().filter(|(_, shape)| matches!(shape, Shape::Required(_))) {
        for name in names.split(' ').filter(|name| members.iter().all(|(key, _)| key != name)) {
            let keys = [&keys[..], &[name.to_owned()]].concat();
            let cause = format!("{} is missing", quoted(&keys.join(".")));
            let fault = Fault::new(table, cause, format!("Add `{name}`, which must be {}.", shape.description()));
            found.push(Mismatch { keys, fault });
        }
    }
}

pub fn field(fields: Fields, key: &str) -> Option<Shape> {
    fields.iter().find(|(names, _)| is_one_of(names, key)).map(|(_, shape)| *shape)
}

/// The names of all fields, separated by spaces.
pub fn names(fields: Fields) -> String {
    fields.iter().map(|(names, _)| names).join(" ")
}
