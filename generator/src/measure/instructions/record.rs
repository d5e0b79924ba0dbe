//! `instructions.measured.toml`: what the tools said of each entry, and which tools they were.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::InstructionEntry;
use crate::llvm::source::Tag;
use crate::measure::ByArch;
use crate::runtime::{Arch, CudaVersion, Spelling, Support};
use crate::support::diagnostic::{Place, Result, Text};
use crate::support::header::MARKER;
use crate::support::toml_file::from_toml;

#[derive(Clone, PartialEq, Serialize)]
pub struct Tools {
    pub ptxas: CudaVersion,
    pub llvm: Tag,
    /// The archs that were tried.
    pub archs: Vec<Arch>,
}

#[derive(Clone)]
pub struct Measured {
    /// The digest that the entry had when it was measured.
    pub digest: String,
    pub ptxas: ByArch,
    /// The archs and versions that both tools take. They equal `ptxas` where there is no IR, or
    /// LLVM lacks the arch.
    pub llvm: ByArch,
}

#[derive(Clone)]
pub struct Record {
    pub tools: Tools,
    pub instructions: BTreeMap<String, Measured>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordFile {
    ptxas: CudaVersion,
    llvm: Tag,
    archs: Spanned<String>,
    instructions: BTreeMap<String, StoredInstruction>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredInstruction {
    digest: String,
    ptxas: Spanned<String>,
    llvm: Option<Spanned<String>>,
}

impl Record {
    pub fn parse(text: &Arc<Text>) -> Result<Record> {
        let file: RecordFile = from_toml(text)?;
        let place = text.place(file.archs.span().start);
        let archs = file.archs.get_ref().split_whitespace().map(|arch| place.parse(arch));
        let tools = Tools { ptxas: file.ptxas, llvm: file.llvm, archs: archs.try_collect()? };
        let mut instructions = BTreeMap::new();
        for (name, row) in file.instructions {
            let ptxas = apply(ByArch::new(), &row.ptxas, text)?;
            let llvm = match &row.llvm {
                Some(differences) => apply(ptxas.clone(), differences, text)?,
                None => ptxas.clone(),
            };
            if let Some(arch) = ptxas.keys().find(|arch| !tools.archs.contains(arch)) {
                return Err(place.error(format!("{name} is on {arch}, which `archs` lacks")));
            }
            instructions.insert(name, Measured { digest: row.digest, ptxas, llvm });
        }
        Ok(Record { tools, instructions })
    }

    /// The stored result for `entry`. `None` if the entry is new, or has changed since it was
    /// measured.
    pub fn of(&self, entry: &InstructionEntry) -> Option<&Measured> {
        self.instructions.get(&entry.name).filter(|measured| measured.digest == entry.digest())
    }
}

/// Updates `known` with words such as `70:6.2`, `70:6.0-6.3` and `70:none`.
fn apply(mut known: ByArch, words: &Spanned<String>, text: &Arc<Text>) -> Result<ByArch> {
    let place = text.place(words.span().start);
    for word in words.get_ref().split_whitespace() {
        let malformed = || place.error(format!("expected ARCH:VERSIONS, not `{word}`"));
        let (arch, versions) = word.split_once(':').ok_or_else(malformed)?;
        let arch: Arch = place.parse(arch)?;
        match versions {
            "none" => known.remove(&arch),
            _ => known.insert(arch, parse_support(versions, &place)?),
        };
    }
    Ok(known)
}

/// The words that `apply` makes `new` from, given `known`.
fn differences(known: &ByArch, new: &ByArch) -> String {
    let archs = known.keys().merge(new.keys()).dedup();
    let changed = archs.filter(|arch| known.get(arch) != new.get(arch));
    let mut words = changed.map(|arch| {
        let versions = spell_support(new.get(arch));
        format!("{}:{versions}", arch.spelled(Spelling::Cmake))
    });
    words.join(" ")
}

/// Parses `6.2` or `6.0-6.3`.
pub fn parse_support(versions: &str, place: &Place) -> Result<Support> {
    let Some((oldest, newest)) = versions.split_once('-') else {
        return Ok(Support { oldest: place.parse(versions)?, newest: None });
    };
    Ok(Support { oldest: place.parse(oldest)?, newest: Some(place.parse(newest)?) })
}

pub fn spell_support(support: Option<&Support>) -> String {
    match support {
        Some(Support { oldest, newest: Some(newest) }) => format!("{oldest}-{newest}"),
        Some(Support { oldest, newest: None }) => oldest.to_string(),
        None => "none".to_owned(),
    }
}

/// Writes the text of `instructions.measured.toml`.
impl Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tools { ptxas, llvm, archs } = &self.tools;
        let archs = archs.iter().map(|arch| arch.spelled(Spelling::Cmake)).join(" ");
        write!(
            f,
            "\
# {MARKER}. Do not edit; remake it with `cargo xtask measure`.
#
# `70:6.2`: ptxas takes the line on sm_70 from PTX 6.2 on. `70:6.0-6.3`: up to 6.3 only. An arch
# that is not listed lacks it. `llvm` lists the archs on which LLVM takes the IR at fewer versions.

ptxas = \"{ptxas}\"
llvm = \"{llvm}\"
archs = \"{archs}\"

[instructions]
"
        )?;
        for (name, Measured { digest, ptxas, llvm }) in &self.instructions {
            let all = differences(&ByArch::new(), ptxas);
            write!(f, "\"{name}\" = {{ digest = \"{digest}\", ptxas = \"{all}\"")?;
            if llvm != ptxas {
                write!(f, ", llvm = \"{}\"", differences(ptxas, llvm))?;
            }
            writeln!(f, " }}")?;
        }
        Ok(())
    }
}
