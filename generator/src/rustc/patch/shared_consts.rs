//! Keeps the `const NAME: Stability` items above `NVPTX_FEATURES` in step with the rows that name
//! them. A missing const would not compile, and neither would an unused one, as rustc's build
//! denies dead code.

use syn::{Item, Visibility};

use super::Task;
use crate::model::settings::Stability;
use crate::rustc::declarations::{Declaration, declarations};
use crate::rustc::edits::Edits;
use crate::rustc::source::RustSource;
use crate::rustc::stability::{SharedConst, StabilityEnum};
use crate::rustc::table::NvptxTable;
use crate::support::diagnostic::{Result, list};

/// The consts that a file of rustc declares, together with the updated NVPTX table that is about to
/// be written into the file. Each method adds a line to `summary` for every edit that it makes.
pub struct Consts<'c> {
    source: &'c RustSource,
    declared: Vec<Declaration<'c>>,
    new_table: &'c NvptxTable,
    stability_enum: &'c StabilityEnum,
}

impl<'c> Consts<'c> {
    pub fn new(
        source: &'c RustSource,
        new_table: &'c NvptxTable,
        stability_enum: &'c StabilityEnum,
    ) -> Consts<'c> {
        Consts { source, declared: declarations(source), new_table, stability_enum }
    }

    fn declaration(&self, shared: SharedConst) -> Option<&Declaration<'c>> {
        self.declared.iter().find(|declared| declared.name == shared.name)
    }

    /// Declares each const that the new table names and the file lacks. The declarations go above
    /// the table, which starts at the byte offset `table_start`.
    pub fn declare_missing(
        &self,
        table_start: usize,
        edits: &mut Edits<'_>,
        summary: &mut Vec<String>,
    ) -> Result<()> {
        for shared in self.new_table.shared_consts() {
            if self.declaration(shared).is_none() {
                edits.insert_above(table_start, &(self.stability_enum.declare(shared)? + "\n"));
                summary.push(format!("new const: {}", shared.name));
            }
        }
        Ok(())
    }

    /// Rewrites the const that stands for `--stability`, if the file already declares it with
    /// another meaning: for example, `NVPTX_TARGET_MODIFIER` with `target_modifier: false`.
    pub fn correct(
        &self,
        setting: Stability,
        edits: &mut Edits<'_>,
        summary: &mut Vec<String>,
    ) -> Result<()> {
        for shared in self.new_table.shared_consts() {
            if shared.setting == Some(setting)
                && let Some(declared) = self.declaration(shared)
                && !self.stability_enum.agrees(shared, declared.value)?
            {
                // The edit starts at the name, so that attributes and a `pub` are kept.
                let start = self.source.range(declared.name).start;
                let end = self.source.range(declared.item).end;
                let item = self.stability_enum.declare(shared)?;
                edits.replace(start..end, item.trim_start_matches("const ").trim_end());
                summary.push(format!("corrected const: {}", shared.name));
            }
        }
        Ok(())
    }

    /// Removes the const of an earlier `--stability` once the rows no longer name it. A const is
    /// kept if it is public, has a comment, or is mentioned by anything but the rows of `old_table`.
    pub fn remove_unused(
        &self,
        old_table: &NvptxTable,
        edits: &mut Edits<'_>,
        summary: &mut Vec<String>,
    ) {
        let content = &self.source.text.content;
        for shared in old_table.shared_consts().filter(|shared| shared.setting.is_some()) {
            let Some(declared) = self.declaration(shared) else { continue };
            let old_uses = old_table.rows().filter(|row| row.stability == shared.name).count();
            let is_used_elsewhere = content.matches(shared.name).count() > old_uses + 1;
            let is_still_used = self.new_table.rows().any(|row| row.stability == shared.name);
            if is_used_elsewhere || is_still_used || !self.is_bare(declared) {
                continue;
            }
            let mut range = self.source.range(declared.item);
            // `declare_missing` put a blank line below the const, which goes away with it.
            let mut following = content[range.end..].split_inclusive('\n');
            if let Some(line_end) = following.next()
                && let Some(next) = following.next()
                && next.trim().is_empty()
            {
                range.end += line_end.len();
            }
            edits.remove(range);
            summary.push(format!("removed const: {}", shared.name));
        }
    }

    /// Whether `declared` is a private const with no attribute and no comment, so that deleting it
    /// loses nothing that a person wrote.
    fn is_bare(&self, declared: &Declaration<'_>) -> bool {
        let Item::Const(item) = declared.item else { return false };
        let range = self.source.range(item);
        let has_comment = self.source.has_comment_next_to(range.clone())
            || !self.source.comments_in(range).is_empty();
        matches!(item.vis, Visibility::Inherited) && item.attrs.is_empty() && !has_comment
    }
}

/// Returns a reminder to delete the NVPTX stability consts that `source` declares and that no row
/// of `table` names, or `None` if there are no such consts.
pub fn unused(source: &RustSource, table: &NvptxTable) -> Option<Task> {
    let declared = declarations(source);
    let mut names = SharedConst::ALL.map(|shared| shared.name).to_vec();
    names.retain(|name| declared.iter().any(|declared| declared.name == name));
    names.retain(|name| table.rows().all(|row| row.stability != *name));
    if names.is_empty() {
        return None;
    }
    let what = format!("remove what no row uses now: {}", list(names));
    Some(Task::reminder(&source.text.name, what))
}
