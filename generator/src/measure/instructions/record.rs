//! Reads and writes `instructions.measured.toml`. That file records on which archs and PTX versions
//! each entry of `instructions.toml` works, and which ptxas and LLVM were used to find out.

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

/// The versions of the ptxas and the LLVM that the instructions were measured with.
#[derive(Clone, PartialEq, Serialize)]
pub struct Tools {
    pub ptxas: CudaVersion,
    pub llvm: Tag,
    /// The archs that were measured. Nothing is known about the instructions of any other arch.
    pub archs: Vec<Arch>,
}

/// Where one entry of `instructions.toml` works.
#[derive(Clone)]
pub struct MeasuredInstruction {
    /// A hash of the entry's PTX and IR when they were measured, which shows whether they have been
    /// edited since.
    pub digest: String,
    /// The archs and PTX versions at which ptxas assembles the entry's line of PTX.
    pub ptxas: ByArch,
    /// Those of `ptxas` at which LLVM also compiles the entry's IR. If the entry has no IR, or if
    /// LLVM does not have an arch, the versions are the same as in `ptxas`.
    pub llvm: ByArch,
}

/// The contents of `instructions.measured.toml`. `instructions` is keyed by the name of the entry.
#[derive(Clone)]
pub struct Record {
    pub tools: Tools,
    pub instructions: BTreeMap<String, MeasuredInstruction>,
}

/// The TOML layout of `instructions.measured.toml`, before its lists of archs are parsed.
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
            instructions.insert(name, MeasuredInstruction { digest: row.digest, ptxas, llvm });
        }
        Ok(Record { tools, instructions })
    }

    /// The stored result for `entry`. `None` if the entry is new, or has changed since it was
    /// measured.
    pub fn of(&self, entry: &InstructionEntry) -> Option<&MeasuredInstruction> {
        self.instructions.get(&entry.name).filter(|measured| measured.digest == entry.digest())
    }
}

/// Applies a space-separated list of changes to `known`. `70:6.2` sets sm_70 to PTX 6.2 and newer,
/// `70:6.0-6.3` sets it to that range, and `70:none` removes sm_70. `text` is the file, for errors.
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

/// Lists the archs on which `new` differs from `known`, as in `70:6.3 75:none`. This is the inverse
/// of `apply`.
fn differences(known: &ByArch, new: &ByArch) -> String {
    let archs = known.keys().merge(new.keys()).dedup();
    let changed = archs.filter(|arch| known.get(arch) != new.get(arch));
    let mut words = changed.map(|arch| {
        let versions = spell_support(new.get(arch));
        format!("{}:{versions}", arch.spelled(Spelling::Cmake))
    });
    words.join(" ")
}

/// Parses a range of PTX versions: `6.2` means 6.2 and newer, and `6.0-6.3` includes both ends.
pub fn parse_support(versions: &str, place: &Place) -> Result<Support> {
    let Some((oldest, newest)) = versions.split_once('-') else {
        return Ok(Support { oldest: place.parse(versions)?, newest: None });
    };
    Ok(Support { oldest: place.parse(oldest)?, newest: Some(place.parse(newest)?) })
}

/// Formats a range of PTX versions as `6.2` if it has no end, as `6.0-6.3` if it has one, or as
/// `none`.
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
        for (name, MeasuredInstruction { digest, ptxas, llvm }) in &self.instructions {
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
