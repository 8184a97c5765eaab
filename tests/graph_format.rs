//! What `docs/graph-format.md` says of the format holds.

use crate::support::Scratch;

#[test]
fn the_examples_of_the_reference_are_proved() {
    let examples: String = include_str!("../docs/graph-format.md").split("```").skip(1).step_by(2).collect();
    assert_eq!(Scratch::with(&[("f", &examples)]).report(&["f"]).each("verdict"), ["proved"; 5]);
}

#[test]
fn each_spelling_has_the_value_that_the_reference_gives() {
    for (node, value) in [
        ("i8 = 0xff", "i8 -1"),
        ("i8 = i8 0b101", "i8 5"),
        ("i8 = extu i4 -1", "i8 15"),
        ("i8 = add 1,\n2", "i8 3"),
        ("i8 = mul poison, 0", "i8 0"),
        ("i8 = mulnos poison, 0", "i8 poison"),
        ("i8 = mux i1 poison, 0: 1, 1: 1", "i8 poison"),
        ("i8 = shl 1, 8", "i8 0"),
        ("i8 = shlno -1, 0", "i8 -1"),
        ("i8 = llvm.add nsw 127, 1", "i8 poison"),
        ("<2 x i8> = add <1, poison>, 2", "<2 x i8> <3, poison>"),
        ("<2 x i8> = mux <2 x i1> <0, 1>, 0: 5, 1: 6", "<2 x i8> <5, 6>"),
        ("<2 x i8> = shuffle <1 x i8> 7, <8>, [\n1,\n0\n]", "<2 x i8> <8, 7>"),
    ] {
        let rule = format!("rule r {{ before {{ r: {node}\nreturn r }} after {{ return {value} }} }}");
        let run = Scratch::with(&[("f", &rule)]).report(&["f", "--bidirectional"]);
        assert_eq!(run.each("verdict"), ["proved"; 2], "{node}");
    }
}
