//! A bump in words: the Markdown of `diff`, and the short form that `regen` prints.

use super::markdown::{names, table, text};
use super::or_unknown;
use crate::diagnostic::list;
use crate::model::changes::{Change, Changes};

fn section<const N: usize>(
    title: &str,
    header: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> String {
    if rows.len() == 0 {
        String::new()
    } else {
        format!("\n### {title}\n\n{}", table(header, rows))
    }
}

fn row<T, N: std::fmt::Display>(change: &Change<T, N>, show: impl Fn(&T) -> String) -> [String; 3] {
    [format!("`{}`", change.name), show(&change.old), show(&change.new)]
}

pub fn markdown(changes: &Changes, old: &str, new: &str) -> String {
    let line = |title: &str, items: &[_]| {
        if items.is_empty() {
            String::new()
        } else {
            format!("\n### {title}\n\n{}\n", names(items))
        }
    };
    let version = |ptx: &Option<_>| or_unknown(*ptx);
    let added = changes.new_minimums.iter().map(|(arch, ptx)| [format!("`{arch}`"), version(ptx)]);
    let sections = [
        section("Archs added", ["Arch", "Minimum PTX"], added),
        line("Archs removed as features", &changes.archs_removed),
        line("PTX versions added", &changes.ptx_added),
        line("PTX versions removed", &changes.ptx_removed),
        section(
            "Minimum PTX changed",
            ["Arch", "Old", "New"],
            changes.minimums_changed.iter().map(|c| row(c, version)),
        ),
        section(
            "Minimum PTX that only one side states",
            ["Arch", "Old", "New"],
            changes.minimums_unknown.iter().map(|c| row(c, version)),
        ),
        section(
            "Aliases changed",
            ["CPU", "Was an alias of", "Is an alias of"],
            changes.aliases_changed.iter().map(|c| row(c, |arch| names(*arch))),
        ),
        section(
            "Direct implications changed",
            ["Feature", "Old", "New"],
            changes.implications_changed.iter().map(|c| row(c, |all| names(all))),
        ),
        section(
            "clang's PTX version changed",
            ["CUDA", "Old", "New"],
            changes.clang_changed.iter().map(|c| row(c, version)),
        ),
    ]
    .concat();
    let verdict = match &changes.breaking[..] {
        [] if sections.is_empty() => "No changes.\n".to_owned(),
        [] => "Nothing below breaks users.\n".to_owned(),
        all => format!(
            "### Breaks users\n\n{}",
            all.iter().map(|sentence| format!("- {sentence}\n")).collect::<String>()
        ),
    };
    format!("## NVPTX changes from {} to {}\n\n{verdict}{sections}", text(old), text(new))
}

pub fn short(changes: &Changes) -> String {
    let minimums = changes
        .minimums_changed
        .iter()
        .map(|c| format!("{} ({} to {})", c.name, or_unknown(c.old), or_unknown(c.new)));
    let parts = [
        ("archs added", list(&changes.archs_added)),
        ("archs removed", list(&changes.archs_removed)),
        ("PTX versions added", list(&changes.ptx_added)),
        ("PTX versions removed", list(&changes.ptx_removed)),
        ("minimum PTX changed", list(minimums)),
        ("aliases changed", list(changes.aliases_changed.iter().map(|change| change.name))),
        (
            "implications changed",
            list(changes.implications_changed.iter().map(|change| change.name)),
        ),
        (
            "clang's PTX version changed for CUDA",
            list(changes.clang_changed.iter().map(|change| change.name)),
        ),
    ];
    let lines = parts.into_iter().filter(|(_, items)| !items.is_empty());
    let lines =
        lines.chain(changes.breaking.iter().map(|sentence| ("breaks users", sentence.clone())));
    match lines.map(|(what, items)| format!("  {what}: {items}\n")).collect::<String>() {
        none if none.is_empty() => "The facts changed, but none of LLVM's features did; see the diff of nvptx-features.json.\n".to_owned(),
        lines => format!("The facts changed:\n{lines}"),
    }
}
