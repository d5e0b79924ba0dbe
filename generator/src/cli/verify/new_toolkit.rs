//! When `verify` is given a ptxas from a CUDA toolkit that `vendor-td/cuda.toml` does not list yet,
//! this module queries that ptxas and produces the lines that the user should add to the file.

use crate::measure::ptxas::Ptxas;
use crate::runtime::{Arch, Suffix, Table};
use crate::support::diagnostic::Result;

pub fn entry_to_add(ptxas: &Ptxas<'_>, table: &Table) -> Result<String> {
    let cuda = ptxas.cuda;
    let newest = ptxas.newest_ptx;
    let mut entry = format!(
        "\
Add to vendor-td/cuda.toml, with `driver.published` if you know it:

[toolkits]
\"{cuda}\" = {{ max_ptx.measured = \"{newest}\" }}
"
    );
    let archs = changed_archs(ptxas, table)?;
    if !archs.is_empty() {
        entry += &format!("\n[archs]\n{archs}");
    }
    Ok(entry)
}

/// The lines for the archs that this ptxas adds, and comments on those that it drops.
fn changed_archs(ptxas: &Ptxas<'_>, table: &Table) -> Result<String> {
    let cuda = ptxas.cuda;
    let mut entry = String::new();
    for &arch in &ptxas.gpus {
        let is_new = table.arch(arch).is_none_or(|info| info.min_cuda.is_none());
        if is_new {
            entry += &new_arch(ptxas, arch)?;
        }
    }
    let Some(previous) = table.cuda(cuda) else { return Ok(entry) };
    for info in table.archs {
        if info.is_in(cuda) && !ptxas.gpus.contains(&info.arch) {
            entry += &format!(
                "# {} is dropped: add `last.measured = \"{}\"` to its entry.\n",
                info.arch, previous.version
            );
        }
    }
    Ok(entry)
}

fn new_arch(ptxas: &Ptxas<'_>, arch: Arch) -> Result<String> {
    let cuda = ptxas.cuda;
    let minimum = ptxas.oldest_ptx(arch)?;
    let mut lines =
        format!("{arch} = {{ min_ptx.measured = \"{minimum}\", first.measured = \"{cuda}\" }}\n");
    if arch.suffix == Suffix::F {
        lines += &format!("# In `families`, put {} in {}.\n", arch.plain(), family(ptxas, arch)?);
    }
    Ok(lines)
}

/// Describes which GPU family the family-specific architecture `arch`, such as sm_103f, belongs to.
/// If ptxas can assemble the PTX of an earlier `f` architecture for `arch`, the result names that
/// family, as in "the family of sm_100". Otherwise the result is "a family of its own".
fn family(ptxas: &Ptxas<'_>, arch: Arch) -> Result<String> {
    for &other in &ptxas.gpus {
        let is_earlier_f = other.suffix == Suffix::F && other.number < arch.number;
        if is_earlier_f && ptxas.accepts(ptxas.newest_ptx, other, arch)? {
            return Ok(format!("the family of {}", other.plain()));
        }
    }
    Ok("a family of its own".to_owned())
}
