//! How a function is called, in the words that a caller or a stand-in must use.

use crate::read::llvm::parse;
use crate::read::llvm::syntax::{Attribute, Module, Type};
use rustc_hash::FxHashMap;
use std::fmt;

const MAX_DEPTH: usize = 16;
const MAX_ELEMENTS: u64 = 256;

pub struct Interface {
    /// The calling convention and the attributes of the result, each followed by a space.
    pub leading: String,
    pub result: Shape,
    /// Each with the attributes that say how it is passed, each after a space.
    pub parameters: Vec<(Shape, String)>,
    pub is_variadic: bool,
}

/// A type, with `ptr` for every pointer.
#[derive(Clone, PartialEq, Eq)]
pub enum Shape {
    Void,
    Int(u32),
    Float(String),
    Pointer,
    Vector(u32, Box<Shape>),
    /// As it is written, with the brackets of its constants.
    Fields {
        written: String,
        brackets: [&'static str; 2],
        fields: Vec<Shape>,
    },
}

impl Interface {
    /// By name, those of a module's functions whose types can be written.
    pub fn all_in(text: &str) -> FxHashMap<String, Self> {
        let Ok(module) = parse::module(text) else { return FxHashMap::default() };
        let interface = |name: &str| {
            let function = module.function(name)?;
            let passing = |attributes: &[Attribute]| {
                let matters = |it: &&Attribute| {
                    it.name.ends_with("cc")
                        || ["zeroext", "signext", "inreg", "byval", "sret", "nest"].contains(&it.name)
                };
                attributes.iter().filter(matters).map(|it| &text[it.span.range()]).collect::<Vec<_>>()
            };
            let parameter = |(ty, parameter): (&Type, &crate::read::llvm::syntax::Parameter)| {
                Some((
                    Shape::of(&module, ty, 0)?,
                    passing(&parameter.attributes).iter().flat_map(|it| [" ", it]).collect(),
                ))
            };
            Some(Self {
                leading: passing(&function.leading).iter().flat_map(|it| [it, " "]).collect(),
                result: Shape::of(&module, &function.signature.result, 0)?,
                parameters: function
                    .signature
                    .parameters
                    .iter()
                    .zip(&function.parameters)
                    .map(parameter)
                    .collect::<Option<_>>()?,
                is_variadic: function.signature.variadic,
            })
        };
        module.symbols.keys().filter_map(|name| Some((format!("@{name}"), interface(name)?))).collect()
    }
}

impl Shape {
    pub(super) fn of(module: &Module, ty: &Type, depth: usize) -> Option<Self> {
        let inner = |ty| Self::of(module, ty, depth + 1).filter(|_| depth < MAX_DEPTH);
        Some(match ty {
            _ if depth > MAX_DEPTH => return None,
            Type::Void => Self::Void,
            Type::Int(width) => Self::Int(*width),
            Type::Float(name) => Self::Float(name.to_string()),
            Type::Pointer(0) => Self::Pointer,
            Type::Vector { count, scalable: false, element } => Self::Vector(*count, inner(element)?.into()),
            Type::Array(count @ ..=MAX_ELEMENTS, element) => {
                let element = inner(element)?;
                Self::Fields {
                    written: format!("[{count} x {element}]"),
                    brackets: ["[", "]"],
                    fields: vec![element; *count as usize],
                }
            }
            Type::Struct { packed, fields } => {
                let fields: Vec<_> = fields.iter().map(inner).collect::<Option<_>>()?;
                let brackets = if *packed { ["<{", "}>"] } else { ["{", "}"] };
                let list = fields.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
                Self::Fields { written: format!("{}{list}{}", brackets[0], brackets[1]), brackets, fields }
            }
            Type::Named(name) if !name.contains(['"', '\\', '\n']) => match inner(module.types.get(name)?)? {
                Self::Fields { brackets, fields, .. } => {
                    Self::Fields { written: format!("%\"{name}\""), brackets, fields }
                }
                other => other,
            },
            _ => return None,
        })
    }

    pub fn lane_count(&self) -> usize {
        match self {
            Self::Void => 0,
            Self::Vector(count, _) => *count as usize,
            Self::Fields { fields, .. } => fields.iter().map(Self::lane_count).sum(),
            Self::Int(_) | Self::Float(_) | Self::Pointer => 1,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(width) => write!(f, "i{width}"),
            Self::Pointer => f.write_str("ptr"),
            Self::Vector(count, element) => write!(f, "<{count} x {element}>"),
            Self::Float(written) | Self::Fields { written, .. } => f.write_str(written),
        }
    }
}
