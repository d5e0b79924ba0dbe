//! `patch`

use std::path::PathBuf;

use clap::Args;

use super::{TableFlags, Verdict};
use crate::diagnostic::{Context, Diagnostic, Result, Text, list};
use crate::output::{sweep, unified_diff, write_all};
use crate::project::Project;
use crate::rustc::Stability;
use crate::rustc::patch::RustcFile;
use crate::rustc::table as rustc_table;
use crate::source::read_bytes;
use crate::terminal::{print, report};

const TABLE_FILE: &str = "compiler/rustc_target/src/target_features.rs";

const OTHER_PLACES: &str = "
These places in rustc need the change too; `regen` writes the pieces to generated/rustc/:
  compiler/rustc_codegen_llvm/src/llvm_util.rs               the arms in to_llvm_features.rs
  src/doc/rustc/src/platform-support/nvptx64-nvidia-cuda.md  the table in platform-support.md
  tests/ui/check-cfg/target_feature.stderr                   run `./x test tests/ui/check-cfg --bless`
";

/// Replace the rows of NVPTX_FEATURES in a checkout of rust, and no other byte
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen patch ../rust --check")]
pub struct Patch {
    /// The root of a checkout of rust
    rust_checkout: PathBuf,
    #[command(flatten)]
    table: TableFlags,
}

impl Patch {
    pub fn run(self, mut project: Project) -> Result<Verdict> {
        let path = self.rust_checkout.join(TABLE_FILE);
        let name = path.display();
        let missing = || {
            Diagnostic::error(format!("there is no {name}"))
                .help("name the root of a checkout of rust")
        };
        let old = String::from_utf8(read_bytes(&path)?.ok_or_else(missing)?)
            .context(format_args!("{name} is not UTF-8, as Rust must be"))?;
        let file = RustcFile::parse(Text::new(name.to_string(), &old))?;
        let model = self.table.model(&mut project)?;
        let new = file.with_rows(&rustc_table::rows(&model)?);
        if new == old {
            print(format_args!("{name} is up to date\n"))?;
            return Ok(Verdict::Fine);
        }

        warn_of_stability(&file, model.settings.stability);
        let verb = if self.table.check { "would drop" } else { "drops" };
        let kept = model.rustc_rows()?;
        let dropped = list(
            file.names
                .iter()
                .filter(|name| !name.parse().is_ok_and(|feature| kept.contains_key(&feature))),
        );
        if !dropped.is_empty() {
            report(
                &Diagnostic::warning(format!("the new table {verb} the rows of {dropped}"))
                    .help("they are below the baseline, or in none of these LLVM releases"),
            );
        }
        for (place, comment) in &file.comments {
            report(&Diagnostic::warning(format!(
                "{place}: the new table {verb} this comment: {comment}"
            )));
        }
        if self.table.check {
            print(format_args!(
                "stale: {name}\n{}{OTHER_PLACES}",
                unified_diff(&path, &old, &new)
            ))?;
            return Ok(Verdict::No);
        }
        // Through a link to the file itself, so that the link stays one.
        let real = path.canonicalize().context(format_args!("cannot find {name}"))?;
        sweep([&real]);
        write_all(&[(real, new.as_bytes())])?;
        print(format_args!("patched {name}\n{OTHER_PLACES}"))?;
        Ok(Verdict::Fine)
    }
}

fn warn_of_stability(file: &RustcFile, stability: Stability) {
    let (variant, fields) = rustc_table::variant(stability);
    if file
        .stabilities
        .as_ref()
        .is_some_and(|all| !all.iter().any(|(name, own)| name == variant && own == fields))
    {
        let warning = Diagnostic::warning(format!(
            "this rustc has no `Stability::{variant}` of the shape that the rows use, so they will not compile"
        ));
        report(&warning.help("choose another `--stability`"));
    }
}
