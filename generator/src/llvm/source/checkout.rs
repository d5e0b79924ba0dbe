//! Locates the TableGen files of each target, such as X86 or NVPTX, in a local checkout of LLVM.

use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use crate::support::diagnostic::{Context, Diagnostic, Result, list};
use crate::support::input::read_text;
use crate::support::program::Program;

/// The directory that has one subdirectory for each LLVM target, relative to the checkout's `llvm/`
/// directory.
const TARGETS: &str = "lib/Target";
/// LLVM's shared include directory, relative to the checkout's `llvm/` directory.
const INCLUDES: &str = "include";

/// The include path of LLVM's target-independent TableGen definitions. The top-level `.td` file of
/// every target includes this file.
const TARGET_TD: &str = "llvm/Target/Target.td";

pub struct Checkout {
    /// The root directory of llvm-project, which contains `llvm/`.
    pub root: PathBuf,
    /// The names of the subdirectories of `llvm/lib/Target`, such as `NVPTX` and `X86`, in sorted
    /// order.
    pub targets: Vec<String>,
}

impl Checkout {
    /// Opens the LLVM checkout in `folder` and lists its targets. `folder` may be the root of
    /// llvm-project, or the root of the rust repository, which has LLVM in `src/llvm-project`.
    pub fn open(folder: &Path) -> Result<Checkout> {
        let targets = format!("llvm/{TARGETS}");
        let root = root_with(folder, &targets, Path::is_dir)?;
        let folders = children(&root.join(targets))?.into_iter().filter(|path| path.is_dir());
        let targets = folders.filter_map(|path| file_name(&path)).collect();
        Ok(Checkout { root, targets })
    }

    /// Looks up the target `name`, ignoring case, and returns LLVM's spelling of the name:
    /// `aarch64` gives `AArch64`. Returns `None` if the checkout has no such target.
    pub fn target_named(&self, name: &str) -> Option<&str> {
        let found = self.targets.iter().find(|target| target.eq_ignore_ascii_case(name.trim()));
        found.map(String::as_str)
    }

    pub fn require_target(&self, name: &str) -> Result<&str> {
        self.target_named(name).ok_or_else(|| {
            Diagnostic::error(format!("{} has no target {name:?}", self.root.display()))
                .help(format!("its targets are {}", list(&self.targets)))
        })
    }

    /// Returns the path of the top-level `.td` file of `target`, which is the file that LLVM's
    /// build passes to llvm-tblgen. The file is usually named after the target, like `X86.td`.
    /// Otherwise it is the only `.td` file in the target's directory that includes `Target.td`,
    /// like PowerPC's `PPC.td`.
    pub fn top_file(&self, target: &str) -> Result<PathBuf> {
        let folder = self.root.join("llvm").join(TARGETS).join(target);
        let namesake = folder.join(format!("{target}.td"));
        if namesake.is_file() {
            return Ok(namesake);
        }
        let mut candidates = Vec::new();
        for path in children(&folder)? {
            if path.extension().is_some_and(|ending| ending == "td") && includes_target_td(&path)? {
                candidates.push(path);
            }
        }
        if candidates.len() == 1 {
            return Ok(candidates.remove(0));
        }
        Err(Diagnostic::error(format!(
            "cannot tell the top file of {}: it has no {target}.td, and {} files include {TARGET_TD}",
            folder.display(),
            candidates.len()
        )))
    }

    pub fn include_folders(&self) -> Vec<PathBuf> {
        include_folders(&self.root.join("llvm"))
    }
}

/// Finds the root directory of llvm-project, which is either `folder` itself or, in a checkout of
/// rust, `folder/src/llvm-project`. Returns the first of the two in which the relative path `path`
/// exists, as tested by `is_there`, and fails if the path exists in neither.
pub(super) fn root_with(folder: &Path, path: &str, is_there: fn(&Path) -> bool) -> Result<PathBuf> {
    for root in [folder.to_owned(), folder.join("src/llvm-project")] {
        if is_there(&root.join(path)) {
            return Ok(root);
        }
    }
    let help = "name the root of llvm-project, or of rust after \
                `git submodule update --init src/llvm-project`";
    Err(Diagnostic::error(format!("{} has no {path}", folder.display())).help(help))
}

/// Returns the hash of the commit that is checked out in the git repository at `root`. Returns
/// `None` if git is not installed or `root` is not the top directory of a repository. A repository
/// in a parent directory of `root` is ignored.
pub fn commit_of(root: &Path, timeout: Duration) -> Option<String> {
    let git = Program { path: "git".into(), timeout };
    let repository = root.join(".git");
    let output = git.ask(&["--git-dir", repository.to_str()?, "rev-parse", "HEAD"]).ok()?;
    let hash = output.lines().last()?;
    hash.chars().all(|c| c.is_ascii_hexdigit()).then(|| hash.to_owned())
}

fn include_folders(llvm: &Path) -> Vec<PathBuf> {
    vec![llvm.join(INCLUDES), llvm.join(TARGETS)]
}

/// Returns the TableGen include directories, `llvm/include` and `llvm/lib/Target`, of the LLVM
/// checkout that contains `file`. The result is empty if `file` is not inside an LLVM checkout.
pub fn include_folders_around(file: &Path) -> Vec<PathBuf> {
    let is_llvm = |folder: &&Path| folder.join(INCLUDES).join(TARGET_TD).is_file();
    let Ok(file) = file.canonicalize() else { return Vec::new() };
    file.ancestors().find(is_llvm).map(include_folders).unwrap_or_default()
}

fn includes_target_td(path: &Path) -> Result<bool> {
    let Some(text) = read_text(path)? else { return Ok(false) };
    let is_the_include =
        |line: &str| line.trim_start().starts_with("include") && line.contains(TARGET_TD);
    Ok(text.content.lines().any(is_the_include))
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
        paths.push(entry.context(format_args!("cannot read {}", folder.display()))?.into_path());
    }
    Ok(paths)
}

fn file_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_str()?.to_owned())
}
