//! Finds the declarations of LLVM intrinsics and the definitions of types in one file of stdarch.
//! Types stay lists of tokens here, because they may be defined in another file.

use super::tokens::{Tokens, group, split, tokenize, without_preamble};

/// A type as it is written in the source, such as `["*", "const", "u8"]`.
pub type Written<'s> = Vec<&'s str>;

/// What one file of stdarch declares and defines.
#[derive(Default)]
pub struct Items<'s> {
    pub functions: Vec<Function<'s>>,
    pub types: Vec<TypeDefinition<'s>>,
    /// The `link_name` token of each declaration whose name could not be read, for example because
    /// a macro computes it.
    pub unread: Vec<&'s str>,
}

/// A function in an `extern` block whose `link_name` starts with `llvm.`.
pub struct Function<'s> {
    /// The name of the intrinsic, as a slice of the source text.
    pub name: &'s str,
    /// The size of `usize` in bits, if the name is given under `cfg_attr(target_pointer_width)`.
    pub pointer_bits: Option<u32>,
    pub parameters: Vec<Written<'s>>,
    /// The return type. It is empty if the function has none.
    pub result: Written<'s>,
}

pub struct TypeDefinition<'s> {
    pub name: &'s str,
    /// The names of the type's generic parameters.
    pub generics: Vec<&'s str>,
    pub body: Body<'s>,
}

/// How a type of stdarch is represented in LLVM IR.
pub enum Body<'s> {
    /// Like another type. This is an alias, a transparent struct, or an enum with an integer `repr`.
    Like(Written<'s>),
    /// As a vector. `count` is a number or the name of a generic parameter.
    Vector { element: Written<'s>, count: &'s str, is_scalable: bool },
    /// As a struct with these fields.
    Struct(Vec<Written<'s>>),
    /// In a way that this program does not know, or that rustc is free to choose.
    Unknown,
}

impl<'s> Items<'s> {
    pub fn of(source: &'s str) -> Items<'s> {
        let tokens = tokenize(source);
        let mut items = Items::default();
        let mut rest = &tokens[..];
        // The arguments of the `repr` attributes since the end of the last item.
        let mut repr: Vec<&str> = Vec::new();
        while let [first, after @ ..] = rest {
            rest = after;
            match (*first, after) {
                ("extern", [_abi, block @ ..]) => {
                    if let Some((block, after_block)) = group(block, "{") {
                        split(block, ";").for_each(|item| items.add_foreign_item(item));
                        rest = after_block;
                    }
                }
                ("link_name", ["=", ..]) => items.unread.push(first),
                ("repr", _) => repr.extend(group(after, "(").map_or(&[][..], |(inside, _)| inside)),
                ("struct" | "enum" | "type", _) => {
                    items.types.extend(definition(first, after, &repr))
                }
                (";" | "}", _) => repr.clear(),
                (name, ["!", arguments @ ..]) if name.contains("_sve_") => {
                    items.add_sve_types(name, arguments);
                }
                _ => {}
            }
        }
        items
    }

    /// Adds one item of an `extern` block, once for each `link_name` of an intrinsic that it has.
    fn add_foreign_item(&mut self, item: Tokens<'_, 's>) {
        let (attributes, rest) = without_preamble(item);
        let types = function_types(rest);
        for (index, token) in item.iter().enumerate().filter(|(_, token)| **token == "link_name") {
            let literal = item.get(index + 2).and_then(|value| string_value(value));
            if literal.is_some_and(|name| !name.starts_with("llvm.")) {
                continue;
            }
            let is_plain = |name: &&str| {
                name.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '_')
            };
            let (Some(name), Some((parameters, result))) =
                (literal.filter(is_plain), types.clone())
            else {
                self.unread.push(token);
                continue;
            };
            let attribute = attributes.iter().find(|tokens| tokens.contains(&item[index + 2]));
            let pointer_bits = match attribute {
                Some(["cfg_attr", "(", "target_pointer_width", "=", bits, ..]) => {
                    string_value(bits).and_then(|bits| bits.parse().ok())
                }
                _ => None,
            };
            self.functions.push(Function { name, pointer_bits, parameters, result });
        }
    }

    /// Adds the scalable vector types that a call of one of stdarch's macros for Arm's SVE defines.
    /// The call has a row in parentheses for each type, such as `(pub, i32, svint32_t, 4)`.
    fn add_sve_types(&mut self, macro_name: &str, arguments: Tokens<'_, 's>) {
        let Some((mut rows, _)) = group(arguments, "{") else { return };
        let vector = |element, count| Body::Vector { element, count, is_scalable: true };
        while let Some((row, rest)) = group(rows, "(") {
            rows = rest;
            let cells: Vec<Tokens<'_, 's>> = split(row, ",").collect();
            let (name, body) = match (macro_name, &cells[..]) {
                ("impl_sve_type", [_, element, [name], [count]]) => {
                    (name, vector(element.to_vec(), *count))
                }
                ("impl_internal_sve_predicate", [[name], [count]]) => {
                    (name, vector(vec!["bool"], *count))
                }
                ("impl_sve_tuple_type", [_, field, [count], [name]]) => {
                    let Ok(count) = count.parse::<u8>() else { continue };
                    (name, Body::Struct(vec![field.to_vec(); count.into()]))
                }
                _ => continue,
            };
            self.types.push(TypeDefinition { name, generics: Vec::new(), body });
        }
    }
}

fn string_value(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}

/// Returns the parameter types and the return type of `fn name(a: A, b: B) -> R`.
fn function_types<'s>(item: Tokens<'_, 's>) -> Option<(Vec<Written<'s>>, Written<'s>)> {
    let (["safe" | "unsafe", "fn", _name, rest @ ..] | ["fn", _name, rest @ ..]) = item else {
        return None;
    };
    let (parameters, rest) = group(rest, "(")?;
    let result = rest.strip_prefix(&["->"]).unwrap_or(rest);
    Some((split(parameters, ",").map(type_of_field).collect(), result.to_vec()))
}

/// Returns the type of a parameter or field, which may have attributes, a visibility and a name.
fn type_of_field<'s>(field: Tokens<'_, 's>) -> Written<'s> {
    match without_preamble(field).1 {
        [_name, ":", written @ ..] if written.first() != Some(&":") => written.to_vec(),
        written => written.to_vec(),
    }
}

/// Reads the definition that follows `keyword`, which is `struct`, `enum` or `type`. `repr` holds the
/// arguments of its `repr` attributes.
fn definition<'s>(
    keyword: &str,
    tokens: Tokens<'_, 's>,
    repr: Tokens<'_, 's>,
) -> Option<TypeDefinition<'s>> {
    let (name, rest) = tokens.split_first()?;
    let (generics, rest) = group(rest, "<").unwrap_or((&[], rest));
    let parameter_name = |parameter: Tokens<'_, 's>| {
        parameter.strip_prefix(&["const"]).unwrap_or(parameter).first().copied()
    };
    let body = match (keyword, repr) {
        ("type", _) => Body::Like(split(rest.strip_prefix(&["="])?, ";").next()?.to_vec()),
        ("enum", [integer]) => Body::Like(vec![*integer]),
        ("struct", _) => struct_body(group(rest, "(").or(group(rest, "{"))?.0, repr),
        _ => Body::Unknown,
    };
    let generics = split(generics, ",").filter_map(parameter_name).collect();
    Some(TypeDefinition { name, generics, body })
}

fn struct_body<'s>(fields: Tokens<'_, 's>, repr: Tokens<'_, 's>) -> Body<'s> {
    let vector = |element, count| Body::Vector { element, count, is_scalable: false };
    // stdarch's macro `types!` takes vectors in the form `struct __m128(4 x f32);`.
    if let [count, "x", element @ ..] = fields {
        return vector(type_of_field(element), *count);
    }
    let fields: Vec<Written<'s>> = split(fields, ",").map(type_of_field).collect();
    match &fields[..] {
        [array] if repr.contains(&"simd") => match &array[..] {
            ["[", element @ .., ";", count, "]"] => vector(element.to_vec(), *count),
            _ => Body::Unknown,
        },
        [only] if repr.contains(&"transparent") => Body::Like(only.clone()),
        _ if repr.contains(&"C") => Body::Struct(fields),
        _ => Body::Unknown,
    }
}
