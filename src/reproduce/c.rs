//! A C program that calls the function as it was compiled, and prints what it gives beside what `before` gives.

use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::{Graph, Scalar, Type};
use crate::witness::{Datum, Experiment, Object, ROOM, Watch};
use indexmap::IndexSet;

const SUPPORT: &str = r#"/* Prints the bytes of a number from the highest down, or else those of memory in order. */
static void show(const char *label, const void *bytes, int count, int is_number)
{
    printf("%s%s", label, is_number ? " 0x" : "");
    for (int at = 0; at < count; at++)
        printf(is_number ? "%02x" : " %02x", ((const unsigned char *)bytes)[is_number ? count - 1 - at : at]);
    printf("\n");
}
"#;

pub fn driver([graph, after]: &[Graph; 2], function: &str, experiment: &Experiment) -> Result<String, String> {
    let globals = experiment.objects.iter().filter(|object| object.is_global).map(|object| object.name.as_str());
    let variables = graph.globals.iter().chain(&after.globals).filter(|it| !it.is_private && super::is_plain(&it.name));
    let variables: IndexSet<_> = variables.map(|variable| variable.name.as_str()).collect();
    let unnamed = (!super::is_plain(function) || function == "main").then_some(function);
    if let Some(name) = globals.filter(|name| !variables.contains(name)).chain(unnamed).next() {
        return Err(format!("another file cannot refer to `{name}`"));
    }
    if !experiment.callees.is_empty() || graph.pointees.iter().any(|pointee| pointee.byval.is_some()) {
        return Err("it calls other functions, or takes a structure".into());
    }
    let expected = experiment.expected.as_ref().ok_or("before has no one result to compare with")?;
    let room = |name: String, rest: &str| format!("unsigned char {name}[{ROOM}] {rest};\n");
    // Weak, because the object file may define them or only use them.
    let variable = |(index, name)| {
        room(format!("variable{index}"), &format!("__asm__(\"{name}\") __attribute__((weak, aligned(4096)))"))
    };
    let own = experiment.objects.iter().filter(|object| !object.is_global);
    let own = own.map(|object| format!("static {}", room(object.name.clone(), "__attribute__((aligned(4096)))")));
    let objects: String = variables.iter().enumerate().map(variable).chain(own).collect();
    let place = |object: usize, offset: i64| match &experiment.objects[object] {
        Object { name, is_global: true } => {
            format!("variable{} + {offset}", variables.get_index_of(name.as_str()).unwrap_or(0))
        }
        Object { name, .. } => format!("{name} + {}", offset + ROOM as i64 / 2),
    };
    // Every value is written as its bytes, which is exact for any type.
    let set = |target: &str, datum: &Datum| match datum {
        Datum::Bits(bits) => format!("memcpy({target}, \"{}\", {});", escaped(bits), bits.width().div_ceil(8)),
        Datum::Pointer(object, offset) => {
            let address = object.map_or_else(|| format!("(void *){offset}L"), |object| place(object, *offset));
            format!("memcpy({target}, &(void *){{{address}}}, sizeof(void *));")
        }
    };
    let mut lines: Vec<_> =
        experiment.memory.iter().map(|(&(object, offset), datum)| set(&place(object, offset), datum)).collect();
    let types: Vec<_> = graph.inputs.iter().map(|&input| &graph.nodes[input].ty).collect();
    for (index, (ty, lanes)) in types.iter().zip(&experiment.arguments).enumerate() {
        lines.push(format!("{} a{index} = {{0}};", spelled(ty)?));
        lines.extend(
            lanes
                .iter()
                .enumerate()
                .map(|(lane, datum)| set(&format!("(char *)&a{index} + {}", lane * lane_size(ty)), datum)),
        );
    }
    let call = format!("subject({})", (0..types.len()).map(|index| format!("a{index}")).collect::<Vec<_>>().join(", "));
    let (seen, count, is_number) = match experiment.watch {
        Watch::Result { lane } => {
            lines.push(format!("{} result = {call};", spelled(&graph.result)?));
            (format!("(char *)&result + {}", lane * lane_size(&graph.result)), lane_size(&graph.result), 1)
        }
        Watch::Memory { object, offset, count } => {
            lines.push(format!("{call};"));
            (place(object, offset), count as usize, 0)
        }
        Watch::Calls | Watch::Argument { .. } => return Err("the difference is in a call".into()),
    };
    lines.push(format!("unsigned char before[{count}];"));
    lines.extend(expected.iter().enumerate().map(|(at, datum)| set(&format!("before + {at}"), datum)));
    lines.push(format!("show(\"before:\", before, {count}, {is_number});"));
    lines.push(format!("show(\"linked:\", {seen}, {count}, {is_number});"));
    let parameters: Vec<_> = types.into_iter().map(spelled).collect::<Result<_, _>>()?;
    Ok(format!(
        "/* Link this with the object file that has `{function}`, compiled as it was when it was checked:\n       gcc FILE OBJECT && ./a.out\n   \
         It prints {}: as it must be, and as the linked code leaves it. */\n\
         #include <stdio.h>\n#include <string.h>\n\n{} subject({}) __asm__(\"{function}\");\n{objects}\n{SUPPORT}\nint main(void)\n{{\n    {}\n    return 0;\n}}\n",
        super::watched(experiment),
        spelled(&graph.result)?,
        if parameters.is_empty() { "void".into() } else { parameters.join(", ") },
        lines.join("\n    "),
    ))
}

fn escaped(bits: &Bits) -> String {
    let whole = bits.resize(bits.width().next_multiple_of(8));
    (0..whole.width() / 8).map(|at| format!("\\x{:02x}", whole.extract(8 * at, 8).to_big())).collect()
}

fn lane_size(ty: &Type) -> usize {
    match ty.element() {
        Some(Scalar::Pointer(pointer)) => pointer.bits as usize / 8,
        scalar => scalar.map_or(0, |scalar| scalar.width().div_ceil(8) as usize),
    }
}

/// A C type that is passed in the same way.
fn spelled(ty: &Type) -> Result<String, String> {
    let scalar = match ty.element() {
        None if ty.lane_count() == 0 => return Ok("void".into()),
        Some(Scalar::Int(1)) if ty.lane_count() == 1 => "_Bool",
        Some(Scalar::Int(8)) => "unsigned char",
        Some(Scalar::Int(16)) => "unsigned short",
        Some(Scalar::Int(32)) => "unsigned",
        Some(Scalar::Int(64)) => "unsigned long long",
        Some(Scalar::Int(128)) => "unsigned __int128",
        Some(Scalar::Float(FloatFormat::Single)) => "float",
        Some(Scalar::Float(FloatFormat::Double)) => "double",
        Some(Scalar::Pointer(_)) => "void *",
        _ => return Err(format!("a driver cannot pass a {ty}")),
    };
    match (ty, ty.lane_count() * lane_size(ty)) {
        (Type::Scalar(_), _) => Ok(scalar.into()),
        // Two lanes may be a complex number, and how wider vectors are passed depends on the options.
        (Type::Vector(4.., _), size @ (8 | 16)) => {
            Ok(format!("__typeof__({scalar} __attribute__((vector_size({size}))))"))
        }
        _ => Err(format!("a driver cannot pass a {ty}")),
    }
}
