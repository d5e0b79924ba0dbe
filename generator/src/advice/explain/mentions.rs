//! Reads the archs, GPUs, toolkits and drivers that a few lines of English name, and what the lines say
//! about each. For example, "requires sm_80, but your GPU is 7.5" has a floor and a GPU.

use std::collections::HashMap;

use crate::model::gpus::Products;
use crate::runtime::{Arch, CudaVersion, DriverVersion, Table};

/// What a text says about an arch or a toolkit that it names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// The text only names it.
    Named,
    /// The user has it: "your device has sm_75".
    Present,
    /// The code was built for it, or with it: "compiled for: 520".
    Built,
    /// It is among those that the code accepts: "supported archs: sm_80", or "expected sm_90a".
    Supported,
    /// The code was not built for it: "no kernel for sm_120", or "rebuild with cc120".
    Missing,
    /// It is the least that will do: "requires sm_80", or "8.0 or newer".
    Floor,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thing {
    Arch(Arch),
    /// The arch of a GPU that the text calls by its product name, such as "RTX 4090".
    Product(Arch),
    Toolkit(CudaVersion),
    /// A toolkit of which the text gives only the major version, as in "CUDA 13".
    MajorToolkit(u8),
    Driver(DriverVersion),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mention {
    pub thing: Thing,
    pub role: Role,
}

/// What a bare number stands for, according to the words before it.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Arch,
    Toolkit,
    Driver,
}

/// The token that stands for the end of a sentence.
pub const FULL_STOP: &str = ".";

/// Splits a line in lower case into words, numbers, `FULL_STOP`, `+`, `>=` and `<`. A path, a file
/// name or a C++ name stays one token, so that the `sm90` in `gemm_sm90.cu` is not read as an arch.
pub fn tokens(line: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_./\\:'".contains(character);
    let mut tokens = Vec::new();
    for piece in line.split_inclusive(|character| !is_in_word(character)) {
        let chunk = piece.trim_end_matches(|character| !is_in_word(character));
        let word = chunk.trim_matches(['.', ':', '\'']);
        // Python prints the member of an enum with its class, as in `Arch.sm_90a`.
        let word = word.strip_prefix("arch.").unwrap_or(word);
        let is_list = word.starts_with("sm") || word.starts_with(|c: char| c.is_ascii_digit());
        if word.contains("::") {
            tokens.push(word);
        } else {
            let parts = word.split(|character| character == ':' || (is_list && character == '/'));
            tokens.extend(parts.filter(|part| !part.is_empty()));
        }
        if chunk.ends_with('.') {
            tokens.push(FULL_STOP);
        }
        match &piece[chunk.len()..] {
            ">" | "≥" => tokens.push(">="),
            sign @ ("+" | "<") => tokens.push(sign),
            _ => {}
        }
    }
    tokens
}

/// The unit that `word` gives to the number after it, as `sm` does in `sm_90` and in "SM 90".
fn unit_of(word: &str) -> Option<Unit> {
    match word.trim_matches('_') {
        "sm" | "cc" | "compute" | "capability" | "capabilities" | "arch" | "archs"
        | "architecture" | "architectures" | "compute_capability" | "compute_cap" | "cuda_arch"
        | "gpu_arch" | "sm_version" | "device_capability" => Some(Unit::Arch),
        "cuda" | "cu" | "toolkit" | "nvrtc" | "nvcc" | "ptxas" | "cuda_version" => {
            Some(Unit::Toolkit)
        }
        "driver" | "drivers" | "driver_version" => Some(Unit::Driver),
        _ => None,
    }
}

/// The role that the word `word` gives to the mentions after it. `before` holds the tokens before it.
fn role_of(word: &str, before: &[&str]) -> Option<Role> {
    let is_negated = before.iter().rev().take(2).any(|word| is_negation(word));
    match word {
        "rebuild" | "recompile" => Some(Role::Missing),
        "compiled" | "built" if is_negated => Some(Role::Missing),
        _ if tells_of_missing_code(word, before) => Some(Role::Missing),
        "support" | "supports" | "supported" | "available" if is_negated => Some(Role::Named),
        "compiled" | "built" => Some(Role::Built),
        "supports" | "supported" | "available" | "expect" | "expects" | "expected" => {
            Some(Role::Supported)
        }
        "require" | "requires" | "required" | "need" | "needs" | "minimum" | "min" | "least"
        | ">=" | "<" | "below" | "upgrade" => Some(Role::Floor),
        "your" | "yours" | "current" | "got" | "found" | "detected" | "running" | "but"
        | "actual" | "installed" => Some(Role::Present),
        "device" if before.last() == Some(&"on") => Some(Role::Present),
        // In "CUDA 11.8 is required for sm_89", the arch is what has the demand.
        "for" if matches!(before.last(), Some(&("required" | "needed"))) => Some(Role::Named),
        "installation" => Some(Role::Built),
        "unsupported" | "unknown" | "invalid" => Some(Role::Named),
        _ => None,
    }
}

/// Whether `word`, after the tokens `before`, says that there is no code for an arch. Examples are
/// "no kernel", "does not include support" and "could not find a compatible extension".
pub fn tells_of_missing_code(word: &str, before: &[&str]) -> bool {
    const CODE: [&str; 8] =
        ["kernel", "kernels", "cubin", "cubins", "binary", "image", "extension", "wheel"];

    let near = &before[before.len().saturating_sub(6)..];
    if let [.., negation, "include" | "contain"] = near {
        return is_negation(negation)
            && (word == "support" || word == "code" || CODE.contains(&word));
    }
    let is_negated = near.iter().rev().take(2).any(|word| is_negation(word));
    let is_not_found = near.windows(2).any(|pair| is_negation(pair[0]) && pair[1] == "find");
    CODE.contains(&word) && (is_negated || is_not_found)
}

/// Whether `word` is "no", "not", or a contraction such as "doesn't".
pub fn is_negation(word: &str) -> bool {
    matches!(word, "no" | "not" | "cannot") || word.ends_with("n't")
}

/// Whether `word` may stand between a unit and its number, as in "capability of at least 8.0".
fn is_filler(word: &str) -> bool {
    const FILLERS: [&str; 23] = [
        "is", "are", "was", "of", "at", "a", "an", "the", "for", "with", "and", "or", "to", "has",
        "on", "only", "version", "be", "gpu", "device", "+", "release", "than",
    ];
    FILLERS.contains(&word)
}

/// Whether the tokens `after` a mention make it a floor, as "or newer" and "+" do.
fn is_open_ended(after: &[&str]) -> bool {
    // One word may stand between, as in "Ampere GPUs or newer" and "8.0 (Ampere) or higher".
    let after = match after {
        [word, "or" | "and", ..] if word.chars().all(char::is_alphabetic) => &after[1..],
        _ => after,
    };
    match after {
        ["+", "ptx", ..] => false,
        ["+", ..] | ["is", "required", ..] | ["required", ..] => true,
        ["or" | "and", word, ..] => {
            matches!(*word, "newer" | "higher" | "later" | "above" | "greater" | "up" | "better")
        }
        _ => false,
    }
}

/// Reads mentions with the help of the tables.
pub struct Reader<'a> {
    table: &'a Table,
    products: &'a Products,
    /// The GPUs of the product names that were looked up, since a lookup is slow.
    looked_up: HashMap<String, Option<Arch>>,
}

impl<'a> Reader<'a> {
    pub fn new(table: &'a Table, products: &'a Products) -> Reader<'a> {
        Reader { table, products, looked_up: HashMap::new() }
    }

    /// The mentions in `tokens`, each with the index of its token.
    pub fn mentions(&mut self, tokens: &[&str]) -> Vec<(usize, Mention)> {
        let mut mentions: Vec<(usize, Mention)> = Vec::new();
        let mut role = Role::Named;
        let mut unit: Option<Unit> = None;
        // "compiled for: 520" has no unit of its own, and takes the last one that was used.
        let mut last_unit: Option<Unit> = None;
        for (index, &token) in tokens.iter().enumerate() {
            let after = &tokens[index + 1..];
            if token == FULL_STOP {
                role = Role::Named;
                unit = None;
            } else if let Some(new) = role_of(token, &tokens[..index]) {
                // In "not built with kernels that are supported on 12.0", the first verb decides.
                if role != Role::Missing || !matches!(new, Role::Built | Role::Supported) {
                    role = new;
                }
                unit = unit.or(last_unit);
            } else if let Some(new) = unit_of(token) {
                unit = Some(new);
                last_unit = last_unit.or(unit.filter(|unit| *unit == Unit::Arch));
            } else if let Some(driver) = self.driver(token, unit, &tokens[..index]) {
                let role = if is_open_ended(after) { Role::Floor } else { role };
                mentions.push((index, Mention { thing: Thing::Driver(driver), role }));
            } else if let Some(thing) = self.thing(token, after, unit) {
                let is_toolkit = matches!(thing, Thing::Toolkit(_) | Thing::MajorToolkit(_));
                // "Not supported on CUDA 13+" is no demand for CUDA 13.
                let mut just_before = tokens[..index].iter().rev().take(5);
                let is_refused =
                    just_before.any(|word| is_negation(word) || *word == "unsupported");
                let is_floor = is_open_ended(after) && !(is_toolkit && is_refused);
                let role = if is_floor { Role::Floor } else { role };
                mentions.push((index, Mention { thing, role }));
                if !matches!(thing, Thing::Product(_)) {
                    unit = Some(if is_toolkit { Unit::Toolkit } else { Unit::Arch });
                    last_unit = unit;
                }
            } else if let Some(first) = self.generation(token, role, after) {
                mentions.push((index, Mention { thing: Thing::Arch(first), role: Role::Floor }));
            } else if !is_filler(token) {
                unit = None;
            }
        }
        mentions
    }

    /// Reads `token` as an arch, a toolkit or the start of a product's name. A bare number is read in
    /// the unit `unit`. `after` holds the tokens that follow.
    fn thing(&mut self, token: &str, after: &[&str], unit: Option<Unit>) -> Option<Thing> {
        if matches!(token, "nvidia" | "tesla" | "geforce" | "quadro") {
            return self.product(after).map(Thing::Product);
        }
        let (prefix, number) = token.split_at(token.find(|c: char| c.is_ascii_digit())?);
        // The unit may also follow its number, as in "requires 5.0 capability".
        let unit_after =
            after.first().and_then(|word| unit_of(word)).filter(|_| number.contains('.'));
        let unit = if prefix.is_empty() || prefix == "v" {
            unit.or(unit_after)?
        } else {
            unit_of(prefix)?
        };
        match unit {
            Unit::Arch => self.arch(number, after).map(Thing::Arch),
            Unit::Toolkit if prefix == "cu" => self.toolkit(token),
            // A driver may be named by its CUDA version, as in "CUDA driver version 12.2".
            Unit::Toolkit | Unit::Driver => self.toolkit(number),
        }
    }

    /// Reads `token` as the version of a driver. A bare branch such as `535` must have the unit of a
    /// driver. For a whole version such as `535.54.03`, the word "driver" among the tokens `before`
    /// it is enough.
    fn driver(&self, token: &str, unit: Option<Unit>, before: &[&str]) -> Option<DriverVersion> {
        let driver: DriverVersion = token.parse().ok()?;
        let follows_word = || before.iter().any(|word| unit_of(word) == Some(Unit::Driver));
        let is_meant = unit == Some(Unit::Driver) || (driver.minor.is_some() && follows_word());
        self.table.branch(driver.into()).filter(|_| is_meant).map(|_| driver)
    }

    /// Reads `number` as an arch of the tables: `90a`, `9.0`, the `900` of `__CUDA_ARCH__`, the `9`
    /// of Python's `(9, 0)`, or TensorRT's `0x900`.
    fn arch(&self, number: &str, after: &[&str]) -> Option<Arch> {
        let known = |text: &str| text.parse().ok().filter(|arch| self.table.arch(*arch).is_some());
        if let Some(digits) = number.strip_prefix("0x") {
            let [major, minor] = u16::from_str_radix(digits, 16).ok()?.to_be_bytes();
            return known(&format!("{major}.{minor}"));
        }
        if let Some(minor) = after.first().filter(|minor| minor.len() == 1)
            && let Some(arch) = known(&format!("{number}.{minor}"))
        {
            return Some(arch);
        }
        known(number).or_else(|| known(number.strip_suffix('0')?))
    }

    fn toolkit(&self, number: &str) -> Option<Thing> {
        let mut toolkits = self.table.cuda.iter().map(|toolkit| toolkit.version);
        if let Ok(major) = number.trim_end_matches(".x").parse::<u8>()
            && toolkits.any(|toolkit| toolkit.major == major)
        {
            return Some(Thing::MajorToolkit(major));
        }
        let cuda: CudaVersion = number.parse().ok()?;
        (self.table.cuda(cuda)?.version == cuda).then_some(Thing::Toolkit(cuda))
    }

    /// The GPU of the product whose name starts with the tokens `words`. The longest name wins, so
    /// that "RTX 6000 Ada" is not taken for the older "RTX 6000".
    fn product(&mut self, words: &[&str]) -> Option<Arch> {
        const LONGEST_NAME: usize = 5;
        const MOST_LOOKUPS: usize = 1000;

        let has_digit = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
        let shortest = words.iter().take(3).position(has_digit)? + 1;
        (shortest..=words.len().min(LONGEST_NAME)).rev().find_map(|length| {
            let name = words[..length].join(" ");
            if self.looked_up.len() >= MOST_LOOKUPS {
                return *self.looked_up.get(&name)?;
            }
            *self.looked_up.entry(name).or_insert_with_key(|name| self.products.gpu_of(name))
        })
    }

    /// The first GPU of the generation `token`, if the text names that generation as a floor, as in
    /// "Ampere GPUs or newer".
    fn generation(&self, token: &str, role: Role, after: &[&str]) -> Option<Arch> {
        if role != Role::Floor && !is_open_ended(after) {
            return None;
        }
        self.products.of_generation(token).into_iter().min()
    }
}
