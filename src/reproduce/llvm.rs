//! A module whose `main` calls `@src` and then `@tgt` on the same inputs, and prints what differs.

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::read::llvm_text::{self, Interface, Joined, NAMES, Shape};
use crate::witness::{Datum, Experiment, ROOM, Watch};
use indexmap::IndexSet;

/// Parts of a module's text that another host's JIT would refuse or read differently.
const NOT_PORTABLE: [&str; 14] = [
    "@llvm.x86.",
    "@llvm.aarch64.",
    "@llvm.arm.",
    "@llvm.riscv.",
    "@llvm.amdgcn.",
    "@llvm.nvvm.",
    "@llvm.experimental.",
    "vscale",
    "addrspace(",
    "thread_local",
    "denormal",
    " asm ",
    " alias ",
    "blockaddress(",
];
const PAGE: u64 = 4096;

struct Writer<'a> {
    experiment: &'a Experiment,
    /// The format strings.
    texts: IndexSet<String>,
    /// Of the function that is being written.
    lines: Vec<String>,
}

pub fn module(mut joined: Joined, experiment: &Experiment) -> Result<String, String> {
    let layout = joined.layout.take().unwrap_or_default();
    joined.triple = None;
    let text = joined.text();
    if let Some(part) = NOT_PORTABLE.iter().find(|part| text.contains(**part)) {
        return Err(format!("`{}` may not run alike on this host", part.trim_matches(['(', ' ', '.'])));
    }
    let has_structures = text.contains("type ") || text.contains("getelementptr") && text.contains("{ ");
    if has_structures
        && [("i64", "i64:64"), ("i128", "i128:128")]
            .iter()
            .any(|(ty, rule)| text.contains(ty) && !layout.contains(rule))
    {
        return Err("its structures may be laid out differently on this host".into());
    }
    let interfaces = Interface::all_in(&text);
    let interface = |name: &str| {
        let found = interfaces
            .get(name)
            .filter(|it| !it.is_variadic || !experiment.callees.contains_key(name) && !NAMES.contains(&name));
        found.ok_or_else(|| format!("the signature of `{name}` is beyond what a reproducer can call"))
    };
    let mut writer = Writer { experiment, texts: IndexSet::new(), lines: Vec::new() };
    let is_function = |entity: &str| entity.starts_with("declare") || entity.starts_with("define");
    let is_foreign = |name: &str| name.starts_with('@') && !name.starts_with("@llvm.") && !NAMES.contains(&name);
    let foreign: Vec<_> = joined.entities.keys().filter(|name| is_foreign(name)).cloned().collect();
    if let Some(name) = experiment.callees.keys().find(|name| !foreign.contains(name)) {
        return Err(format!("no stand-in can be written for `{name}`"));
    }
    // No name of the user's may meet one of the C library's, or of this program's.
    let own_name = |name: &str| {
        let index = foreign.iter().position(|known| known == name)?;
        Some(if super::is_plain(&name[1..]) { format!("@the.{}", &name[1..]) } else { format!("@the.{index}") })
    };
    let objects: Vec<_> = experiment
        .objects
        .iter()
        .map(|it| if it.is_global { own_name(&it.name) } else { Some(format!("@room.{}", it.name)) })
        .collect();
    let objects: Vec<_> =
        objects.into_iter().collect::<Option<_>>().ok_or("it needs a global that the functions do not name")?;
    let room = |name: &str| format!("{name} = global [{ROOM} x i8] zeroinitializer, align {PAGE}");
    for (name, entity) in &mut joined.entities {
        *entity = match own_name(name) {
            Some(own) if is_function(entity) => writer.stand_in(name, &own, interface(name)?, &objects),
            Some(own) if entity.split_whitespace().take(3).any(|word| word.starts_with("extern")) => room(&own),
            _ => llvm_text::renamed(entity, |mention| own_name(&llvm_text::key(mention))),
        };
    }
    let interfaces = [interface(NAMES[0])?, interface(NAMES[1])?];
    let main = writer.main(interfaces, &objects);
    let rooms = experiment
        .objects
        .iter()
        .zip(&objects)
        .filter(|(object, _)| !object.is_global)
        .map(|(_, name)| room(name) + "\n");
    let texts = writer.texts.iter().enumerate().map(|(index, text)| {
        let escaped: String = text
            .bytes()
            .map(|byte| {
                if byte == b' ' || byte.is_ascii_graphic() && !b"\"\\".contains(&byte) {
                    char::from(byte).into()
                } else {
                    format!("\\{byte:02X}")
                }
            })
            .collect();
        format!("@text.{index} = private constant [{} x i8] c\"{escaped}\\00\"\n", text.len() + 1)
    });
    Ok(format!(
        "; Run with `lli FILE`; LLVM 14 also needs `-opaque-pointers`.\n; It prints a line for each side, with {}.\n\n{}\n{}declare i32 @printf(ptr, ...)\n\n{main}\n",
        super::watched(experiment),
        joined.text(),
        rooms.chain(texts).collect::<String>(),
    ))
}

impl Writer<'_> {
    /// Adds an instruction, and gives the name of its result.
    fn emit(&mut self, instruction: &str) -> String {
        let name = format!("%t{}", self.lines.len());
        self.lines.push(format!("  {name} = {instruction}"));
        name
    }

    fn print(&mut self, format: &str, argument: Option<String>) {
        let index = self.texts.insert_full(format.into()).0;
        let argument = argument.map(|argument| format!(", {argument}")).unwrap_or_default();
        self.lines.push(format!("  call i32 (ptr, ...) @printf(ptr @text.{index}{argument})"));
    }

    fn finish(&mut self, head: &str, result: &str) -> String {
        format!("define {head} {{\n{}\n  ret {result}\n}}", std::mem::take(&mut self.lines).join("\n"))
            .replace("{\n\n", "{\n")
    }

    fn pointer(&self, object: Option<usize>, offset: i64, objects: &[String]) -> String {
        let start = |object: usize| if self.experiment.objects[object].is_global { 0 } else { ROOM as i64 / 2 };
        match object {
            None if offset == 0 => "null".into(),
            None => format!("getelementptr (i8, ptr null, i64 {offset})"),
            Some(object) => format!("getelementptr (i8, ptr {}, i64 {})", objects[object], start(object) + offset),
        }
    }

    fn constant(&self, shape: &Shape, lanes: &mut dyn Iterator<Item = &Datum>, objects: &[String]) -> String {
        let mut list = |shapes: &mut dyn Iterator<Item = &Shape>| {
            shapes
                .map(|shape| format!("{shape} {}", self.constant(shape, lanes, objects)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match shape {
            Shape::Void => String::new(),
            Shape::Vector(count, element) => {
                format!("<{}>", list(&mut std::iter::repeat_n(&**element, *count as usize)))
            }
            Shape::Fields { brackets: [open, close], fields, .. } => {
                format!("{open}{}{close}", list(&mut fields.iter()))
            }
            Shape::Int(_) | Shape::Float(_) | Shape::Pointer => match (lanes.next(), shape) {
                (None, _) => "zeroinitializer".into(),
                (Some(&Datum::Pointer(object, offset)), _) => self.pointer(object, offset, objects),
                (Some(Datum::Bits(bits)), Shape::Float(name)) => {
                    format!("bitcast (i{} {bits} to {name})", bits.width(), bits = Signed(bits))
                }
                (Some(Datum::Bits(bits)), _) => Signed(bits).to_string(),
            },
        }
    }

    fn print_lane(&mut self, shape: &Shape, value: &str, mut lane: usize) {
        match shape {
            Shape::Void => {}
            Shape::Vector(_, element) => {
                let value = self.emit(&format!("extractelement {shape} {value}, i32 {lane}"));
                self.print_lane(element, &value, 0);
            }
            Shape::Fields { fields, .. } => {
                for (index, field) in fields.iter().enumerate() {
                    if lane < field.lane_count() {
                        let value = self.emit(&format!("extractvalue {shape} {value}, {index}"));
                        return self.print_lane(field, &value, lane);
                    }
                    lane -= field.lane_count();
                }
            }
            Shape::Pointer => self.print(" %p", Some(format!("ptr {value}"))),
            Shape::Int(64) => self.print(" %lld", Some(format!("i64 {value}"))),
            Shape::Int(width @ ..64) => {
                let wide = self.emit(&format!("{} {shape} {value} to i64", if *width == 1 { "zext" } else { "sext" }));
                self.print(" %lld", Some(format!("i64 {wide}")));
            }
            Shape::Int(width) => self.print_bits(*width, value),
            Shape::Float(name) => {
                let width = FloatFormat::named(name).map_or(64, FloatFormat::width);
                match name.as_str() {
                    "double" => self.print(" %g", Some(format!("double {value}"))),
                    "float" => {
                        let wide = self.emit(&format!("fpext float {value} to double"));
                        self.print(" %g", Some(format!("double {wide}")));
                    }
                    _ => {}
                }
                let bits = self.emit(&format!("bitcast {name} {value} to i{width}"));
                self.print_bits(width, &bits);
            }
        }
    }

    fn print_bits(&mut self, width: u32, value: &str) {
        self.print(" 0x", None);
        for low in (0..width).step_by(64).rev() {
            let mut word = if low == 0 { value.into() } else { self.emit(&format!("lshr i{width} {value}, {low}")) };
            if width != 64 {
                word = self.emit(&format!("{} i{width} {word} to i64", if width < 64 { "zext" } else { "trunc" }));
            }
            self.print(&format!("%0{}llx", (width - low).min(64).div_ceil(4)), Some(format!("i64 {word}")));
        }
    }

    fn print_memory(&mut self, objects: &[String]) {
        let Watch::Memory { object, offset, count } = self.experiment.watch else { return };
        for at in 0..i64::from(count) {
            let byte =
                self.emit(&format!("load volatile i8, ptr {}", self.pointer(Some(object), offset + at, objects)));
            let wide = self.emit(&format!("zext i8 {byte} to i32"));
            self.print(" %02x", Some(format!("i32 {wide}")));
        }
    }

    /// For the function that was `name`, and is now `own`.
    fn stand_in(&mut self, name: &str, own: &str, interface: &Interface, objects: &[String]) -> String {
        self.print(&format!(" {}", own.replacen("the.", "", 1)), None);
        if let Watch::Argument { callee, index, lane } = &self.experiment.watch
            && let Some((shape, _)) = interface.parameters.get(*index).filter(|_| callee == name)
        {
            self.print_lane(shape, &format!("%a{index}"), *lane);
        }
        self.print_memory(objects);
        self.print(";", None);
        let parameters = interface
            .parameters
            .iter()
            .enumerate()
            .map(|(index, (shape, passing))| format!("{shape}{passing} %a{index}"));
        let parameters: Vec<_> = parameters.chain(interface.is_variadic.then(|| "...".into())).collect();
        let result =
            self.constant(&interface.result, &mut self.experiment.callees.get(name).into_iter().flatten(), objects);
        let head = format!("{}{} {own}({})", interface.leading, interface.result, parameters.join(", "));
        self.finish(&head, format!("{} {result}", interface.result).trim_end())
    }

    fn main(&mut self, interfaces: [&Interface; 2], objects: &[String]) -> String {
        let experiment = self.experiment;
        for ((label, name), interface) in ["before:", "after: "].into_iter().zip(NAMES).zip(interfaces) {
            for (&(object, offset), datum) in &experiment.memory {
                let shape = if matches!(datum, Datum::Bits(_)) { Shape::Int(8) } else { Shape::Pointer };
                let (value, place) = (
                    self.constant(&shape, &mut [datum].into_iter(), objects),
                    self.pointer(Some(object), offset, objects),
                );
                self.lines.push(format!("  store {shape} {value}, ptr {place}, align 1"));
            }
            self.print(label, None);
            let argument = |((shape, passing), lanes): (&(Shape, String), &Vec<Datum>)| {
                format!("{shape}{passing} {}", self.constant(shape, &mut lanes.iter(), objects))
            };
            let arguments: Vec<_> = interface.parameters.iter().zip(&experiment.arguments).map(argument).collect();
            let call = format!("call {}{} {name}({})", interface.leading, interface.result, arguments.join(", "));
            if let Watch::Result { lane } = experiment.watch {
                let result = self.emit(&call);
                self.print_lane(&interface.result, &result, lane);
            } else {
                self.lines.push(format!("  {call}"));
            }
            self.print_memory(objects);
            self.print("\n", None);
        }
        self.finish("i32 @main()", "i32 0")
    }
}

struct Signed<'a>(&'a Bits);

impl std::fmt::Display for Signed<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0.width() == 1 { self.0.is_one().fmt(f) } else { f.write_str(&self.0.to_signed_string()) }
    }
}
