//! Holds `sys.rs` to the header: its declarations become static assertions for a C compiler.

use std::collections::BTreeSet;
use std::process::{Command, Output};
use std::{env, fs};

const SYS: &str = include_str!("../../../lib/bindings/rust/src/sys.rs");
const HEADER: &str = include_str!("../../../include/shallownn/nn.h");

fn c_type(rust: &str) -> String {
    if let Some(pointee) = rust.strip_prefix("*const ") {
        return format!("{} const *", c_type(pointee));
    }
    if let Some(pointee) = rust.strip_prefix("*mut ") {
        return format!("{} *", c_type(pointee));
    }
    match rust {
        "i32" => "int32_t",
        "i64" => "int64_t",
        "f32" => "float",
        "f64" => "double",
        other => other.trim_start_matches("c_"),
    }
    .into()
}

/// The names and C types in `a: A, pub b: B`.
fn typed_names(list: &str) -> impl Iterator<Item = (&str, String)> {
    let pairs = list.split(',').filter_map(|item| item.split_once(':'));
    pairs.map(|(name, rust)| (name.rsplit([' ', '#']).next().unwrap(), c_type(rust.trim())))
}

/// The C type of a pointer to the function `...(a: A) -> R`.
fn c_function(rust: &str) -> String {
    let (parameters, result) = between(rust, '(', ')');
    let result = result.trim_matches([' ', '-', '>']);
    let parameters: Vec<_> = typed_names(parameters).map(|(_, c)| c).collect();
    let or_void = |c: String| if c.is_empty() { "void".into() } else { c };
    format!("{} (*)({})", or_void(c_type(result)), or_void(parameters.join(", ")))
}

/// What lies between the two marks, and what follows them.
fn between(text: &str, open: char, close: char) -> (&str, &str) {
    text.split_once(open).unwrap().1.split_once(close).unwrap()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// A Rust struct is restated as `struct twin`, which then has the layout that Rust gives it.
fn struct_claims(name: &str, item: &str) -> String {
    let fields = || typed_names(between(item, '{', '}').0);
    let twin: String = fields().map(|(field, c)| format!("{c} {field}; ")).collect();
    let mut claims =
        format!("struct twin {{ {twin} }}; EQUAL(sizeof({name}), sizeof(struct twin));");
    for (field, c) in fields() {
        claims += &format!("EQUAL(offsetof({name}, {field}), offsetof(struct twin, {field}));");
        claims += &format!("SAME(__typeof__((({name} *)0)->{field}), {c});");
    }
    claims
}

fn claims(sys: &str) -> String {
    let sys = sys.replace('\n', " ");
    let items = |keyword| sys.split(keyword).skip(1).map(|rest| rest.split(';').next().unwrap());
    let name = |item| words(item).next().unwrap();
    let value = |item: &str| item.split_once('=').unwrap().1.trim().to_owned();

    let constants =
        items("pub const ").map(|item| format!("EQUAL({}, {});", name(item), value(item)));
    let functions = items("pub fn ")
        .map(|item| format!("SAME(__typeof__(&{}), {});", name(item), c_function(item)));
    let aliases = items("pub type ").map(|item| {
        let c = if item.contains("fn(") { c_function(item) } else { c_type(&value(item)) };
        format!("SAME({}, {c});", name(item))
    });
    let structs = items("pub struct ")
        .filter(|item| item.contains('{'))
        .map(|item| struct_claims(name(item), item));
    let all = constants.chain(functions).chain(aliases).chain(structs);
    all.map(|claim| format!("{{ {claim} }}\n")).collect()
}

fn compile(name: &str, sys: &str) -> Output {
    let source = format!(
        "{HEADER}\n#include <stddef.h>\n\
         #define EQUAL(a, b) _Static_assert((a) == (b), #a)\n\
         #define SAME(a, b) _Static_assert(__builtin_types_compatible_p(a, b), #a)\n\
         void check(void) {{\n{}}}\n",
        claims(sys)
    );
    let path = format!("{}/{name}.c", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, source).unwrap();
    let compiler = env::var("CC").unwrap_or("cc".into());
    Command::new(compiler).args(["-std=c11", "-fsyntax-only", &path]).output().unwrap()
}

#[test]
fn declarations_match_the_header() {
    let output = compile("declarations", SYS);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_wrong_declaration_is_caught() {
    for (right, wrong) in [
        ("NN_F64: i32 = 2", "NN_F64: i32 = 3"),
        ("level: f64", "level: f32"),
        ("other: *const nn_model", "other: *mut nn_model"),
        ("epochs: i64", "epochs: i32"),
        ("pub row_stride: i64,", ""),
        ("pub n_values: i64", "pub n_values: f64"),
    ] {
        let output = compile("drifted", &SYS.replace(right, wrong));
        assert!(!output.status.success(), "{right} may become {wrong}");
    }
}

#[test]
fn nothing_in_the_header_is_left_out() {
    let is_inline = |word: &str| word.starts_with("nn_matrix_") || word.starts_with("nn_output_");
    let names = |text| -> BTreeSet<_> {
        let ours =
            words(text).filter(|word| word.len() > 3 && word.to_lowercase().starts_with("nn_"));
        ours.filter(|word| !is_inline(word)).collect()
    };
    assert_eq!(names(HEADER), names(SYS));
}

#[test]
fn the_crate_has_the_version_of_the_library() {
    assert_eq!(shallownn::library_version(), env!("CARGO_PKG_VERSION"));
    assert!(shallownn::build_info().contains("OpenBLAS"));
}
